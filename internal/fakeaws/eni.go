package fakeaws

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
)

// Visibility says when DescribeNetworkInterfaces shows an interface.
type Visibility int

// A hidden interface is missing from listings and not found by ID.
const (
	Visible Visibility = iota
	Managed            // shown only with IncludeManagedResources
	Hidden             // never shown
)

// ENI is a network interface. Its owner and the owner of its VPC see it.
type ENI struct {
	Meta
	Subnet *Subnet
	IP     string // the primary IPv4 address

	v4, v6      []string
	prefixes    []netip.Prefix
	description string
	kind        string
	visibility  Visibility
	endpoint    *Endpoint
	balancer    *LoadBalancer
	requester   string
	publicIP    string

	securityGroups    []*SecurityGroup
	noSourceDestCheck bool

	instance         *Instance
	attachmentID     string
	attachmentStatus string
	deviceIndex      int
}

// ENI creates an interface of the subnet's owner. The first of ips is its
// primary address and the rest are as for AddIP; with none, it takes a free one.
func (s *Subnet) ENI(ips ...string) *ENI { return s.Owner.ENI(s, ips...) }

// ENI is Subnet.ENI for a participant in a shared VPC.
func (g *Region) ENI(s *Subnet, ips ...string) *ENI {
	defer g.cloud.lock()()
	return g.newENI(s, ips...)
}

func (g *Region) newENI(s *Subnet, ips ...string) *ENI {
	if len(ips) == 0 {
		ips = []string{s.free(&s.v4).String()}
	}
	return g.placeENI(g.newMeta("eni", "network-interface"), s, ips...)
}

// newServiceENI creates an attached interface for an AWS service. It takes the
// subnet's last free address and an implied ID, and so moves no other interface.
func (g *Region) newServiceENI(s *Subnet, kind, description string) *ENI {
	e := g.placeENI(g.newImpliedMeta("eni", "network-interface"), s, s.lastFree().String())
	e.kind, e.description = kind, description
	e.attachmentID, e.attachmentStatus, e.deviceIndex = "ela-attach"+strings.TrimPrefix(e.ID, "eni"), "attached", 1
	return e
}

func (g *Region) placeENI(m Meta, s *Subnet, ips ...string) *ENI {
	if !g.subnets.has(s) {
		misuse("account %s has no subnet %s", g.Account, s.ID)
	}
	e := &ENI{Meta: m, Subnet: s, IP: ips[0], kind: "interface"}
	for _, ip := range ips {
		e.assign(netip.MustParseAddr(ip))
	}
	for _, viewer := range e.viewers() {
		viewer.enis.add(e)
	}
	return e
}

func (e *ENI) viewers() []*Region { return slices.Compact([]*Region{e.Owner, e.Subnet.Owner}) }

// AddIP assigns a secondary IPv4 address, or an IPv6 one.
func (e *ENI) AddIP(ip string) *ENI {
	defer e.lock()()
	e.assign(netip.MustParseAddr(ip))
	return e
}

// RemoveIP undoes AddIP.
func (e *ENI) RemoveIP(ip string) *ENI {
	defer e.lock()()
	addr := netip.MustParseAddr(ip)
	if ip == e.IP || e.Subnet.holders[addr] != e {
		misuse("%s is not a secondary address of %s", ip, e.ID)
	}
	ip = addr.String()
	e.release(ip)
	e.v4, e.v6 = without(e.v4, ip), without(e.v6, ip)
	return e
}

// IPs returns the IPv4 addresses, primary first, and then the IPv6 ones.
func (e *ENI) IPs() []string {
	defer e.rlock()()
	return slices.Concat(e.v4, e.v6)
}

func (e *ENI) assign(addr netip.Addr) {
	s, ip := e.Subnet, addr.String()
	switch {
	case s.holders[addr] != nil:
		misuse("%s already holds %s", s.holders[addr].ID, ip)
	case s.v4.block.Contains(addr):
		e.v4 = append(e.v4, ip)
	case s.v6.block.Contains(addr):
		e.v6 = append(e.v6, ip)
	default:
		misuse("%s is outside %s (%s)", ip, s.ID, s.CIDR)
	}
	s.holders[addr] = e
	e.Owner.cloud.addresses[ip]++
	for _, g := range e.viewers() {
		g.enisByAddress[ip] = append(g.enisByAddress[ip], e)
	}
}

func (e *ENI) release(ip string) {
	delete(e.Subnet.holders, netip.MustParseAddr(ip))
	e.Owner.cloud.addresses[ip]--
	for _, g := range e.viewers() {
		g.enisByAddress[ip] = without(g.enisByAddress[ip], e)
	}
}

// AddPrefix delegates an IPv4 or IPv6 prefix. No address filter matches inside it.
func (e *ENI) AddPrefix(cidr string) *ENI {
	defer e.lock()()
	p := netip.MustParsePrefix(cidr)
	e.prefixes = append(e.prefixes, p)
	e.Subnet.delegated = append(e.Subnet.delegated, p)
	return e
}

// SetDescription sets the description.
func (e *ENI) SetDescription(description string) *ENI {
	defer e.lock()()
	e.description = description
	return e
}

// SetType sets the interface type, such as "efs". Any type but "interface",
// "branch", "lambda" and "transit_gateway" is requester-managed. A "branch" is
// in use without an attachment.
func (e *ENI) SetType(interfaceType string) *ENI {
	defer e.lock()()
	e.kind = interfaceType
	return e
}

