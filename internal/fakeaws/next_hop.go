package fakeaws

import "strings"

// NextHop is a NAT gateway, a peering connection, or an internet, egress-only
// or VPN gateway. Only routes show a VPN gateway.
type NextHop struct {
	Meta

	vpc, peer *VPC
	eni       *ENI // a NAT gateway's, if it has a subnet
	detached  bool
}

// nextHopARNTypes holds, by ID prefix, the resource type in a next hop's ARN.
var nextHopARNTypes = map[string]string{"nat": "natgateway", "pcx": "vpc-peering-connection",
	"igw": "internet-gateway", "eigw": "egress-only-internet-gateway", "vgw": "vpn-gateway"}

// NextHop creates a next hop whose ID starts with "nat", "pcx", "igw", "eigw"
// or "vgw". Such a NAT gateway has no subnet, and such a peering no other side.
func (v *VPC) NextHop(idPrefix string) *NextHop {
	defer v.lock()()
	return v.newNextHop(idPrefix)
}

func (v *VPC) newNextHop(idPrefix string) *NextHop {
	if nextHopARNTypes[idPrefix] == "" {
		misuse("%q is no kind of next hop", idPrefix)
	}
	h := &NextHop{Meta: v.Owner.newPartMeta(idPrefix, nextHopARNTypes[idPrefix]), vpc: v}
	v.Owner.nextHops.add(h)
	return h
}

// NATGateway creates a public NAT gateway, with an interface at the subnet's last free address.
func (s *Subnet) NATGateway() *NextHop {
	defer s.lock()()
	h := s.VPC.newNextHop("nat")
	h.eni = s.Owner.newServiceENI(s, "nat_gateway", "Interface for NAT Gateway "+h.ID)
	h.eni.noSourceDestCheck = true
	h.eni.assignPublicIP()
	return h
}

// Peer creates an active peering connection that v requested. Both sides see it and can route to it.
func (v *VPC) Peer(other *VPC) *NextHop {
	defer v.lock()()
	h := v.newNextHop("pcx")
	h.peer = other
	other.Owner.nextHops.add(h)
	return h
}

// ENI returns the interface that a NAT gateway in a subnet was made with, and else nil.
func (h *NextHop) ENI() *ENI { return h.eni }

// Detach makes blackholes of the routes to the next hop, which stays listed: an
// internet gateway without its VPC, and a NAT gateway or peering as deleted.
func (h *NextHop) Detach() {
	defer h.lock()()
	h.detach()
}

func (h *NextHop) detach() {
	h.detached = true
	if h.eni != nil {
		h.eni.delete()
	}
}

// Delete is Detach, and drops the next hop from listings.
func (h *NextHop) Delete() {
	defer h.lock()()
	h.delete()
}

func (h *NextHop) delete() {
	h.detach()
	h.Owner.nextHops.remove(h)
	if h.peer != nil {
		h.peer.Owner.nextHops.remove(h)
	}
}

func (h *NextHop) kind() string {
	kind, _, _ := strings.Cut(h.ID, "-")
	return kind
}

// state is the live one until Detach, and then "deleted".
func (h *NextHop) state(live string) string {
	if h.detached {
		return stateDeleted
	}
	return live
}

func (h *NextHop) attachedVPCs() []string {
	if h.detached {
		return nil
	}
	return []string{h.vpc.ID}
}
