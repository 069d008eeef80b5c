package alerting

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/enidrift/enidrift/internal/collect"
	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/testing/audittest"
)

// copiedEstate has one holder of an address or a name whose owner no state records. Once the owner is
// replaced, only memory shows that the holder is stale.
type copiedEstate struct {
	*audittest.World
	holder   holderKind
	zone     *fakeaws.HostedZone
	firewall *fakeaws.SecurityGroup
	group    *fakeaws.TargetGroup
	// steady has an address that never changes, and owner and balancer are what the holder should lead to.
	steady, owner *fakeaws.ENI
	balancer      *fakeaws.LoadBalancer
	// stale is set while the holder leads to a former owner, and ownerRemembered once the memory has had the present one.
	stale, ownerRemembered bool
	// held is the holder's state, which is stored under a key that changes with moves.
	held  []fakeaws.Resource
	moves int
	// witnessed is what a memory would hold that saw the holder when it was last fixed, and lost nothing.
	witnessed []inventory.Sighting
}

// holderKind points a holder at the present owner, and returns its records.
type holderKind func(*copiedEstate) []fakeaws.Resource

var holderKinds = map[string]holderKind{
	"target": func(e *copiedEstate) []fakeaws.Resource {
		e.group.DeregisterTargets(e.group.Targets()...).FinishDraining().Register(e.owner.IP)
		// The group itself is in another state.
		return audittest.Declare(e.group, e.owner.IP)[1:]
	},
	"DNS record": func(e *copiedEstate) []fakeaws.Resource {
		return []fakeaws.Resource{e.zone.RecordSet("db", "A", e.owner.IP).Record("aws_route53_record.db")}
	},
	"alias": func(e *copiedEstate) []fakeaws.Resource {
		return []fakeaws.Resource{e.A.Record("aws_subnet.own"), e.zone.Alias("web", e.balancer.DNSName).Record("aws_route53_record.web")}
	},
	"firewall rule": func(e *copiedEstate) []fakeaws.Resource {
		rules := audittest.AllowOut(e.owner.IP, e.steady.IP)
		return []fakeaws.Resource{e.firewall.SetEgress(rules...).RecordRule("aws_vpc_security_group_egress_rule.db", rules[0])}
	},
	"any other resource": func(e *copiedEstate) []fakeaws.Resource {
		return []fakeaws.Resource{e.A.Record("aws_subnet.own"), audittest.Holding("aws_ssm_document.db", "host", e.owner.IP)}
	},
}

func newCopiedEstate(t audittest.Tester, holder holderKind) *copiedEstate {
	w := audittest.NewWorld(t)
	e := &copiedEstate{World: w, holder: holder, zone: w.Home.HostedZone("corp.internal", w.VPC), firewall: w.VPC.SecurityGroup("app"),
		group: w.Web(), steady: w.B.ENI(), owner: w.A.ENI(), balancer: w.VPC.LoadBalancer("ingress", w.C)}
	rule := audittest.AllowOut(e.steady.IP)[0]
	w.Store("base", append(audittest.Declare(e.group), w.Anchor(), w.VPC.Record("aws_vpc.main"), e.zone.Record("aws_route53_zone.corp"),
		e.firewall.SetEgress(rule).Record("aws_security_group.app"), e.firewall.RecordRule("aws_vpc_security_group_egress_rule.steady", rule))...)
	e.heal()
	return e
}

func (e *copiedEstate) stateName() string { return fmt.Sprint("holder-", e.moves) }

func (e *copiedEstate) heal() {
	e.held, e.stale = e.holder(e), false
	e.Store(e.stateName(), e.held...)
	e.Store("owner", e.owner.Record("aws_network_interface.db"))
	e.witnessed = e.auditWith(e.witnessed).Coverage.Addresses()
}

// replaceOwner gives the owner's address to a stranger, and leaves no trace of the owner in any state.
func (e *copiedEstate) replaceOwner() {
	if e.stale {
		return
	}
	address := e.owner.IP
	e.owner.Delete()
	e.A.ENI(address).SetDescription("RDSNetworkInterface")
	e.balancer.Delete()
	e.owner, e.balancer, e.stale = e.A.ENI(), e.VPC.LoadBalancer("ingress", e.C), true
	e.ownerRemembered = false
	e.Store("owner", e.owner.Record("aws_network_interface.db"))
}

func (e *copiedEstate) moveState() {
	e.Bucket.Delete(audittest.StateKey(e.stateName()))
	e.moves++
	e.Store(e.stateName(), e.held...)
}

func (e *copiedEstate) actions() map[string]func(*rapid.T) {
	return map[string]func(*rapid.T){
		"replace the owner": func(*rapid.T) {
			// No audit can know of an owner that came and went unseen.
			if e.ownerRemembered {
				e.replaceOwner()
			}
		},
		"fix the holder": func(*rapid.T) { e.heal() },
		"move the state": func(*rapid.T) { e.moveState() },
		"change nothing": func(*rapid.T) {},
	}
}

func denying(action string) func(*copiedEstate) { return func(e *copiedEstate) { e.Deny(action) } }

// blindSpots each keep one audit from checking something.
var blindSpots = map[string]func(*copiedEstate){
	"the account is out of reach": func(e *copiedEstate) {
		e.Cloud.Inject(fakeaws.Fault{Kind: fakeaws.ServerError, Action: "GetCallerIdentity"})
	},
	"checks are off": func(e *copiedEstate) {
		e.Collect.Checks = collect.Checks{inventory.CheckDNS: inventory.Off, inventory.CheckFirewall: inventory.Off}
	},
	"ENIs are denied":           denying("DescribeNetworkInterfaces"),
	"load balancers are denied": denying("DescribeLoadBalancers"),
	"records are denied":        denying("ListResourceRecordSets"),
	"the state is unreadable":   func(e *copiedEstate) { e.Damage(e.stateName()) },
	"the state is locked":       func(e *copiedEstate) { e.Lock(e.stateName()) },
	"the state is left out":     func(e *copiedEstate) { e.Collect.Exclude = []string{audittest.StateKey(e.stateName())} },
}

func (e *copiedEstate) clearBlindSpots() {
	e.Cloud.ClearFaults()
	e.Collect.Checks, e.Collect.Exclude = nil, nil
	e.Bucket.Unlock(audittest.StateKey(e.stateName()))
	e.Store(e.stateName(), e.held...)
}

func (e *copiedEstate) auditWith(remembered []inventory.Sighting) *judge.Report {
	e.Remembered = remembered
	return e.Audit()
}

func (e *copiedEstate) audit(t *rapid.T, _ *Dispatcher, remembered []inventory.Sighting, faulty bool) *judge.Report {
	e.ownerRemembered = e.ownerRemembered || slices.ContainsFunc(remembered, func(a inventory.Sighting) bool {
		return a.Address == e.owner.IP || a.Address == e.balancer.DNSName
	})
	if faulty {
		defer e.clearBlindSpots()
		blindSpots[rapid.SampledFrom(slices.Sorted(maps.Keys(blindSpots))).Draw(t, "blind spot")](e)
	}
	return e.auditWith(remembered)
}

func (e *copiedEstate) truth() *judge.Report { return e.auditWith(e.witnessed) }

func TestLifeCycleOfCopiedAddresses(t *testing.T) {
	t.Parallel()
	for name, holder := range holderKinds {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) { checkLifeCycle(t, newCopiedEstate(t, holder)) }))
	}
}
