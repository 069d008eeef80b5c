package rules

import (
	"cmp"
	"fmt"
	"net/netip"
	"strings"

	"github.com/enidrift/enidrift/internal/fix"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
	"github.com/enidrift/enidrift/internal/words"
)

var targetDangling = Rule{
	ID:       "target-dangling",
	Severity: results.Critical,
	Fires: "A registered address belongs to no ENI, or a target instance is gone. An address outside the group's VPC is looked for through `networks`, " +
		"its one known owner or, if it fails its checks, the one recorded VPC that contains it.",
	Quiet: "Draining targets, undeclared targets of a group that fronts no endpoint, secondary and prefix-delegated addresses, and Lambda and ALB targets. " +
		"An address that cannot be placed is listed as not verified.",
	Fix:    "Register the live addresses, wait until they are healthy, and deregister the dead ones. Then bring the configuration and state into line.",
	Impact: "Requests that are sent to these targets fail.",
	check:  checkTargetDangling,
}

func checkTargetDangling(p *Pass) {
	p.eachGroup(func(g *topology.TargetGroup) {
		for _, t := range g.Targets {
			switch {
			case t.Verdict == topology.Unverified:
				p.listUnverified(g, t)
			case t.Verdict == topology.Dead && t.Registered():
				p.Report(p.danglingTarget(g, t))
			}
		}
	})
}

func (p *Pass) danglingTarget(g *topology.TargetGroup, t *topology.Target) Verdict {
	v := p.aboutTarget(g, t)
	v.Remedy = fix.Replace(g, t)
	v.Title = fmt.Sprintf("Target group %s sends traffic to dead addresses", g.Name)
	v.Message = fmt.Sprintf("Target %s of %s is an address that no ENI has.", t, g.Name)
	v.Expected, v.Actual = "an ENI", "no ENI"
	if t.Was != nil {
		v.Expected = cmp.Or(t.Was.ENI, v.Expected)
	}
	switch {
	case !t.Addr.IsValid():
		v.Title = fmt.Sprintf("Target group %s sends traffic to an instance that is gone", g.Name)
		v.Message = fmt.Sprintf("Target %s of %s is an instance that is gone.", t, g.Name)
		v.Expected, v.Actual = "present", "gone"
	case t.Endpoint().ID != "" && p.Owners.Successor(t.Was).ID != "":
		v.Why = fmt.Sprintf("Endpoint %s was replaced by %s, and its old addresses are still registered in %s.", t.Endpoint().ID, p.Owners.Successor(t.Was).ID, g.Name)
	case t.Endpoint().ID != "":
		v.Why = fmt.Sprintf("Endpoint %s no longer has addresses that are still registered in %s. Its ENIs were replaced, and the targets stayed.", t.Endpoint().ID, g.Name)
	case t.Was != nil:
		v.Why = fmt.Sprintf("Addresses that belonged to %s are still registered in %s, and no ENI has them now.", t.Was, g.Name)
	default:
		v.Why = fmt.Sprintf("Addresses that belong to no ENI are still registered in %s. What had them was deleted or moved.", g.Name)
	}
	if t.Addr.IsValid() && (t.Was == nil && len(g.Fronts) == 0 || t.Endpoint().ID != "") {
		p.AWS.Optionally(func() { v.Advice = p.likelyEndpoints(g, t) })
	}
	return v
}

// maxLikelyEndpoints keeps a VPC that has an endpoint for every service from burying the fix.
const maxLikelyEndpoints = 4

// likelyEndpoints names the endpoints that a dead address may have been meant for, where nothing says which one it was.
// They are a guess, so the fix does not register their addresses.
func (p *Pass) likelyEndpoints(g *topology.TargetGroup, t *topology.Target) string {
	for _, fronted := range g.Fronts {
		if _, presence := p.PrivateLink.Endpoint(fronted.Resource); presence != inventory.Absent || p.ManagedAnywhere(fronted.ID) {
			return ""
		}
	}
	var candidates []string
	for _, endpoint := range p.EndpointsOfVPC(t.VPC) {
		live, _ := p.PrivateLink.Endpoint(endpoint.Resource)
		if live == nil || len(live.ENIs) == 0 {
			continue
		}
		var addrs []netip.Addr
		for _, id := range live.ENIs {
			if eni, _ := p.PrivateLink.ENI(endpoint.Resource, id); eni != nil && eni.Primary.IsValid() {
				addrs = append(addrs, eni.Primary)
			}
		}
		candidates = append(candidates, fmt.Sprintf("%s to %s has %s", live.ID, words.Quote(inventory.ServiceName(live.Service)), words.Series(inventory.SortedAddrs(addrs))))
		if len(candidates) > maxLikelyEndpoints {
			return ""
		}
	}
	if len(candidates) == 0 {
		return ""
	}
	return "If these targets were meant for an endpoint, register its live addresses. In their VPC, " + strings.Join(candidates, ", and ")
}

// listUnverified names a target that lies outside its group's VPC, with the setting that would place it.
func (p *Pass) listUnverified(g *topology.TargetGroup, t *topology.Target) {
	// A healthy target is not dangling, wherever it is.
	if t.Registered() && t.State != "healthy" {
		p.Unchecked(TargetID(g.ARN, t.ID))
	}
	entry := fmt.Sprintf("{cidr: %s, vpc: VPC_ID, account: ACCOUNT_ID, region: REGION}", netip.PrefixFrom(t.Addr, t.Addr.BitLen()))
	if vpcs := p.VPCsContaining(t.Addr); len(vpcs) == 1 {
		entry = fmt.Sprintf("{cidr: %s, vpc: %s, account: %q, region: %s}", netip.PrefixFrom(t.Addr, t.Addr.BitLen()), vpcs[0].ID, vpcs[0].Scope.Account, vpcs[0].Scope.Region)
	}
	u := inventory.Unverified{Resource: t.ID, Scope: g.Scope,
		Message: fmt.Sprintf("Target %s of %s is outside the group's VPC, and nothing says which network it is in.", t.ID, g.Name),
		Advice:  "If it is in a VPC, add " + entry + " under networks in the config. If not, give its range there with on_premises: true."}
	for _, o := range p.aboutTarget(g, t).At {
		u.State, u.Address = o.State, o.Address
		p.AWS.List(u)
	}
}
