package preflight

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/tfstate"
)

var forcedReplacement = rule{results.Rule{
	ID: "plan-forced-replacement", Severity: results.Critical,
	Fires: "A route, an attachment or anything else on a path is replaced only because a deferred lookup makes an argument unknown. The finding " +
		"names the pending change and the depends_on that deferred the read. Also when something that AWS knows by a natural key, such as a " +
		"route, a rule or a record, is destroyed and created again under another Terraform address.",
	Quiet: "An argument really changes, or comes from a resource that is created; the lookup asks for something new; " +
		"or the replacement was asked for, as with -replace or a taint.",
	Fix: "Remove the depends_on, or pass the value in, so that it is known while planning. For a new address, add a moved block.",
}, checkForcedReplacement}

// replacementImpacts says what is lost when a resource is replaced, for the types that lose more than traffic.
var replacementImpacts = map[string]string{
	endpointType: "The new endpoint has another ID, other ENIs and other DNS names, and open connections are dropped.",
	eniType:      "The new ENI has another ID, and traffic through the old one stops.",
	subnetType:   "The new subnet has another ID, and AWS does not delete the old one while any ENI is in it.",
	groupType:    "The new target group has another ARN and starts without targets.",
	balancerType: "The new load balancer has another ARN and DNS name, and open connections are dropped.",

	gatewayAttachmentType:                        gatewayAttachmentImpact,
	"aws_ec2_transit_gateway_peering_attachment": gatewayAttachmentImpact,
}

const gatewayAttachmentImpact = "The new attachment has another ID, and traffic through the gateway stops until its routes are back."

// networkType matches the routes and attachments that no record is made of, such as Cloud WAN's.
var networkType = regexp.MustCompile(`^aws_(networkmanager_.*(attachment|peering|accepter)|ec2_(transit_gateway|local_gateway|client_vpn)_.*|vpn_.*(route|attachment).*|dx_gateway_association)$`)

// onPath reports whether traffic depends on an instance. Targets are left to plan-target-outage.
func onPath(in *instance) bool {
	return in.kind() != attachmentType && (in.before.Object.Exists() || networkType.MatchString(in.Type))
}

// forcing is why a replacement is needless.
type forcing struct {
	deferral
	// between lists the lookups and replaced resources that pass the unknown value on.
	between []string
	// through is the local that hides the last link, if one does.
	through string
}

// forcings remembers the verdict on each instance. A nil one means that the change is real, or that the plan does not tell.
type forcings struct {
	m          *model
	byInstance map[*instance]*forcing
	byGroup    map[*selection]*forcing
}

func checkForcedReplacement(m *model) []problem {
	verdicts := &forcings{m: m, byInstance: map[*instance]*forcing{}}
	var problems []problem
	for _, in := range m.instances {
		if !in.action.Replaces() || !onPath(in) {
			continue
		}
		if f := verdicts.of(in); f != nil {
			problems = append(problems, m.needlesslyReplaced(in, f))
		}
	}
	return append(problems, m.readdressed()...)
}

// of returns why an instance's values are unknown, if only a deferred read makes them so.
func (v *forcings) of(in *instance) *forcing {
	if f, known := v.byInstance[in]; known {
		return f
	}
	// The entry also ends a circle of references, which only a damaged plan has.
	v.byInstance[in] = nil
	switch {
	case in.action == tfstate.Read:
		v.byInstance[in] = v.ofLookup(in)
	case in.action.Replaces() && len(in.change.ForcedBy) > 0 && all(in.change.ForcedBy, in.after.IsUnknown):
		v.byInstance[in] = v.ofArguments(in, in.change.ForcedBy)
	}
	return v.byInstance[in]
}

