// Package audittest runs whole audits against the fake, for the tests of rules, paths, fixes and incidents.
package audittest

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

	"github.com/enidrift/enidrift/internal/awsread"
	"github.com/enidrift/enidrift/internal/collect"
	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/results"
)

// Main keeps even a client that lost its configuration away from real credentials and
// hosts, and makes the property tests short and repeatable.
func Main(m *testing.M) {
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
	HomeAccount  = fakeaws.DefaultAccount
	OtherAccount = "222222222222"
	HomeRegion   = "us-east-1"
	OtherRegion  = "eu-west-1"
	roleName     = "enidrift"
	DeposedKey   = "00000001"
)

// Tester is what testing.T and rapid.T have in common.
type Tester interface {
	Helper()
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
	Cleanup(func())
	Context() context.Context
}

// World is a fake cloud with one VPC, a bucket of states, and the settings of the next audit.
type World struct {
	Tester
	Cloud  *fakeaws.Cloud
	Bucket *fakeaws.Bucket
	Home   *fakeaws.Region
	*Network

	Collect    collect.Options
	Options    judge.Options
	Remembered []inventory.Sighting
}

// Network is a VPC with a subnet in each of three zones, and spare ones in the first two.
type Network struct {
	VPC             *fakeaws.VPC
	A, B, C, A2, B2 *fakeaws.Subnet
}

// NewNetwork builds in the /16 that starts with prefix, such as "10.0".
func NewNetwork(region *fakeaws.Region, prefix string) *Network {
	vpc := region.VPC(prefix + ".0.0/16")
	subnet := func(n int, zone string) *fakeaws.Subnet {
		return vpc.Subnet(fmt.Sprintf("%s.%d.0/24", prefix, n), zone)
	}
	return &Network{vpc, subnet(1, "a"), subnet(2, "b"), subnet(3, "c"), subnet(11, "a"), subnet(12, "b")}
}

func NewWorld(t Tester) *World {
	w := &World{Tester: t, Cloud: fakeaws.New()}
	if err := w.Cloud.Start(); err != nil {
		t.Fatalf("starting the fake: %v", err)
	}
	t.Cleanup(w.Cloud.Close)
	w.Bucket, w.Home = w.Cloud.Bucket("states", HomeRegion), w.Cloud.Region(HomeAccount, HomeRegion)
	w.Network = NewNetwork(w.Home, "10.0")
	w.Collect = collect.Options{Sources: []collect.Source{{Location: "s3://states/"}},
		AWS: collect.AWS{Config: awsread.Loopback(w.Cloud.URL), RoleName: roleName, Budget: 1}}
	return w
}

type Cases map[string]func(*World)

// Run gives each case a world of its own.
func (cs Cases) Run(t *testing.T) {
	t.Parallel()
	for name, test := range cs {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(NewWorld(t))
		})
	}
}

// Other returns a second account, which the audit has a role in.
func (w *World) Other() *fakeaws.Region {
	w.Cloud.AddRole(OtherAccount, roleName, "")
	return w.Stranger()
}

// Stranger returns the second account without giving the audit a role in it.
func (w *World) Stranger() *fakeaws.Region { return w.Cloud.Region(OtherAccount, HomeRegion) }

func StateKey(name string) string { return name + ".tfstate" }
func StateURL(name string) string { return "s3://states/" + StateKey(name) }

func (w *World) Store(name string, resources ...fakeaws.Resource) {
	w.Bucket.Put(StateKey(name), fakeaws.NewState(resources...).JSON())
}

// Damage stores a state that cannot be read.
func (w *World) Damage(name string) {
	w.Bucket.Put(StateKey(name), []byte(`{"version": 4, "resources": [{"mo`))
}

func (w *World) Lock(name string) { w.Bucket.Lock(StateKey(name), fakeaws.OperationApply, time.Now()) }

func (w *World) Deny(action string) {
	w.Cloud.Inject(fakeaws.Fault{Kind: fakeaws.Denied, Action: action})
}

