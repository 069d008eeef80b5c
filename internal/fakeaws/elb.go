package fakeaws

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

const (
	elbNamespace = "http://elasticloadbalancing.amazonaws.com/doc/2015-12-01/"
	maxARNs      = 20
	maxELBPage   = 400
)

var (
	errNoGroup    = badRequest("TargetGroupNotFound", "One or more target groups not found")
	errNoBalancer = badRequest("LoadBalancerNotFound", "One or more load balancers not found")

	elbActions = map[string]func(*Region, *request, *document) *apiError{
		"DescribeTargetGroups":           (*Region).describeTargetGroups,
		"DescribeTargetHealth":           (*Region).describeTargetHealth,
		"DescribeTags":                   (*Region).describeTags,
		"DescribeLoadBalancers":          (*Region).describeLoadBalancers,
		"DescribeLoadBalancerAttributes": (*Region).describeLoadBalancerAttributes,
		"DescribeListeners":              (*Region).describeListeners,
		"DescribeRules":                  (*Region).describeRules,
		"DescribeTargetGroupAttributes":  (*Region).describeTargetGroupAttributes,
	}
)

func (g *Region) serveELB(r *request) reply {
	action := elbActions[r.Action]
	if action == nil {
		return r.unknownAction()
	}
	var err *apiError
	answer := r.queryReply(elbNamespace, func(d *document) { err = action(g, r, d) })
	if err != nil {
		return r.fail(err)
	}
	return answer
}

// checkARNs refuses too many ARNs, and those of another account or region,
// which ELBv2 calls invalid and not missing.
func (g *Region) checkARNs(arns ...string) *apiError {
	if len(arns) > maxARNs {
		return badRequest("ValidationError", "You cannot describe more than '%d' resources at a time", maxARNs)
	}
	prefix := g.arn(serviceELB, "")
	for _, arn := range arns {
		if !strings.HasPrefix(arn, prefix) {
			return badRequest("ValidationError", "'%s' is not a valid ARN", arn)
		}
	}
	return nil
}

// selectELB returns the resources that arns name, or else a page of all that match.
func selectELB[T resource](g *Region, r *request, t *table[T], arns []string, missing *apiError, match func(T) bool) ([]T, string, *apiError) {
	limit := maxELBPage
	if r.Params.Has("PageSize") {
		if limit, _ = strconv.Atoi(r.Params.Get("PageSize")); limit < 1 || limit > maxELBPage {
			return nil, "", badRequest("ValidationError", "PageSize must be between 1 and %d", maxELBPage)
		}
	}
	if r.Params.Has("Names.member.1") {
		return nil, "", badRequest("ValidationError", "The fake does not look up by name")
	}
	if len(arns) == 0 {
		found, next, ok := page(r, t.all, limit, match)
		if !ok {
			return nil, "", badRequest("ValidationError", "The marker is not valid")
		}
		return found, next, nil
	}
	if err := g.checkARNs(arns...); err != nil {
		return nil, "", err
	}
	for _, arn := range arns {
		if _, ok := t.byID[arn]; !ok {
			return nil, "", missing
		}
	}
	return t.pick(arns), "", nil
}

func (g *Region) describeTargetGroups(r *request, d *document) *apiError {
	lb := g.balancers.byID[r.Params.Get("LoadBalancerArn")]
	if lb == nil && r.Params.Has("LoadBalancerArn") {
		return errNoBalancer
	}
	groups, next, err := selectELB(g, r, &g.groups, r.list("TargetGroupArns.member"), errNoGroup,
		func(tg *TargetGroup) bool { return lb == nil || slices.Contains(tg.balancers, lb) })
	each(d, "TargetGroups", "member", groups, func(tg *TargetGroup) {
		d.text("TargetGroupArn", tg.ARN)
		d.text("TargetGroupName", tg.Name)
		d.text("TargetType", tg.kind)
		d.text("IpAddressType", tg.addressType)
		d.flag("HealthCheckEnabled", !tg.noHealthCheck)
		d.texts("LoadBalancerArns", "member", idsOf(tg.balancers))
		if tg.kind != typeLambda {
			d.text("Protocol", "TCP")
			d.number("Port", tg.Port)
			d.text("HealthCheckProtocol", tg.healthProtocol)
			d.text("HealthCheckPort", tg.checkedPort())
			d.optional("HealthCheckPath", tg.healthPath)
			if tg.healthMatcher != "" {
				d.nest("Matcher", func() { d.text("HttpCode", tg.healthMatcher) })
			}
			d.text("VpcId", tg.VPC.ID)
		}
	})
	d.optional("NextMarker", next)
	return err
}