func (v *forcings) ofLookup(lookup *instance) *forcing {
	if unknown := filter(argumentNames(lookup.block), lookup.after.IsUnknown); len(unknown) > 0 && !lookup.change.WaitsForChange {
		return v.ofArguments(lookup, unknown)
	}
	d := v.m.deferralOf(lookup)
	// A lookup that waits for something of its own type to be created may well find that.
	if d.pending != nil && d.pending.action.Creates() && strings.HasPrefix(lookup.Type, d.pending.Type) && len(lookup.Type) <= len(d.pending.Type)+1 {
		return nil
	}
	return &forcing{deferral: d}
}

// ofArguments requires that each argument is unknown because of a deferred read, and of nothing else.
func (v *forcings) ofArguments(in *instance, arguments []string) *forcing {
	var found *forcing
	for _, argument := range arguments {
		f := v.ofArgument(in, argument)
		if f == nil {
			return nil
		}
		if found == nil {
			found = f
		}
	}
	return found
}

func (v *forcings) ofArgument(in *instance, argument string) *forcing {
	m := v.m
	t := m.arguments(in.block, argument)
	var unknown []*selection
	for _, s := range t.sources {
		unknown = append(unknown, m.instancesOf(s, in.Module).unknown(s.attribute))
	}
	unknown = filter(unknown, func(s *selection) bool { return !s.empty() })

	// Behind a local or a dynamic block, the dependencies in the state are all there is to go by.
	through := ""
	if _, shown := in.block.Arguments[argument]; len(unknown) == 0 && (len(t.locals) > 0 || !shown) {
		if len(t.locals) > 0 {
			through = t.locals[0].String()
		}
		for _, b := range m.dependenciesOf(&selection{all: []*instance{in}}) {
			if s := m.visible(b, in.Module).unknown(""); !s.empty() {
				unknown = append(unknown, s)
			}
		}
	}

	var found *forcing
	for _, s := range unknown {
		f := v.ofAll(s)
		if f == nil {
			return nil
		}
		if found == nil {
			found = &forcing{f.deferral, f.between, through}
			if from := s.first(); from.block != f.lookup.block {
				found.between = append(slices.Clip(f.between), from.Resource())
			}
		}
	}
	return found
}

// ofAll returns the forcing of a selection's first instance, if every one has a forcing.
func (v *forcings) ofAll(s *selection) *forcing {
	return remember(&v.byGroup, s, func() *forcing {
		if !all(s.all, func(in *instance) bool { return v.of(in) != nil }) {
			return nil
		}
		return v.of(s.first())
	})
}

func (m *model) needlesslyReplaced(in *instance, f *forcing) problem {
	arguments := distinct(in.change.ForcedBy)
	clause, chain := m.explainDeferral(f.deferral)
	p := problem{root: m.subjectOf(in), at: m.locations(in),
		title: in.String() + " is replaced only because a lookup is deferred",
		cause: clause + ". That leaves the " + listOf(arguments) + " of " + in.String() + " unknown" + probablyThrough(f.through) +
			", and Terraform replaces it even if the value turns out the same.",
		impact:   cmp.Or(replacementImpacts[in.kind()], "Traffic that depends on it stops until the new one is in place."),
		expected: listOf(arguments) + " known while planning", actual: "unknown until the apply",
		chain: nonEmpty(slices.Concat(chain, f.between, []string{f.through, in.String()})...)}
	m.causes[p.root] = m.rootOfDeferral(f.deferral)

	if f.pending != nil {
		p.order = edit(nil, "Apply the change to "+f.pending.block.Address+" on its own with -target, and plan the rest afterwards")
	}
	lookup := f.lookup.block
	switch {
	case f.waiter != nil:
		p.fix = m.removeDependsOn(f.deferral)
	case f.pending != nil:
		p.fix = []step{edit(lookup.Parent, "Take the value from "+f.pending.block.Address+" or from a variable, and not from "+lookup.Local,
			"Terraform defers a lookup whenever a resource that it refers to has a pending change.")}
	default:
		p.fix = []step{edit(lookup.Parent, "Take the value from a variable, and not from "+lookup.Local,
			"The plan does not show what defers the lookup. Look for a depends_on, a precondition or a postcondition.")}
	}
	return p
}
