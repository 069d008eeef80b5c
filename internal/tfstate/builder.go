package tfstate

import (
	"cmp"
	"errors"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
)

// builder gathers a state's records.
type builder struct {
	state     *inventory.State
	instances int
	// weight estimates the bytes of the records and of the strings that they share.
	weight int
	// err is the first recorded resource that could not be understood.
	err       error
	flat      *flattener
	current   *recording
	tagKeeper tagKeeper
	// shared holds one copy of each string that many records repeat.
	shared map[string]string
	// These maps save parsing the same text for every instance.
	scopes                             map[placing]inventory.Scope
	dependencies, relativeDependencies map[string]*inventory.Dependencies
	dependencyOf                       map[string]dependency

	// sources holds the values that resources can supply to others, beyond what Refs show.
	sources []source
	// listedInstances holds the instances that plural lookups found.
	listedInstances map[string]bool
	// ownRoutes holds the table and destination of each aws_route.
	ownRoutes map[[2]string]bool
}

func newBuilder() builder {
	return builder{
		state: &inventory.State{StateHeader: inventory.StateHeader{Providers: map[string]*inventory.Provider{}}}, flat: new(flattener),
		shared: map[string]string{}, scopes: map[placing]inventory.Scope{},
		dependencies: map[string]*inventory.Dependencies{}, relativeDependencies: map[string]*inventory.Dependencies{},
		dependencyOf: map[string]dependency{}, listedInstances: map[string]bool{}, ownRoutes: map[[2]string]bool{},
	}
}

func (b *builder) intern(s string) string {
	if held, ok := b.shared[s]; ok {
		return held
	}
	// A copy, lest a short string keep a whole ARN alive.
	s = strings.Clone(s)
	b.shared[s] = s
	return s
}

func (b *builder) internBytes(text []byte) string {
	if held, ok := b.shared[string(text)]; ok {
		return held
	}
	s := string(text)
	b.weight += len(s) + 4*identityWeight
	b.shared[s] = s
	return s
}

func (b *builder) scopeOf(p placing) inventory.Scope {
	scope, ok := b.scopes[p]
	if !ok {
		scope = p.scope()
		scope = inventory.Scope{Account: b.intern(scope.Account), Region: b.intern(scope.Region)}
		b.scopes[p] = scope
	}
	return scope
}

// add records one instance. Most say only where their provider acts, so the address is built on demand.
func (b *builder) add(res resource, address func() string, in *instance) {
	b.instances++
	if res.kind == "" {
		b.err = cmp.Or(b.err, errors.New("it is damaged: a resource has no type"))
		return
	}
	if !res.data {
		b.noteManaged(res.kind, in)
	}
	isAWS := strings.HasPrefix(res.kind, "aws_")
	origin := inventory.Origin{Data: res.data, Deposed: in.deposed, Dependencies: in.dependencies}
	if isAWS {
		origin.Provider = inventory.NameOf(cmp.Or(res.provider, "aws"))
	}
	if !res.data && strings.HasPrefix(res.kind, "awscc_") && foreignTypes.MatchString(res.kind) {
		b.state.Foreign = append(b.state.Foreign, inventory.Foreign{Origin: inventory.Origin{Address: address(), Deposed: in.deposed}})
	}
	if fills(res.kind) {
		b.state.Filled = append(b.state.Filled, in.mentions...)
	}
	if !isRecorded(res.kind) && len(in.found) == 0 {
		if isAWS {
			b.noteScope(res, origin.Provider.String(), in, object{})
		}
		return
	}

	r := b.newRecording(res.kind, origin, in)
	r.origin.Address = address()
	b.weight += (1+len(in.found))*instanceWeight + len(r.origin.Address)
	if isAWS {
		r.origin.Scope = b.noteScope(res, origin.Provider.String(), in, r.object)
	}
	identified := r.record()
	switch {
	case in.deposed:
	case !identified:
		b.err = cmp.Or(b.err, fmt.Errorf("it is damaged: %s lacks the ID that Terraform records", r.origin.Address))
	case r.malformed != "":
		b.err = cmp.Or(b.err, fmt.Errorf("it is damaged: the %s of %s is not of the type or form that Terraform records", r.malformed, r.origin.Address))
	}
}

