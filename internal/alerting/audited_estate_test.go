package alerting

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/enidrift/enidrift/internal/collect"
	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/testing/audittest"
)

// auditedEstate is a fake AWS with states, which the real collector and rules audit. It has an endpoint behind
// a load balancer, and two groups that share an instance: one incident while a state records that, and otherwise two.
type auditedEstate struct {
	*audittest.World
	link   *audittest.Link
	server *fakeaws.Instance
	groups [2]*fakeaws.TargetGroup
	// states holds every state, deleted or not. The audited ones are in the bucket numbered moves.
	states  map[string][]byte
	deleted map[string]bool
	moves   int
	// movesStates chooses between moves and deletions. A state that is deleted in a move cannot be told from one that is not read.
	movesStates bool
}

func newAuditedEstate(t *rapid.T) *auditedEstate {
	w := audittest.NewWorld(t)
	e := &auditedEstate{World: w, link: w.Link(), server: w.C.Instance(), states: map[string][]byte{}, deleted: map[string]bool{}}
	for i := range e.groups {
		e.groups[i] = w.VPC.TargetGroup(fmt.Sprint("web", i), 80).SetType("instance").Register(e.server.ID)
		w.VPC.LoadBalancer(e.groups[i].Name, w.C).Forward(e.groups[i])
	}
	e.movesStates = rapid.Bool().Draw(t, "moves states")
	e.heal()
	return e
}

func (e *auditedEstate) record(name string, resources ...fakeaws.Resource) {
	e.states[name] = fakeaws.NewState(resources...).JSON()
}

func (e *auditedEstate) recordServer() {
	e.record("server", e.server.Record("aws_instance.web"), e.C.Record("aws_subnet.web"))
}

func (e *auditedEstate) retarget(group *fakeaws.TargetGroup, targets ...string) {
	group.DeregisterTargets(group.Targets()...).FinishDraining().Register(targets...)
	e.record(group.Name, audittest.Declare(group, targets...)...)
}

func (e *auditedEstate) fixLink() {
	e.record("network", e.link.Upstream()...)
	e.retarget(e.link.Group, e.link.Endpoint.IPs()...)
}

func (e *auditedEstate) heal() {
	clear(e.deleted)
	e.fixLink()
	e.recordServer()
	for _, group := range e.groups {
		e.retarget(group, e.server.ID)
	}
}

func (e *auditedEstate) actions() map[string]func(*rapid.T) {
	subnets := [][]*fakeaws.Subnet{{e.A2, e.B2}, {e.A, e.B}}
	return map[string]func(*rapid.T){
		"move the endpoint": func(*rapid.T) { e.link.Endpoint.Move(subnets[0]...); slices.Reverse(subnets) },
		"apply the network": func(*rapid.T) { e.record("network", e.link.Upstream()...) },
		"fix the link":      func(*rapid.T) { e.fixLink() },
		"health checks": func(t *rapid.T) {
			for _, target := range e.link.Group.Targets() {
				e.link.Group.SetHealth(rapid.SampledFrom([]string{"healthy", "unhealthy"}).Draw(t, "health"), target.ID)
			}
		},
		"replace the server": func(*rapid.T) { e.server.Terminate(); e.server = e.C.Instance() },
		"apply the server":   func(*rapid.T) { e.recordServer() },
		"fix a group":        func(t *rapid.T) { e.retarget(e.groups[rapid.IntRange(0, 1).Draw(t, "group")], e.server.ID) },
		"move or delete states": func(t *rapid.T) {
			if e.movesStates {
				e.moves++
			} else {
				e.deleted[rapid.SampledFrom([]string{"api", "web0", "web1"}).Draw(t, "state")] = rapid.Bool().Draw(t, "deleted")
			}
		},
	}
}

func (e *auditedEstate) auditBucket(name string, deleted map[string]bool) *judge.Report {
	bucket := e.Cloud.Bucket(name, audittest.HomeRegion)
	for state, body := range e.states {
		if bucket.Put(state+".tfstate", body); deleted[state] {
			bucket.Delete(state + ".tfstate")
		}
	}
	e.Collect.Sources = []collect.Source{{Location: "s3://" + name + "/"}}
	return e.Audit()
}

func (e *auditedEstate) audit(t *rapid.T, _ *Dispatcher, remembered []inventory.Sighting, faulty bool) *judge.Report {
	if faulty {
		defer e.Cloud.ClearFaults()
		e.Deny(rapid.SampledFrom([]string{"DescribeTargetHealth", "DescribeNetworkInterfaces", "DescribeVpcEndpoints", "DescribeInstances"}).Draw(t, "denied"))
	}
	e.Remembered = remembered
	return e.auditBucket(fmt.Sprint("states-", e.moves), e.deleted)
}

func (e *auditedEstate) truth() *judge.Report { return e.auditBucket("all-states", nil) }

func TestLifeCycleOfAuditedIncidents(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) { checkLifeCycle(t, newAuditedEstate(t)) })
}
