package fix

import (
	"fmt"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
	"github.com/enidrift/enidrift/internal/words"
)

// targetCommand writes an aws elbv2 command about some targets of a group.
func targetCommand(g *topology.TargetGroup, verb string, targets []*topology.Target) Command {
	args := slices.Concat([]string{"elbv2"}, strings.Fields(verb), []string{"--target-group-arn", g.ARN, "--targets"})
	for _, t := range targets {
		spec := "Id=" + t.ID
		if t.Port != 0 {
			spec += fmt.Sprintf(",Port=%d", t.Port)
		}
		if zone := zoneOf(g, t); zone != "" {
			spec += ",AvailabilityZone=" + zone
		}
		if id := quicServerID(t); id != "" && !strings.HasPrefix(verb, "wait") {
			spec += ",QuicServerId=" + id
		}
		args = append(args, spec)
	}
	return awsCommand(g.Scope, args...)
}

// zoneOf returns the zone that a target is declared in. A new address outside the group's VPC
// goes in its own zone if the group's other attachments name zones, and otherwise in all.
func zoneOf(g *topology.TargetGroup, t *topology.Target) string {
	for _, d := range t.Declarations {
		if d.AvailabilityZone != "" {
			return d.AvailabilityZone
		}
	}
	zonal := slices.ContainsFunc(g.Declarations, func(d *inventory.Target) bool { return d.AvailabilityZone != "" && d.AvailabilityZone != "all" })
	switch {
	case !t.Outside:
		return ""
	case zonal && !t.Registered() && t.ENI != nil && t.Endpoint().Scope == g.Scope:
		// Zone names differ between accounts.
		return t.ENI.Zone
	}
	return "all"
}

func quicServerID(t *topology.Target) string {
	for _, d := range t.Declarations {
		if d.QUICServerID != "" {
			return d.QUICServerID
		}
	}
	return ""
}

// failedBefore reports whether the group's health checks fail for a reason that new targets would not cure.
func failedBefore(g *topology.TargetGroup) bool {
	return !slices.ContainsFunc(g.Targets, (*topology.Target).Serving) &&
		slices.ContainsFunc(g.Targets, func(t *topology.Target) bool { return t.FailedBefore || t.Verdict == topology.Sound && t.Failing() })
}

// changes is what findings want done to the targets of one group.
type changes struct{ register, remove, strays []*topology.Target }

func changesOf(faults []Fault) changes {
	var c changes
	for _, f := range faults {
		c.register = append(c.register, f.Register...)
		if f.Remove != nil {
			c.remove = append(c.remove, f.Remove)
		}
		if f.Stray != nil && !f.Stray.Misdirected() {
			c.strays = append(c.strays, f.Stray)
		}
	}
	slices.SortStableFunc(c.register, topology.CompareTargets)
	c.register = slices.CompactFunc(c.register, func(a, b *topology.Target) bool { return topology.CompareTargets(a, b) == 0 })
	return c
}

// groupSteps restores traffic through a group. With blocked set, its targets cannot pass their checks until a later step.
func groupSteps(g *topology.TargetGroup, faults []Fault, blocked bool) []results.Step {
	if len(faults) == 0 {
		return nil
	}
	c := changesOf(faults)
	// keep is what must be in service before anything is taken out.
	keep := c.register
	if len(keep) == 0 {
		keep = slices.DeleteFunc(slices.Clone(g.Targets), func(t *topology.Target) bool { return !t.Serving() || slices.Contains(c.strays, t) })
	}
	register, deregister := targetCommand(g, "register-targets", c.register), targetCommand(g, "deregister-targets", c.remove)
	confirm := targetCommand(g, "wait target-in-service", keep)
	var notes []string
	if failedBefore(g) && len(c.register) > 0 {
		notes = []string{"Health checks of this group fail on live targets too, so this step does not wait for them to pass."}
	}
	if len(g.Live.Balancers) == 0 || !g.Live.HealthChecks || notes != nil {
		// These targets would never count as in service, and the wait would last ten minutes.
		confirm = targetCommand(g, "describe-target-health", keep)
	}

	name := words.Quote(g.Name)
	var steps []results.Step
	add := func(what string, commands ...Command) {
		step := newStep(results.StepAWS, what, g.Scope, faults[0].States[0])
		step.Notes, step.Commands = notes, shellLines(commands...)
		steps = append(steps, step)
	}
	switch {
	case slices.ContainsFunc(g.Declarations, func(d *inventory.Target) bool { return d.QUICServerID != "" }) &&
		slices.ContainsFunc(c.register, func(t *topology.Target) bool { return quicServerID(t) == "" }):
		add("Each new target of " + name + " needs a QUIC server ID of its own, so declare them and let the apply register them")
	case len(c.register) > 0 && blocked:
		add("Register the live addresses in "+name+". They cannot pass their health checks until the other steps are done", register)
	case len(c.register) > 0 && len(c.remove) > 0:
		add("Restore traffic through "+name+": register the live addresses, check them, and only then remove the old ones", register, confirm, deregister)
	case len(c.register) > 0:
		add("Register the missing targets of "+name+", and check them", register, confirm)
	case len(c.remove) == 0:
	case len(keep) > 0:
		add("Check the good targets of "+name+", and only then remove the bad ones", confirm, deregister)
	case !slices.ContainsFunc(c.remove, (*topology.Target).Passing):
		add("Remove the bad targets of "+name+", none of which passes its health check", deregister)
	default:
		add("No replacement is known for the bad targets of "+name+": register one and see it healthy before you remove them",
			awsCommand(g.Scope, "elbv2", "describe-target-health", "--target-group-arn", g.ARN))
	}

	switch {
	case len(c.strays) == 0:
	case len(keep) > 0:
		add("If the extra targets of "+name+" are meant to be there, declare them and skip this step. If not, check the others and remove them",
			confirm, targetCommand(g, "deregister-targets", c.strays))
	default:
		add("No declared target of " + name + " is healthy, so leave the extra ones in place: declare them, or fix the others first")
	}
	return steps
}