func (b *builder) noteManaged(kind string, in *instance) {
	ofKind := maphash.String(hashSeed, kind)
	note := func(identity uint64) {
		if identity != 0 {
			b.state.Managed = append(b.state.Managed, uint32((identity^ofKind)>>32))
		}
	}
	note(in.identity)
	for _, identity := range in.others {
		note(identity)
	}
}

// noteScope returns the instance's own scope, and notes what it shows of its provider.
func (b *builder) noteScope(res resource, provider string, in *instance, attributes object) inventory.Scope {
	scope := b.scopeOf(in.placing)
	acting := !res.data
	switch {
	case res.kind == "aws_caller_identity":
		scope, acting = inventory.Scope{Account: account(attributes.text("account_id"))}, true
	case res.kind == "aws_region":
		// It may name another region than the provider's, so it is only a hint.
		scope = inventory.Scope{Region: inventory.RegionOf(cmp.Or(in.placing.region, attributes.text("name")))}
	case recorders[res.kind].essential:
		scope = scope.Or(inventory.Scope{Account: account(cmp.Or(attributes.text("owner_id"), attributes.text("vpc_owner_id")))})
		acting = acting && !adopts(res.kind)
	case res.data && isRecorded(res.kind):
		// It may be shared from an account that the state otherwise has nothing to do with.
		return scope
	case res.data || adopts(res.kind):
		// An AMI or a managed policy says nothing of the account that looked it up.
		return b.scopeOf(placing{region: in.placing.region})
	}
	if scope == (inventory.Scope{}) {
		return scope
	}
	p := b.state.Providers[provider]
	if p == nil {
		p = &inventory.Provider{}
		b.state.Providers[provider] = p
	}
	if acting {
		p.Acting = inventory.AppendNew(p.Acting, scope)
	} else {
		p.Seen = inventory.AppendNew(p.Seen, scope)
	}
	if !recorders[res.kind].essential {
		return scope
	}
	// An attachment's subnets are those of the VPC's owner, whomever its ARN names.
	if owner := scope.As(account(attributes.text("vpc_owner_id"))); owner != scope {
		p.Seen = inventory.AppendNew(p.Seen, owner)
	}
	return scope
}

// adopts reports whether a managed type's ARN can name another account than the provider's.
func adopts(kind string) bool {
	return strings.HasSuffix(kind, "_accepter") || strings.HasPrefix(kind, "aws_organizations_")
}

// fills reports whether a type registers targets in the groups that it names.
func fills(kind string) bool {
	for _, prefix := range [...]string{"aws_ecs_", "aws_autoscaling_", "aws_spot_fleet_", "kubernetes_", "kubectl_", "helm_"} {
		if strings.HasPrefix(kind, prefix) {
			return true
		}
	}
	return false
}

func (b *builder) addOutput(address string, in *instance) {
	b.newRecording("output", inventory.Origin{Address: address}, in).record()
}

// finish settles what only the whole state can show.
func (b *builder) finish() *inventory.State {
	b.settleImports()
	b.settleInline()
	b.settleInlineEntries()
	b.settleOutputs()
	b.settleLookups()
	for _, p := range b.state.Providers {
		slices.SortFunc(p.Acting, inventory.Scope.Compare)
		slices.SortFunc(p.Seen, inventory.Scope.Compare)
	}
	b.state.Filled, b.state.Tagged = inventory.Sorted(b.state.Filled), slices.Clone(b.state.Tagged)
	// These outlive the audit, so they keep no spare capacity.
	b.state.Managed, b.state.SecurityGroups = slices.Clone(inventory.Sorted(b.state.Managed)), slices.Clone(b.state.SecurityGroups)
	return b.state
}
