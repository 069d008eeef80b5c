package reconcile_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/enidrift/enidrift/collector"
	"github.com/enidrift/enidrift/internal/awsread"
	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/reconcile"
)

// TestMain keeps even a client that lost its configuration away from real credentials and
// hosts, and makes the property tests short and repeatable.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"AWS_EC2_METADATA_DISABLED": "true", "AWS_ENDPOINT_URL": "http://127.0.0.1:1",
		"AWS_ACCESS_KEY_ID": "dummy", "AWS_SECRET_ACCESS_KEY": "dummy"} {
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	// These are defaults: the command line is parsed later.
	for name, value := range map[string]string{"rapid.checks": "8", "rapid.seed": "1", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

const (
	homeAccount  = fakeaws.DefaultAccount
	otherAccount = "222222222222"
	homeRegion   = "us-east-1"
	otherRegion  = "eu-west-1"
	roleName     = "enidrift"
	deposedKey   = "00000001"
)

// tester is what testing.T and rapid.T have in common.
type tester interface {
	Helper()
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
	Cleanup(func())
	Context() context.Context
}

// world is a fake cloud with one VPC, a bucket of states, and the settings of the next audit.
type world struct {
	tester
	cloud  *fakeaws.Cloud
	bucket *fakeaws.Bucket
	home   *fakeaws.Region
	*network

	collect    collector.Options
	options    reconcile.Options
	remembered []reconcile.EndpointAddress
}

// network is a VPC with a subnet in each of three zones, and spare ones in the first two.
type network struct {
	vpc             *fakeaws.VPC
	a, b, c, a2, b2 *fakeaws.Subnet
}

// newNetwork builds in the /16 that starts with prefix, such as "10.0".
func newNetwork(region *fakeaws.Region, prefix string) *network {
	vpc := region.VPC(prefix + ".0.0/16")
	subnet := func(n int, zone string) *fakeaws.Subnet {
		return vpc.Subnet(fmt.Sprintf("%s.%d.0/24", prefix, n), zone)
	}
	return &network{vpc, subnet(1, "a"), subnet(2, "b"), subnet(3, "c"), subnet(11, "a"), subnet(12, "b")}
}

func newWorld(t tester) *world {
	w := &world{tester: t, cloud: fakeaws.New()}
	if err := w.cloud.Start(); err != nil {
		t.Fatalf("starting the fake: %v", err)
	}
	t.Cleanup(w.cloud.Close)
	w.bucket, w.home = w.cloud.Bucket("states", homeRegion), w.cloud.Region(homeAccount, homeRegion)
	w.network = newNetwork(w.home, "10.0")
	w.collect = collector.Options{Sources: []collector.Source{{Location: "s3://states/"}},
		AWS: collector.AWS{Config: awsread.Loopback(w.cloud.URL), RoleName: roleName, Budget: 1}}
	return w
}

type cases map[string]func(*world)

// run gives each case a world of its own.
func (cs cases) run(t *testing.T) {
	t.Parallel()
	for name, test := range cs {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newWorld(t))
		})
	}
}

// other returns a second account, which the audit has a role in.
func (w *world) other() *fakeaws.Region {
	w.cloud.AddRole(otherAccount, roleName, "")
	return w.stranger()
}

// stranger returns the second account without giving the audit a role in it.
func (w *world) stranger() *fakeaws.Region { return w.cloud.Region(otherAccount, homeRegion) }

func stateKey(name string) string { return name + ".tfstate" }
func stateURL(name string) string { return "s3://states/" + stateKey(name) }

func (w *world) store(name string, resources ...fakeaws.Resource) {
	w.bucket.Put(stateKey(name), fakeaws.NewState(resources...).JSON())
}

// damage stores a state that cannot be read.
func (w *world) damage(name string) {
	w.bucket.Put(stateKey(name), []byte(`{"version": 4, "resources": [{"mo`))
}

func (w *world) lock(name string) { w.bucket.Lock(stateKey(name), fakeaws.OperationApply, time.Now()) }

func (w *world) deny(action string) {
	w.cloud.Inject(fakeaws.Fault{Kind: fakeaws.Denied, Action: action})
}

