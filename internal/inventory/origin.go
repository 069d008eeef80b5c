package inventory

import (
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/tfaddr"
)

// Origin says where Terraform recorded something, and where in AWS it lives.
type Origin struct {
	State   string
	Address string
	// Provider names the provider configuration, alias included.
	Provider Name
	// Data marks a lookup, as against a managed resource.
	Data bool
	// Deposed marks an instance that a replacement has superseded.
	Deposed bool
	// Locked marks a record of a state that is being applied.
	Locked bool
	// Scope is the owner's. The decoder sets what the record itself says, and placement the rest.
	Scope Scope
	// Zone is the availability zone's name, if recorded.
	Zone Name
	// Dependencies is nil if the state lists none that matter. Terraform lists none for outputs and most lookups.
	Dependencies *Dependencies
}

// Dependencies lists what a resource depends on, directly or not. It leaves out
// managed resources that are neither recorded nor able to yield an address.
// Resources with the same list share one value.
type Dependencies struct {
	// Blocks holds sorted addresses without instance keys.
	Blocks []string
	// Relative is set if they start at the resource's module, as they did up to Terraform 0.12.
	Relative bool
	// YieldAddress is set if any of them could have supplied an IP address or a target's ID.
	YieldAddress bool
}

// Where returns the Origin that a record embeds.
func (o *Origin) Where() *Origin { return o }

// Location returns the record's place as reports give it.
func (o *Origin) Location() results.Location {
	return results.Location{State: o.State, Address: o.Address}
}

// Auditable reports whether the record is expected to match AWS. Records that
// are not still count as declared.
func (o *Origin) Auditable() bool { return !o.Deposed && !o.Locked && o.Scope.Complete() }

// ResourceType returns a type such as "aws_route", the same for a lookup, or "output".
func (o *Origin) ResourceType() string { return tfaddr.TypeOf(o.Address) }

// MayCopyAddress reports whether the resource depends on something that could
// have supplied an address. If it does not, an address in it is a literal or a variable.
func (o *Origin) MayCopyAddress() bool { return o.Dependencies != nil && o.Dependencies.YieldAddress }

// DependsOn reports whether the resource depends on the block that other is an instance of.
func (o *Origin) DependsOn(other *Origin) bool {
	if o.Dependencies == nil || o.State != other.State {
		return false
	}
	block := tfaddr.BlockOf(other.Address)
	if !o.Dependencies.Relative {
		_, found := slices.BinarySearch(o.Dependencies.Blocks, block)
		return found
	}
	module, _ := tfaddr.SplitModule(o.Address)
	block, inModule := strings.CutPrefix(block, tfaddr.Join(module.Static(), ""))
	// These versions name a whole child module, not the resources in it.
	return inModule && slices.ContainsFunc(o.Dependencies.Blocks, func(b string) bool { return b == block || strings.HasPrefix(block, b+".") })
}
