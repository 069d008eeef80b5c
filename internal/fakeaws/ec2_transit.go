package fakeaws

import (
	"cmp"
	"slices"
)

var gatewayKind = kind[*TransitGateway]{
	list: "transitGatewaySet", idParam: "TransitGatewayIds", idFilter: "transit-gateway-id", notFound: "InvalidTransitGatewayID.NotFound",
	filters: map[string]attribute[*TransitGateway]{
		"state":    single(func(t *TransitGateway) string { return t.state }),
		"owner-id": single(ownerID[*TransitGateway]),
	},
	write: func(d *document, t *TransitGateway, viewer *Region) {
		d.text("transitGatewayId", t.ID)
		d.text("transitGatewayArn", t.ARN)
		d.text("ownerId", t.Owner.Account)
		d.text("state", t.state)
		d.nest("options", func() {
			d.text("defaultRouteTableAssociation", enabled(t.association != nil))
			d.optional("associationDefaultRouteTableId", tableID(t.association))
			d.text("defaultRouteTablePropagation", enabled(t.propagation != nil))
			d.optional("propagationDefaultRouteTableId", tableID(t.propagation))
		})
		d.tags(&t.Meta, viewer)
	},
}

func enabled(on bool) string {
	if on {
		return "enable"
	}
	return "disable"
}

const routeTableNotFound = "InvalidRouteTableID.NotFound"

var routeTableKind = kind[*RouteTable]{
	list: "transitGatewayRouteTables", idParam: "TransitGatewayRouteTableIds", idFilter: "transit-gateway-route-table-id", notFound: routeTableNotFound,
	filters: map[string]attribute[*RouteTable]{
		"transit-gateway-id":              single(func(rt *RouteTable) string { return rt.Gateway.ID }),
		"state":                           single(func(rt *RouteTable) string { return rt.state }),
		"default-association-route-table": boolean(func(rt *RouteTable) bool { return rt.Gateway.association == rt }),
		"default-propagation-route-table": boolean(func(rt *RouteTable) bool { return rt.Gateway.propagation == rt }),
	},
	write: func(d *document, rt *RouteTable, viewer *Region) {
		d.text("transitGatewayRouteTableId", rt.ID)
		d.text("transitGatewayId", rt.Gateway.ID)
		d.text("state", rt.state)
		d.flag("defaultAssociationRouteTable", rt.Gateway.association == rt)
		d.flag("defaultPropagationRouteTable", rt.Gateway.propagation == rt)
		d.tags(&rt.Meta, viewer)
	},
}

const attachmentNotFound = "InvalidTransitGatewayAttachmentID.NotFound"

var (
	attachmentGateway  = single(func(a *TransitAttachment) string { return a.Gateway.ID })
	attachmentState    = single(func(a *TransitAttachment) string { return a.state })
	attachmentResource = single(func(a *TransitAttachment) string { return a.ResourceID })
)

var attachmentKind = kind[*TransitAttachment]{
	list: "transitGatewayAttachments", idParam: "TransitGatewayAttachmentIds", idFilter: "transit-gateway-attachment-id", notFound: attachmentNotFound,
	filters: map[string]attribute[*TransitAttachment]{
		"transit-gateway-id": attachmentGateway,
		"state":              attachmentState,
		"resource-id":        attachmentResource,
		"resource-type":      single(func(a *TransitAttachment) string { return a.kind }),
		"resource-owner-id":  single(ownerID[*TransitAttachment]),
	},
	write: func(d *document, a *TransitAttachment, viewer *Region) {
		d.text("transitGatewayAttachmentId", a.ID)
		d.text("transitGatewayId", a.Gateway.ID)
		d.text("transitGatewayOwnerId", a.Gateway.Owner.Account)
		d.text("resourceOwnerId", a.Owner.Account)
		d.text("resourceType", a.kind)
		d.text("resourceId", a.ResourceID)
		d.text("state", a.state)
		if a.table != nil && a.table.state != stateDeleted && a.state != stateDeleted {
			d.nest("association", func() {
				d.text("transitGatewayRouteTableId", a.table.ID)
				d.text("state", "associated")
			})
		}
		d.tags(&a.Meta, viewer)
	},
}

