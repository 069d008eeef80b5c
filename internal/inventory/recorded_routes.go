package inventory

import (
	"net/netip"
	"strings"
)

// RouteTable is a recorded VPC route table.
type RouteTable struct {
	Origin
	ID, VPC string
}

// Links implements Record.
func (t *RouteTable) Links() Links { return Links{ID: t.ID, SameScope: []string{t.VPC}} }

// RouteTableAssociation puts a route table to use.
type RouteTableAssociation struct {
	Origin
	ID, Table string
	// Exactly one of these is set. MainOf is the VPC whose main table it becomes.
	Subnet, Gateway, MainOf string
}

// Links implements Record.
func (a *RouteTableAssociation) Links() Links {
	return Links{SameScope: []string{a.Table, a.Subnet, a.MainOf}}
}

// Route is a managed VPC route.
type Route struct {
	Origin
	Table string
	// Destination is a CIDR in its canonical form, or a prefix list's ID.
	Destination string
	// NextHop is an ID, or a core network's ARN.
	NextHop string
	// Role is Declared for an aws_route, and for a table's own route block if the
	// table depends on a record of the next hop. Other route blocks are Inline,
	// and those that repeat an aws_route of their state are left out.
	Role Role
}

// Links implements Record.
func (r *Route) Links() Links {
	if _, ownGateway := GatewayTopic(r.NextHop); ownGateway && !strings.HasPrefix(r.NextHop, "pcx-") {
		return Links{SameScope: []string{r.Table, r.NextHop}}
	}
	return Links{SameScope: []string{r.Table}, SameRegion: []string{r.NextHop}}
}

// TransitRouteTable is a recorded transit gateway route table, or a gateway's note of its default one.
type TransitRouteTable struct {
	Origin
	ID, Gateway                            string
	DefaultAssociation, DefaultPropagation bool
	// Associates and Propagates are set in a gateway's note if new attachments are associated with the table, or propagate to it.
	Associates, Propagates bool
}

// Links implements Record.
func (t *TransitRouteTable) Links() Links { return Links{ID: t.ID, Required: true} }

// TGWAttachment is a recorded transit gateway attachment.
type TGWAttachment struct {
	Origin
	ID, Gateway string
	// VPC, Subnets and ApplianceMode are set only for VPC attachments.
	VPC           string
	Subnets       []string
	ApplianceMode *bool
	// DefaultAssociation and DefaultPropagation are set if it asks for the gateway's default tables.
	DefaultAssociation, DefaultPropagation bool
	// Asker is the account in which its provider acts, if known. It may be the gateway's owner.
	Asker string
}

// Links implements Record.
func (a *TGWAttachment) Links() Links { return Links{ID: a.ID, SameRegion: a.Subnets, Required: true} }

// TransitRoute is a recorded static transit gateway route.
type TransitRoute struct {
	Origin
	Table, Attachment string
	Destination       netip.Prefix
	Blackhole         bool
}

// Links implements Record.
func (r *TransitRoute) Links() Links {
	return Links{SameScope: []string{r.Table}, SameRegion: []string{r.Attachment}, Required: true}
}

// TransitAssociation associates an attachment with a transit gateway route table, or propagates its routes to one.
type TransitAssociation struct {
	Origin
	Table, Attachment string
	Propagation       bool
}

// Links implements Record.
func (a *TransitAssociation) Links() Links {
	return Links{SameScope: []string{a.Table}, SameRegion: []string{a.Attachment}}
}