// SetRequester makes the interface requester-managed whatever its type, as those
// of RDS, ELB and ECS are. requester is such as "amazon-rds", or an account's ID.
func (e *ENI) SetRequester(requester string) *ENI {
	defer e.lock()()
	e.requester = requester
	return e
}

func (e *ENI) requesterManaged() bool {
	return e.requester != "" || !slices.Contains([]string{"interface", "branch", "lambda", "transit_gateway"}, e.kind)
}

// serviceAccount stands for the accounts in which AWS runs its own services.
const serviceAccount = "999999999999"

func (e *ENI) requesterID() string {
	if e.requester == "" && e.kind != "interface" {
		return serviceAccount
	}
	return e.requester
}

// SetPublicIP associates a public address with the primary one. Empty removes it.
func (e *ENI) SetPublicIP(ip string) *ENI {
	defer e.lock()()
	e.publicIP = ip
	return e
}

// assignPublicIP gives the interface an address from the range that is kept for benchmarks.
func (e *ENI) assignPublicIP() { e.publicIP = fmt.Sprintf("198.18.%d.%d", e.seq>>8&0xff, e.seq&0xff) }

// SetSecurityGroups replaces the security groups. With none, nothing is filtered.
func (e *ENI) SetSecurityGroups(groups ...*SecurityGroup) *ENI {
	defer e.lock()()
	e.securityGroups = slices.Clone(groups)
	return e
}

// SetSourceDestCheck turns the source/destination check, which starts on, off or on.
func (e *ENI) SetSourceDestCheck(on bool) *ENI {
	defer e.lock()()
	e.noSourceDestCheck = !on
	return e
}

// SetVisibility hides or shows the interface.
func (e *ENI) SetVisibility(v Visibility) *ENI {
	defer e.lock()()
	e.visibility = v
	return e
}

// Attach attaches the interface under a new attachment ID, ending any earlier attachment.
func (e *ENI) Attach(i *Instance, deviceIndex int) *ENI {
	defer e.lock()()
	e.attach(i, deviceIndex)
	return e
}

func (e *ENI) attach(i *Instance, deviceIndex int) {
	e.detach()
	e.instance, e.deviceIndex = i, deviceIndex
	e.attachmentID, e.attachmentStatus = e.Owner.cloud.newID("eni-attach"), "attached"
	i.enis = append(i.enis, e)
}

// SetAttachmentStatus sets "attaching", "attached", "detaching" or "detached".
func (e *ENI) SetAttachmentStatus(status string) *ENI {
	defer e.lock()()
	e.attachmentStatus = status
	return e
}

// Detach ends the attachment.
func (e *ENI) Detach() {
	defer e.lock()()
	e.detach()
}

func (e *ENI) detach() {
	if e.instance != nil {
		e.instance.enis = without(e.instance.enis, e)
	}
	e.instance, e.attachmentID = nil, ""
}

// Delete removes the interface and frees its addresses, which stay registered
// in any target group. An endpoint loses the subnet along with its interface.
func (e *ENI) Delete() {
	defer e.lock()()
	e.delete()
}

func (e *ENI) delete() {
	if !e.Owner.enis.has(e) {
		return
	}
	e.detach()
	for _, ip := range slices.Concat(e.v4, e.v6) {
		e.release(ip)
	}
	for _, p := range e.prefixes {
		e.Subnet.delegated = without(e.Subnet.delegated, p)
	}
	for _, g := range e.viewers() {
		g.enis.remove(e)
	}
	if e.endpoint != nil {
		e.endpoint.enis = without(e.endpoint.enis, e)
	}
	if e.balancer != nil {
		e.balancer.enis = without(e.balancer.enis, e)
	}
}

func (e *ENI) status() string {
	if e.attachmentID == "" && e.kind != "branch" {
		return "available"
	}
	return "in-use"
}

// Instance is an EC2 instance. Only its owner sees it.
type Instance struct {
	Meta
	ENI *ENI // the primary interface
	IP  string

	state string
	enis  []*ENI
}

var instanceStateCodes = map[string]int{"pending": 0, "running": 16, "shutting-down": 32, "terminated": 48, "stopping": 64, "stopped": 80}

// Instance launches an instance of the subnet's owner; ips are as for ENI.
func (s *Subnet) Instance(ips ...string) *Instance { return s.Owner.Instance(s, ips...) }

// Instance is Subnet.Instance for a participant in a shared VPC.
func (g *Region) Instance(s *Subnet, ips ...string) *Instance {
	defer g.cloud.lock()()
	e := g.newENI(s, ips...)
	i := &Instance{Meta: g.newMeta("i", "instance"), ENI: e, IP: e.IP, state: "running"}
	e.attach(i, 0)
	g.instances.add(i)
	return i
}

// SetState sets the state, such as "stopped", and changes nothing else.
func (i *Instance) SetState(state string) *Instance {
	defer i.lock()()
	i.state = state
	return i
}

// Terminate deletes the primary interface and detaches the others. The
// instance stays listed, without addresses, until Purge.
func (i *Instance) Terminate() {
	defer i.lock()()
	i.terminate()
}

func (i *Instance) terminate() {
	i.state = "terminated"
	for _, e := range slices.Clone(i.enis) {
		e.detach()
	}
	i.ENI.delete()
}

// Purge terminates the instance and drops it from listings.
func (i *Instance) Purge() {
	defer i.lock()()
	i.terminate()
	i.Owner.instances.remove(i)
}
