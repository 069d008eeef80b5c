package topology

import (
	"net/netip"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/tfaddr"
)

// Private addresses repeat between VPCs, so each copy of one is judged within one VPC. Place is the only code that chooses it.

// Copy is a place that holds an address which something else owns.
type Copy struct {
	// Key identifies the holder in memory, as a group's ARN does. Name is for messages.
	Key, Name string
	// VPCs lists the holder's own VPCs, each with the scope to ask.
	VPCs []Resource
	// VPCsUnknown is set if the holder may have VPCs that could not be read.
	VPCsUnknown bool
	// Scope is the holder's. It completes an entry under networks that lacks an account or a region.
	Scope inventory.Scope
	// Origins lists the resources that declare the address.
	Origins []*inventory.Origin
	// Imported is set if the address came from a remote state, and so need not lie in a VPC of the holder's state.
	Imported bool
	// Fronts lists endpoints that the holder is known to lead to.
	Fronts []Endpoint
	// Working and Failing say what health checks show of the address, if it has any.
	Working, Failing bool
}

// Basis says why an address was placed in a VPC.
type Basis int

// The grounds for a placement.
const (
	// Unplaced means that nothing says where the address is, and Ambiguous that several VPCs could be meant.
	Unplaced Basis = iota
	Ambiguous
	// OwnVPC is one of the holder's own, whose ranges contain the address.
	OwnVPC
	// Mapped is the one that the config key "networks" names.
	Mapped
	// OnPremises means that the same key puts it in no VPC.
	OnPremises
	// Inferred is where memory, the address's owner or a recorded range puts it.
	Inferred
)

// Placement is the VPC in which a copy means an address. It is the zero Resource if the address cannot be placed.
type Placement struct {
	VPC   Resource
	Basis Basis
}

// Witness tells what only AWS knows of an address.
type Witness interface {
	// Within reports whether the address lies in a VPC that the records do not put it in, and whether that is known.
	Within(vpc Resource, addr netip.Addr) (within, known bool)
	// EndpointHas reports whether an endpoint has the address now.
	EndpointHas(e Endpoint, addr netip.Addr) bool
}

// NoWitness is for a caller that asks AWS nothing. It takes the records at their word.
type NoWitness struct{}

// Within implements Witness.
func (NoWitness) Within(Resource, netip.Addr) (within, known bool) { return false, true }

// EndpointHas implements Witness.
func (NoWitness) EndpointHas(Endpoint, netip.Addr) bool { return false }

// Place returns the VPC in which a copy means an address: the holder's own if that contains it, or else
// the one that the configuration names, or else the one that what is known of the address points to.
func (b *AddressBook) Place(c Copy, addr netip.Addr, witness Witness) Placement {
	own, known := b.ownVPCs(c, addr, witness)
	inSeveral := len(own) > 1
	if inSeveral {
		own = slices.DeleteFunc(own, func(vpc Resource) bool { return !b.knowsOwner(c, vpc.ID, addr) })
	}
	if len(own) == 1 {
		return Placement{own[0], OwnVPC}
	}
	switch n := b.networkOf(addr); {
	case n.VPC != "":
		return Placement{Resource{n.VPC, inventory.Scope{Account: n.Account, Region: n.Region}.Or(c.Scope)}, Mapped}
	case inSeveral:
		return Placement{Basis: Ambiguous}
	case n.OnPremises:
		return Placement{Basis: OnPremises}
	case !known:
		// Ranges repeat, so an owner elsewhere counts only if the address cannot be the holder's neighbour.
		return Placement{}
	}
	return b.infer(c, addr, witness)
}

// ownVPCs returns those of the holder's VPCs that contain the address, and whether the ranges
// of all its VPCs are known. It asks the witness only if the records do not settle it.
func (b *AddressBook) ownVPCs(c Copy, addr netip.Addr, witness Witness) (containing []Resource, known bool) {
	for _, vpc := range c.VPCs {
		if b.recordedIn(vpc.ID, addr) {
			containing = append(containing, vpc)
		}
	}
	if len(containing) > 0 {
		return containing, true
	}
	known = !c.VPCsUnknown
	for _, vpc := range c.VPCs {
		within, sure := witness.Within(vpc, addr)
		if known = known && sure; within {
			containing = append(containing, vpc)
		}
	}
	return containing, known
}

