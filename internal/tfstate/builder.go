package tfstate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
)

// builder gathers a state's records.
type builder struct {
	state     *inventory.State
	instances int
	// err is the first audited resource that could not be understood.
	err error
	// shared holds one copy of each string that many records repeat.
	shared map[string]string
	// scopes saves parsing the same few placings for every instance.
	scopes map[placing]inventory.Scope
}

func newBuilder() builder {
	return builder{state: &inventory.State{Providers: map[string]*inventory.Provider{}},
		shared: map[string]string{}, scopes: map[placing]inventory.Scope{}}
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
	origin := inventory.Origin{Data: res.data, Deposed: in.deposed}
	record := recorders[res.kind]
	if strings.HasPrefix(res.kind, "aws_") {
		origin.Provider = b.intern(cmp.Or(res.provider, "aws"))
		origin.Scope = b.noteScope(res, origin.Provider, in)
	}
	if fills(res.kind) {
		b.state.Filled = append(b.state.Filled, in.mentions...)
		for _, id := range in.ids {
			if strings.Contains(id.value, groupMark) {
				b.state.Filled = append(b.state.Filled, id.value)
			}
		}
	}
	if record == nil && len(in.ids) == 0 {
		return
	}

	origin.Address = address()
	r := &recording{builder: b, origin: origin, in: in, leaves: in.values, kind: res.kind}
	if record != nil {
		if inventory.RegionOf(in.get("availability_zone")) != "" {
			r.origin.Zone = b.intern(in.get("availability_zone"))
		}
		if !record(r) && !in.deposed {
			b.err = cmp.Or(b.err, fmt.Errorf("it is damaged: %s lacks the ID that Terraform records", origin.Address))
		}
	}
	r.looseRefs()
}

// noteScope returns the instance's own scope, and notes what it shows of its provider.
func (b *builder) noteScope(res resource, provider string, in *instance) inventory.Scope {
	scope := b.scopeOf(in.placing)
	acting := !res.data
	switch {
	case res.kind == "aws_caller_identity":
		scope, acting = inventory.Scope{Account: account(in.get("account_id"))}, true
	case res.kind == "aws_region":
		// It may name another region than the provider's, so it is only a hint.
		scope = inventory.Scope{Region: inventory.RegionOf(cmp.Or(in.placing.region, in.get("name")))}
	case audited(res.kind):
		scope = scope.Or(inventory.Scope{Account: account(cmp.Or(in.get("owner_id"), in.get("vpc_owner_id")))})
		acting = acting && !adopts(res.kind)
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
	// An attachment's subnets are those of the VPC's owner, whomever its ARN names.
	if owner := scope.As(account(in.get("vpc_owner_id"))); owner != scope {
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
	(&recording{builder: b, origin: inventory.Origin{Address: address}, in: in}).looseRefs()
}

// finish settles which outputs of remote states this state uses.
func (b *builder) finish() *inventory.State {
	imported, held := map[string]bool{}, map[string]bool{}
	for _, ref := range b.state.Refs {
		if ref.Kind == inventory.Unused {
			imported[ref.ID] = true
		}
	}
	for i := range b.state.Refs {
		if ref := &b.state.Refs[i]; imported[ref.ID] && ref.Kind != inventory.Unused {
			held[ref.ID] = true
			if ref.Kind == inventory.Used {
				ref.Kind = inventory.Imported
			}
		}
	}
	for i := range b.state.Refs {
		if ref := &b.state.Refs[i]; ref.Kind == inventory.Unused && held[ref.ID] {
			ref.Kind = inventory.Imported
		}
	}
	for _, p := range b.state.Providers {
		slices.SortFunc(p.Acting, inventory.Scope.Compare)
		slices.SortFunc(p.Seen, inventory.Scope.Compare)
	}
	// References are most of a state's records, and a state outlives its audit: shed the spare capacity.
	b.state.Refs = slices.Clone(b.state.Refs)
	b.state.Filled = inventory.Sorted(b.state.Filled)
	return b.state
}

// recording turns one instance into records.
type recording struct {
	*builder
	leaves
	origin inventory.Origin
	in     *instance
	kind   string
	noted  map[string]bool
}

// ref notes that the instance holds these IDs. The first mention of an ID decides its kind.
func (r *recording) ref(kind inventory.RefKind, ids ...string) {
	for _, id := range ids {
		if id == "" || r.origin.Deposed || r.noted[id] {
			continue
		}
		if r.noted == nil {
			r.noted = map[string]bool{}
		}
		r.noted[id] = true
		r.state.Refs = append(r.state.Refs, inventory.Ref{Origin: r.origin, ID: r.intern(id), Kind: kind})
	}
}

func (r *recording) looseRefs() {
	kind := inventory.Used
	switch r.kind {
	case "terraform_remote_state", "tfe_outputs":
		kind = inventory.Unused
	case "aws_network_interfaces":
		kind = inventory.Listed
	}
	for _, id := range r.in.ids {
		// After a clean move, subnet_configuration still names the old subnets.
		if r.in.isSensitive(id.path) || within(id.path, "subnet_configuration") {
			continue
		}
		r.ref(kind, id.value)
	}
}