// Audit runs the whole pipeline, and checks what must hold of any report.
func (w *World) Audit() *judge.Report {
	w.Helper()
	c, err := collect.New(w.Collect)
	if err != nil {
		w.Fatalf("collect.New: %v", err)
	}
	snapshot, err := c.Collect(w.Context(), w.Remembered...)
	if err != nil {
		w.Fatalf("Collect: %v", err)
	}
	report := judge.Audit(snapshot, w.Options)
	w.wellFormed(report)
	w.agrees(report)
	return report
}

var stepHead = regexp.MustCompile(`^# \S.*\.\n# Account \d{12}, region [a-z0-9-]+, state \S`)

func (w *World) wellFormed(r *judge.Report) {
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

// Outcome lists findings and gaps, one to a line.
type Outcome []string

func finding(severity results.Severity) func(rule string, resources ...string) Outcome {
	return func(rule string, resources ...string) (lines Outcome) {
		for _, resource := range resources {
			lines = append(lines, fmt.Sprintf("%s %s %s", rule, severity, resource))
		}
		return lines
	}
}

// These give the Outcome of a rule that fires with this severity for each of the resources.
var (
	Critical = finding(results.Critical)
	Warning  = finding(results.Warning)
	Info     = finding(results.Info)
)

func Gap(reason string) Outcome { return Outcome{"gap " + reason} }

// Expect audits, and fails unless the report has exactly these findings and gaps.
func (w *World) Expect(want ...Outcome) *judge.Report {
	w.Helper()
	report := w.Audit()
	var got Outcome
	for _, f := range report.Findings {
		got = append(got, finding(f.Severity)(f.Rule, f.Resource)...)
	}
	for _, g := range report.Gaps {
		got = append(got, Gap(string(g.Reason))...)
	}
	if diff := cmp.Diff(Sorted(slices.Concat(want...)), Sorted(got)); diff != "" {
		w.Fatalf("findings and gaps (-want +got):\n%s\ngaps: %+v", diff, report.Gaps)
	}
	return report
}

// Quiet fails unless the audit checks something and has nothing to report.
func (w *World) Quiet() *judge.Report {
	w.Helper()
	report := w.Expect()
	if report.Summary.Resources == 0 {
		w.Errorf("the audit is quiet because it checked nothing")
	}
	return report
}

func (w *World) Equal(what string, got, want any) {
	w.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		w.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// Incident returns a report's only incident.
func (w *World) Incident(r *judge.Report) results.Incident {
	w.Helper()
	if len(r.Incidents) != 1 {
		w.Fatalf("got %d incidents, want one: %+v", len(r.Incidents), r.Incidents)
	}
	return r.Incidents[0]
}

// First returns a report's first finding of a rule.
func (w *World) First(r *judge.Report, rule string) results.Finding {
	w.Helper()
	i := slices.IndexFunc(r.Findings, func(f results.Finding) bool { return f.Rule == rule })
	if i < 0 {
		w.Fatalf("no %s among %+v", rule, r.Findings)
	}
	return r.Findings[i]
}

func Sorted(values []string) []string { return slices.Sorted(slices.Values(values)) }

// NoneEnded fails if a finding is missing from a later report that claims to have checked it.
func (w *World) NoneEnded(when string, before, after *judge.Report) {
	w.Helper()
	for _, f := range before.Findings {
		if !slices.Contains(fingerprints(after), f.Fingerprint) && after.Coverage.Checked(f) {
			w.Errorf("%s: %s of %s looks resolved", when, f.Rule, f.Resource)
		}
	}
}

func fingerprints(r *judge.Report) (all []string) {
	for _, f := range r.Findings {
		all = append(all, f.Fingerprint)
	}
	return Sorted(all)
}

func (w *World) Fix() []string {
	w.Helper()
	return w.Incident(w.Audit()).Fix
}

func (w *World) Ignore(rules ...results.Ignore) { w.Options.Ignores = rules }