// networkOf returns the narrowest entry of the config key "networks" that contains an address, or the zero Network.
func (b *AddressBook) networkOf(addr netip.Addr) (narrowest inventory.Network) {
	for _, n := range b.networks {
		if n.CIDR.Contains(addr) && n.CIDR.Bits() > narrowest.CIDR.Bits() {
			narrowest = n
		}
	}
	return narrowest
}

// infer places an address that lies outside its holder's own VPCs, by the best evidence that there is.
func (b *AddressBook) infer(c Copy, addr netip.Addr, witness Witness) Placement {
	if seen := b.remembered[resourceIP{c.Key, addr}]; seen != nil && seen.VPC != "" && ownerScope(seen).Complete() {
		return Placement{Resource{seen.VPC, ownerScope(seen)}, Inferred}
	}
	owners := b.ownersByArea(addr)
	var clues []soleVPC
	for _, near := range areasNear(c.Origins) {
		clues = append(clues, owners[near])
	}
	if len(c.VPCs) == 0 && !c.Imported {
		// A holder that is in no VPC likely means the one that its state records.
		for _, o := range c.Origins {
			for cidr := range RangesAround(addr) {
				clues = append(clues, b.rangesOfState[stateRange{o.State, cidr}])
			}
		}
	}
	// Endpoints are what is shared between VPCs, so another owner in a twin VPC does not make the address ambiguous.
	for _, clue := range append(clues, owners[area{endpoints: true}], owners[area{}]) {
		if clue.ID != "" && !clue.several {
			return Placement{clue.Resource, Inferred}
		}
	}
	for _, fronted := range c.Fronts {
		if witness.EndpointHas(fronted, addr) {
			return Placement{Resource{fronted.VPC, fronted.Scope}, Inferred}
		}
	}
	if c.Failing {
		if vpcs := b.VPCsContaining(addr); len(vpcs) == 1 {
			return Placement{vpcs[0], Inferred}
		}
	}
	if owners[area{}].several {
		return Placement{Basis: Ambiguous}
	}
	return Placement{}
}

// area is a part of the estate in which an address may have just one meaning: a state, or a
// module instance or block in it. The zero area is everything, and one with endpoints set is every endpoint.
type area struct {
	state, module, block string
	endpoints            bool
}

// soleVPC is the VPC that all of some clues name, unless they name several.
type soleVPC struct {
	Resource
	named, several bool
}

func (s soleVPC) and(vpc Resource) soleVPC {
	if !s.named {
		return soleVPC{Resource: vpc, named: true}
	}
	s.several = s.several || s.ID != vpc.ID
	return s
}

// ownersByArea returns, for each area, the VPC in which it has an owner of an address.
func (b *AddressBook) ownersByArea(addr netip.Addr) map[area]soleVPC {
	if b.areas[addr] == nil && len(b.ownersByIP[addr]) > 0 {
		byArea := map[area]soleVPC{}
		for _, o := range b.ownersByIP[addr] {
			within := append(modulesOf(o.Record), area{state: o.Record.State, block: tfaddr.BlockOf(o.Record.Address)}, area{state: o.Record.State},
				area{}, area{endpoints: o.Kind == inventory.OwnerEndpoint})
			for _, a := range within {
				byArea[a] = byArea[a].and(Resource{o.VPC, o.Scope})
			}
		}
		b.areas[addr] = byArea
	}
	return b.areas[addr]
}

// areasNear returns the areas around some holders, the nearest first: their modules, what they depend on, and their states.
func areasNear(holders []*inventory.Origin) (areas []area) {
	for _, o := range holders {
		areas = append(areas, modulesOf(o)...)
		if o.Dependencies != nil && !o.Dependencies.Relative {
			for _, block := range o.Dependencies.Blocks {
				areas = append(areas, area{state: o.State, block: block})
			}
		}
		areas = append(areas, area{state: o.State})
	}
	return areas
}

func modulesOf(o *inventory.Origin) (areas []area) {
	for module, _ := tfaddr.SplitModule(o.Address); len(module) > 0; module = module[:len(module)-1] {
		areas = append(areas, area{state: o.State, module: module.String()})
	}
	return areas
}
