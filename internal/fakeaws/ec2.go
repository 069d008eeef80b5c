package fakeaws

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
)

const (
	ec2Namespace = "http://ec2.amazonaws.com/doc/2016-11-15/"
	minEC2Page   = 5
	maxEC2Page   = 1000
	smallEC2Page = 100
)

var errBadToken = badRequest("InvalidPaginationToken", "The pagination token is not valid")

func (g *Region) serveEC2(r *request) reply {
	d := newDocument(r.Action+"Response", ec2Namespace)
	d.text("requestId", requestID)
	var err *apiError
	switch r.Action {
	case "DescribeVpcs":
		err = vpcKind.describe(g, &g.vpcs, r, d)
	case "DescribeSubnets":
		err = subnetKind.describe(g, &g.subnets, r, d)
	case "DescribeNetworkInterfaces":
		err = eniKind.describe(g, &g.enis, r, d)
	case "DescribeInstances":
		err = instanceKind.describe(g, &g.instances, r, d)
	case "DescribeVpcEndpoints":
		err = endpointKind.describe(g, &g.endpoints, r, d)
	case "DescribeTransitGateways":
		err = gatewayKind.describe(g, &g.gateways, r, d)
	case "DescribeTransitGatewayRouteTables":
		err = routeTableKind.describe(g, &g.routeTables, r, d)
	case "DescribeTransitGatewayAttachments":
		err = attachmentKind.describe(g, &g.attachments, r, d)
	case "DescribeTransitGatewayVpcAttachments":
		err = vpcAttachmentKind.describe(g, &g.vpcAttachments, r, d)
	case "SearchTransitGatewayRoutes":
		err = g.searchRoutes(r, d)
	case "GetTransitGatewayRouteTableAssociations":
		err = g.getAssociations(r, d)
	case "GetTransitGatewayRouteTablePropagations":
		err = g.getPropagations(r, d)
	case "DescribeRouteTables":
		err = vpcRouteTableKind.describe(g, &g.vpcRouteTables, r, d)
	case "DescribeVpcAttribute":
		err = g.describeVPCAttribute(r, d)
	case "DescribeNetworkAcls":
		err = aclKind.describe(g, &g.acls, r, d)
	case "DescribeInternetGateways":
		err = internetGatewayKind.describe(g, &g.nextHops, r, d)
	case "DescribeEgressOnlyInternetGateways":
		err = egressOnlyGatewayKind.describe(g, &g.nextHops, r, d)
	case "DescribeNatGateways":
		err = natGatewayKind.describe(g, &g.nextHops, r, d)
	case "DescribeVpcPeeringConnections":
		err = peeringKind.describe(g, &g.nextHops, r, d)
	case "DescribeSecurityGroups":
		err = securityGroupKind.describe(g, &g.securityGroups, r, d)
	case "GetManagedPrefixListEntries":
		err = g.getPrefixListEntries(r, d)
	case "DescribeVpcEndpointServiceConfigurations":
		err = serviceKind.describe(g, &g.services, r, d)
	default:
		return r.unknownAction()
	}
	if err != nil {
		return r.fail(err)
	}
	return d.finish(r.Action + "Response")
}

// kind is all that differs between EC2's Describe actions.
type kind[T resource] struct {
	list     string // the element that holds the results
	idParam  string
	idFilter string
	notFound string // the error code
	maxPage  int    // zero means maxEC2Page
	clamps   bool   // any MaxResults is taken, and cut to the maximum
	filters  map[string]attribute[T]
	write    func(d *document, item T, viewer *Region)

	// hidden, if set, withholds an item from one request.
	hidden func(item T, r *request, filters []Filter) bool
	// index, if set, narrows the search by a literal filter other than the ID's.
	index func(g *Region, f Filter) (items []T, ok bool)
}

func (k *kind[T]) attribute(name string) attribute[T] {
	if name == k.idFilter {
		return single(func(item T) string { return item.meta().ID })
	}
	if values, ok := k.filters[name]; ok {
		return values
	}
	return tagAttribute[T](name)
}

func (k *kind[T]) candidates(g *Region, t *table[T], filters []Filter) []T {
	for _, f := range filters {
		switch {
		case !f.literal():
		case f.Name == k.idFilter:
			return t.pick(f.Values)
		case k.index != nil:
			if items, ok := k.index(g, f); ok {
				return items
			}
		}
	}
	return t.all
}

func (k *kind[T]) describe(g *Region, t *table[T], r *request, d *document) *apiError {
	found, next, err := k.find(g, t, r)
	each(d, k.list, "item", found, func(item T) { k.write(d, item, g) })
	d.optional("nextToken", next)
	return err
}

func (k *kind[T]) find(g *Region, t *table[T], r *request) (found []T, next string, err *apiError) {
	filters, err := r.filters()
	if err != nil {
		return nil, "", err
	}
	match, err := compile(filters, g, k.attribute)
	if err != nil {
		return nil, "", err
	}
	limit, err := r.maxResults(cmp.Or(k.maxPage, maxEC2Page), k.clamps)
	if err != nil {
		return nil, "", err
	}
	hidden := func(item T) bool { return k.hidden != nil && k.hidden(item, r, filters) }

	ids := r.list(k.idParam)
	if len(ids) == 0 {
		found, next, ok := page(r, k.candidates(g, t, filters), limit, func(item T) bool { return !hidden(item) && match(item) })
		if !ok {
			return nil, "", errBadToken
		}
		return found, next, nil
	}
	if limit != 0 {
		return nil, "", badRequest("InvalidParameterCombination", "The parameter %s cannot be used with the parameter maxResults", k.idParam)
	}
	for _, id := range ids {
		if item, ok := t.byID[id]; !ok || hidden(item) {
			return nil, "", badRequest(k.notFound, "The ID '%s' does not exist", id)
		}
	}
	return slices.DeleteFunc(t.pick(ids), func(item T) bool { return !match(item) }), "", nil
}

// maxResults returns zero if the request sets none.
func (r *request) maxResults(most int, clamp bool) (int, *apiError) {
	if !r.Params.Has("MaxResults") {
		return 0, nil
	}
	n, _ := strconv.Atoi(r.Params.Get("MaxResults")) // What is no number is out of range.
	if clamp && n > 0 {
		return min(n, most), nil
	}
	if n < minEC2Page || n > most {
		return 0, badRequest("InvalidParameterValue", "Value ( %d ) for parameter maxResults is invalid. Expecting a value between %d and %d.", n, minEC2Page, most)
	}
	return n, nil
}

func (d *document) tags(m *Meta, viewer *Region) {
	tags := m.tagsFor(viewer)
	if len(tags) == 0 {
		return
	}
	each(d, "tagSet", "item", slices.Sorted(maps.Keys(tags)), func(key string) {
		d.text("key", key)
		d.text("value", tags[key])
	})
}

func ownerID[T resource](item T) string { return item.meta().Owner.Account }