func (g *Region) describeTargetHealth(r *request, d *document) *apiError {
	tg, err := parentOf(g, r, &g.groups, "TargetGroupArn", errNoGroup)
	if err != nil {
		return err
	}
	var rows []Target
	for i := 1; r.Params.Has("Targets.member." + strconv.Itoa(i) + ".Id"); i++ {
		member := "Targets.member." + strconv.Itoa(i)
		port, _ := strconv.Atoi(r.Params.Get(member + ".Port")) // None means the group's.
		rows = append(rows, tg.complete(Target{ID: r.Params.Get(member + ".Id"), Port: port}))
	}
	if rows == nil {
		for _, registered := range tg.targets {
			rows = append(rows, registered.Target)
		}
	}
	each(d, "TargetHealthDescriptions", "member", rows, func(t Target) {
		state, reason, zone := "unused", "Target.NotRegistered", ""
		if registered := tg.find(t); registered != nil {
			state, reason, zone = tg.health(registered)
		}
		d.nest("Target", func() {
			d.text("Id", t.ID)
			if t.Port != 0 {
				d.number("Port", t.Port)
			}
			d.optional("AvailabilityZone", zone)
		})
		d.nest("TargetHealth", func() {
			d.text("State", state)
			d.optional("Reason", reason)
		})
	})
	return nil
}

func (g *Region) describeTags(r *request, d *document) *apiError {
	arns := r.list("ResourceArns.member")
	if len(arns) == 0 {
		return badRequest("ValidationError", "A resource ARN must be specified")
	}
	if err := g.checkARNs(arns...); err != nil {
		return err
	}
	var resources []*Meta
	for _, arn := range arns {
		switch tg, lb := g.groups.byID[arn], g.balancers.byID[arn]; {
		case tg != nil:
			resources = append(resources, &tg.Meta)
		case lb != nil:
			resources = append(resources, &lb.Meta)
		case strings.Contains(arn, ":loadbalancer/"):
			return errNoBalancer
		default:
			return errNoGroup
		}
	}
	each(d, "TagDescriptions", "member", resources, func(m *Meta) {
		d.text("ResourceArn", m.ARN)
		each(d, "Tags", "member", slices.Sorted(maps.Keys(m.tags)), func(key string) {
			d.text("Key", key)
			d.text("Value", m.tags[key])
		})
	})
	return nil
}

func (g *Region) describeLoadBalancers(r *request, d *document) *apiError {
	balancers, next, err := selectELB(g, r, &g.balancers, r.list("LoadBalancerArns.member"), errNoBalancer, every)
	each(d, "LoadBalancers", "member", balancers, func(lb *LoadBalancer) {
		d.text("LoadBalancerArn", lb.ARN)
		d.text("LoadBalancerName", lb.Name)
		d.text("DNSName", lb.DNSName)
		d.text("Type", lb.Type)
		d.texts("SecurityGroups", "member", idsOf(lb.securityGroups))
		d.text("Scheme", lb.scheme())
		d.optional("EnforceSecurityGroupInboundRulesOnPrivateLinkTraffic", lb.enforcement)
		d.text("IpAddressType", "ipv4")
		d.text("VpcId", lb.VPC.ID)
		d.nest("State", func() { d.text("Code", lb.state) })
		each(d, "AvailabilityZones", "member", lb.subnets, func(s *Subnet) {
			d.text("ZoneName", g.zoneName(s.zone))
			d.text("SubnetId", s.ID)
		})
	})
	d.optional("NextMarker", next)
	return err
}