var vpcAttachmentKind = kind[*TransitAttachment]{
	list: "transitGatewayVpcAttachments", idParam: "TransitGatewayAttachmentIds", idFilter: "transit-gateway-attachment-id", notFound: attachmentNotFound,
	filters: map[string]attribute[*TransitAttachment]{
		"transit-gateway-id": attachmentGateway,
		"state":              attachmentState,
		"vpc-id":             attachmentResource,
	},
	write: func(d *document, a *TransitAttachment, viewer *Region) {
		d.text("transitGatewayAttachmentId", a.ID)
		d.text("transitGatewayId", a.Gateway.ID)
		d.text("vpcId", a.ResourceID)
		d.text("vpcOwnerId", a.Owner.Account)
		d.text("state", a.state)
		if a.state != stateDeleted {
			d.texts("subnetIds", "item", idsOf(a.subnets))
		}
		d.nest("options", func() { d.text("applianceModeSupport", enabled(a.applianceMode)) })
		d.tags(&a.Meta, viewer)
	},
}

var routeFilters = map[string]attribute[*Route]{
	"type":                     single(func(r *Route) string { return r.kind }),
	"state":                    single((*Route).state),
	"route-search.exact-match": single(func(r *Route) string { return r.CIDR }),
}

func (g *Region) searchRoutes(r *request, d *document) *apiError {
	filters, err := r.filters()
	if err != nil {
		return err
	}
	if len(filters) == 0 {
		return badRequest("MissingParameter", "The request must contain the parameter Filters")
	}
	match, err := compile(filters, g, func(name string) attribute[*Route] { return routeFilters[name] })
	if err != nil {
		return err
	}
	limit, err := r.maxResults(maxEC2Page, false)
	if err != nil {
		return err
	}
	rt, err := g.requestedTable(r)
	if err != nil {
		return err
	}
	if r.settings.UnpagedRouteSearch {
		r.settings.EmptyPages = false // Without tokens, nothing would follow an empty page.
	}
	routes, next, ok := page(r, rt.listedRoutes(), cmp.Or(limit, maxEC2Page), match)
	if !ok {
		return errBadToken
	}
	each(d, "routeSet", "item", routes, func(route *Route) {
		d.text("destinationCidrBlock", route.CIDR)
		d.text("type", route.kind)
		d.text("state", route.state())
		if route.state() != "active" {
			return
		}
		each(d, "transitGatewayAttachments", "item", []*TransitAttachment{route.attachment}, func(a *TransitAttachment) {
			d.text("transitGatewayAttachmentId", a.ID)
			d.text("resourceId", a.ResourceID)
			d.text("resourceType", a.kind)
		})
	})
	d.flag("additionalRoutesAvailable", next != "")
	if !r.settings.UnpagedRouteSearch {
		d.optional("nextToken", next)
	}
	return nil
}

func (g *Region) requestedTable(r *request) (*RouteTable, *apiError) {
	id := r.Params.Get("TransitGatewayRouteTableId")
	rt := g.routeTables.byID[id]
	if rt == nil || rt.state == stateDeleted {
		return nil, badRequest(routeTableNotFound, "Transit Gateway Route Table %s was deleted or does not exist.", id)
	}
	return rt, nil
}

func (g *Region) getAssociations(r *request, d *document) *apiError {
	return g.listAttachmentsOfTable(r, d, "associations", "associated", func(rt *RouteTable) []*TransitAttachment {
		return slices.DeleteFunc(slices.Clone(g.attachments.all), func(a *TransitAttachment) bool { return a.table != rt })
	})
}

func (g *Region) getPropagations(r *request, d *document) *apiError {
	return g.listAttachmentsOfTable(r, d, "transitGatewayRouteTablePropagations", "enabled", func(rt *RouteTable) []*TransitAttachment {
		return rt.propagations.all
	})
}

func (g *Region) listAttachmentsOfTable(r *request, d *document, list, state string, of func(*RouteTable) []*TransitAttachment) *apiError {
	limit, err := r.maxResults(maxEC2Page, false)
	if err != nil {
		return err
	}
	rt, err := g.requestedTable(r)
	if err != nil {
		return err
	}
	attachments, next, ok := page(r, of(rt), limit, func(a *TransitAttachment) bool { return a.state != stateDeleted })
	if !ok {
		return errBadToken
	}
	each(d, list, "item", attachments, func(a *TransitAttachment) {
		d.text("transitGatewayAttachmentId", a.ID)
		d.text("resourceId", a.ResourceID)
		d.text("resourceType", a.kind)
		d.text("state", state)
	})
	d.optional("nextToken", next)
	return nil
}