// audit runs the whole pipeline, and checks what must hold of any report.
func (w *world) audit() *reconcile.Report {
	w.Helper()
	c, err := collector.New(w.collect)
	if err != nil {
		w.Fatalf("collector.New: %v", err)
	}
	snapshot, err := c.Collect(w.Context(), w.remembered...)
	if err != nil {
		w.Fatalf("Collect: %v", err)
	}
	report := reconcile.Audit(snapshot, w.options)
	w.wellFormed(report)
	return report
}

var stepHead = regexp.MustCompile(`^# \S.*\.\n# Account \d{12}, region [a-z0-9-]+, state \S`)

func (w *world) wellFormed(r *reconcile.Report) {
	w.Helper()
	held := 0
	for _, in := range r.Incidents {
		held += len(r.FindingsOf(in.ID))
		if slices.Contains([]string{in.Title, in.Cause, in.Impact, in.Account, in.Region, in.Resource}, "") || len(in.Fix) == 0 {
			w.Errorf("an incident lacks part of its story: %+v", in)
		}
		for _, step := range in.Fix {
			if !stepHead.MatchString(step) {
				w.Errorf("a step does not name its account, region and state:\n%s", step)
			}
		}
	}
	if held != len(r.Findings) {
		w.Errorf("the incidents hold %d of %d findings", held, len(r.Findings))
	}
	for _, f := range r.Findings {
		if slices.Contains([]string{f.Account, f.Region, f.State, f.Address, f.Message, f.Expected, f.Actual}, "") {
			w.Errorf("a finding lacks a field: %+v", f)
		}
	}
	if text := fmt.Sprint(r.Incidents, r.Findings, r.Gaps); strings.Contains(text, "%!") {
		w.Errorf("a message is badly formatted: %s", text)
	}
}

// outcome lists findings and gaps, one to a line.
type outcome []string

func finding(severity reconcile.Severity) func(rule string, resources ...string) outcome {
	return func(rule string, resources ...string) (lines outcome) {
		for _, resource := range resources {
			lines = append(lines, fmt.Sprintf("%s %s %s", rule, severity, resource))
		}
		return lines
	}
}

var critical, warning, info = finding(reconcile.Critical), finding(reconcile.Warning), finding(reconcile.Info)

func gap(reason string) outcome { return outcome{"gap " + reason} }

// expect audits, and fails unless the report has exactly these findings and gaps.
func (w *world) expect(want ...outcome) *reconcile.Report {
	w.Helper()
	report := w.audit()
	var got outcome
	for _, f := range report.Findings {
		got = append(got, finding(f.Severity)(f.Rule, f.Resource)...)
	}
	for _, g := range report.Gaps {
		got = append(got, gap(g.Reason)...)
	}
	if diff := cmp.Diff(sorted(slices.Concat(want...)), sorted(got)); diff != "" {
		w.Fatalf("findings and gaps (-want +got):\n%s\ngaps: %+v", diff, report.Gaps)
	}
	return report
}

// quiet fails unless the audit checks something and has nothing to report.
func (w *world) quiet() *reconcile.Report {
	w.Helper()
	report := w.expect()
	if report.Summary.Resources == 0 {
		w.Errorf("the audit is quiet because it checked nothing")
	}
	return report
}

func (w *world) equal(what string, got, want any) {
	w.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		w.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// incident returns a report's only incident.
func (w *world) incident(r *reconcile.Report) reconcile.Incident {
	w.Helper()
	if len(r.Incidents) != 1 {
		w.Fatalf("got %d incidents, want one: %+v", len(r.Incidents), r.Incidents)
	}
	return r.Incidents[0]
}

// first returns a report's first finding of a rule.
func (w *world) first(r *reconcile.Report, rule string) reconcile.Finding {
	w.Helper()
	i := slices.IndexFunc(r.Findings, func(f reconcile.Finding) bool { return f.Rule == rule })
	if i < 0 {
		w.Fatalf("no %s among %+v", rule, r.Findings)
	}
	return r.Findings[i]
}

func sorted(values []string) []string { return slices.Sorted(slices.Values(values)) }
