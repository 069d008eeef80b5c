package fakeaws

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"
	"strings"
)

const maxResolverPage = 100

// identifyResolver puts the page size, token and filters of a listing into Params, under EC2's names.
func identifyResolver(r *request) {
	_, r.Action, _ = strings.Cut(r.http.Header.Get("X-Amz-Target"), ".")
	var in struct {
		MaxResults int
		NextToken  string
		Filters    []Filter
	}
	_ = json.Unmarshal(r.body, &in) // What is malformed counts as absent.
	r.Params = url.Values{"MaxResults": {strconv.Itoa(cmp.Or(in.MaxResults, maxResolverPage))}, "NextToken": {in.NextToken}}
	for i, f := range in.Filters {
		prefix := "Filter." + strconv.Itoa(i+1)
		r.Params.Set(prefix+".Name", f.Name)
		for j, value := range f.Values {
			r.Params.Set(prefix+".Value."+strconv.Itoa(j+1), value)
		}
	}
}

func (g *Region) serveResolver(r *request) reply {
	switch r.Action {
	case "ListResolverEndpoints":
		return listResolver(g, r, g.resolverEndpoints.all, (*ResolverEndpoint).listed, "Direction", "HostVPCId", "Status")
	case "ListResolverRules":
		return listResolver(g, r, g.resolverRules.all, (*ResolverRule).listed, "DomainName", "ResolverEndpointId", "Status")
	case "ListResolverRuleAssociations":
		return listResolver(g, r, g.ruleAssociations.all, (*ruleAssociation).listed, "ResolverRuleId", "VPCId", "Status")
	}
	return r.unknownAction()
}

// listResolver answers with a page of items. filterable names the fields of a listed item that a filter may test.
func listResolver[T resource](g *Region, r *request, items []T, listed func(T, *Region) fields, filterable ...string) reply {
	const invalid = "InvalidParameterException"
	limit, _ := strconv.Atoi(r.Params.Get("MaxResults")) // identifyResolver wrote it.
	if limit < 1 || limit > maxResolverPage {
		return r.fail(badRequest(invalid, "MaxResults must be between 1 and %d", maxResolverPage))
	}
	attributes := map[string]attribute[T]{}
	for _, name := range filterable {
		attributes[name] = single(func(item T) string {
			value, _ := listed(item, g)[name].(string)
			return value
		})
	}
	filters, err := r.filters()
	if err != nil {
		return r.fail(badRequest(invalid, "%s", err.message))
	}
	match, err := compile(filters, g, func(name string) attribute[T] { return attributes[name] })
	if err != nil {
		return r.fail(badRequest(invalid, "%s", err.message))
	}
	found, next, ok := page(r, items, limit, match)
	if !ok {
		return r.fail(badRequest("InvalidNextTokenException", "The token is not valid"))
	}
	rows := []fields{}
	for _, item := range found {
		rows = append(rows, listed(item, g))
	}
	out := fields{strings.TrimPrefix(r.Action, "List"): rows, "MaxResults": limit}
	if next != "" {
		out["NextToken"] = next
	}
	return jsonReply(http.StatusOK, "application/x-amz-json-1.1", out)
}

func (e *ResolverEndpoint) listed(*Region) fields {
	live, status := len(e.liveENIs()), "OPERATIONAL"
	if live < len(e.enis) {
		status = "ACTION_NEEDED"
	}
	return fields{"Id": e.ID, "Arn": e.ARN, "Direction": "OUTBOUND", "HostVPCId": e.VPC.ID, "IpAddressCount": live,
		"ResolverEndpointType": "IPV4", "SecurityGroupIds": []string{}, "Status": status}
}

func (r *ResolverRule) listed(viewer *Region) fields {
	targets := []fields{}
	for _, t := range r.targets {
		name := "Ip"
		if t.Addr().Is6() {
			name = "Ipv6"
		}
		targets = append(targets, fields{name: t.Addr().String(), "Port": t.Port(), "Protocol": "Do53"})
	}
	return fields{"Id": r.ID, "Arn": r.ARN, "OwnerId": r.Owner.Account, "DomainName": r.Domain + ".", "RuleType": "FORWARD",
		"ResolverEndpointId": r.Endpoint.ID, "TargetIps": targets, "ShareStatus": r.shareStatus(viewer), "Status": "COMPLETE"}
}

func (a *ruleAssociation) listed(*Region) fields {
	return fields{"Id": a.ID, "ResolverRuleId": a.rule.ID, "VPCId": a.vpc.ID, "Status": "COMPLETE"}
}
