package topology_test

import (
	"net/netip"
	"testing"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/topology"
)

// The audit, the plan check and explain all place addresses with AddressBook.Place, so this table holds for each.
func TestWhichVPCACopyMeans(t *testing.T) {
	t.Parallel()
	addr, block := netip.MustParseAddr("10.0.1.5"), netip.MustParsePrefix("10.0.0.0/16")
	type owner struct {
		vpc, state, address string
		kind                inventory.OwnerKind
	}
	endpoint := func(vpc, state, address string) owner { return owner{vpc, state, address, inventory.OwnerEndpoint} }
	for name, c := range map[string]struct {
		// ranges lists the VPCs that contain the address, which the holder's state records, and own the holder's VPCs.
		ranges, own       []string
		owners            []owner
		mapped            string
		imported, failing bool
		want              string
		basis             topology.Basis
	}{
		"nothing is known": {},
		"its own VPC, before the config and an owner": {ranges: []string{"a", "b"}, own: []string{"a"}, mapped: "b", owners: []owner{endpoint("b", "app", "e.e")},
			want: "a", basis: topology.OwnVPC},
		"of two own VPCs, the one with an owner": {ranges: []string{"a", "b"}, own: []string{"a", "b"}, owners: []owner{endpoint("b", "net", "e.e")},
			want: "b", basis: topology.OwnVPC},
		"two own VPCs and no owner":    {ranges: []string{"a", "b"}, own: []string{"a", "b"}, basis: topology.Ambiguous},
		"the config, before an owner":  {mapped: "b", owners: []owner{endpoint("a", "app", "e.e")}, want: "b", basis: topology.Mapped},
		"the only owner":               {own: []string{"z"}, owners: []owner{{vpc: "a", state: "net", address: "i.i"}}, want: "a", basis: topology.Inferred},
		"the owner in the same state":  {owners: []owner{endpoint("a", "net", "e.e"), endpoint("b", "app", "e.e")}, want: "b", basis: topology.Inferred},
		"the owner in the same module": {owners: []owner{endpoint("a", "app", "module.m.e.e"), endpoint("b", "app", "e.e")}, want: "a", basis: topology.Inferred},
		"an endpoint, before a twin VPC's instance": {owners: []owner{{vpc: "a", state: "x", address: "i.i"}, endpoint("b", "y", "e.e")},
			want: "b", basis: topology.Inferred},
		"two endpoints elsewhere":                 {owners: []owner{endpoint("a", "x", "e.e"), endpoint("b", "y", "e.e")}, basis: topology.Ambiguous},
		"the VPC that its state records":          {ranges: []string{"a"}, want: "a", basis: topology.Inferred},
		"but not for a remote state's output":     {ranges: []string{"a"}, imported: true},
		"the only range, for a target that fails": {ranges: []string{"a"}, own: []string{"z"}, failing: true, want: "a", basis: topology.Inferred},
		"but not for one that does not":           {ranges: []string{"a"}, own: []string{"z"}},
	} {
		var networks []inventory.Network
		if c.mapped != "" {
			networks = []inventory.Network{{CIDR: block, VPC: c.mapped}}
		}
		book := topology.NewAddressBook(networks)
		for _, vpc := range c.ranges {
			book.AddRange(topology.Resource{ID: vpc}, block, "app")
		}
		for _, o := range c.owners {
			book.AddOwner(&topology.Owner{Owner: inventory.Owner{Kind: o.kind}, VPC: o.vpc, Record: &inventory.Origin{State: o.state, Address: o.address}}, addr)
		}
		book.SortOwners()
		held := topology.Copy{Origins: []*inventory.Origin{{State: "app", Address: "module.m.holder.h"}}, Imported: c.imported, Failing: c.failing}
		for _, vpc := range c.own {
			held.VPCs = append(held.VPCs, topology.Resource{ID: vpc})
		}
		if got := book.Place(held, addr, topology.NoWitness{}); got.VPC.ID != c.want || got.Basis != c.basis {
			t.Errorf("%s: got %+v, want %q on basis %d", name, got, c.want, c.basis)
		}
	}
}
