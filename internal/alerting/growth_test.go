package alerting

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/results"
)

const findingsPerGroup = 9

// brokenEstate has target groups with nine findings each, every group in a state of its own.
// They front one moved endpoint and so make one incident, or each front their own.
func brokenEstate(groups int, oneCause bool) *judge.Report {
	report := &judge.Report{}
	var addresses []inventory.Sighting
	const account, region = "111111111111", "eu-west-1"
	for g := range groups {
		arn := fmt.Sprintf("arn:aws:elasticloadbalancing:%s:%s:targetgroup/service-%05d/%016x", region, account, g, g)
		at := []results.Location{{State: fmt.Sprintf("s3://acme-terraform-states/services/service-%05d/terraform.tfstate", g)}}
		if g == 0 || !oneCause {
			endpoint := fmt.Sprintf("vpce-%017x", g)
			report.Incidents = append(report.Incidents, results.Incident{ID: inventory.Fingerprint("incident", inventory.Scope{Account: account, Region: region}, endpoint),
				Severity: results.Critical, Title: "Endpoint " + endpoint + " moved to other subnets", Account: account, Region: region, Resource: endpoint})
		}
		in := &report.Incidents[len(report.Incidents)-1]
		path := results.Path{ID: inventory.Fingerprint("path", inventory.Scope{Account: account, Region: region}, arn), Status: results.StatusBroken, Incidents: []string{in.ID},
			Stages: []results.Stage{{Kind: results.StageTarget, Status: results.StatusBroken}}}
		in.Locations, in.Paths, report.Paths = append(in.Locations, at...), append(in.Paths, path), append(report.Paths, path)
		for i := range findingsPerGroup {
			ip := fmt.Sprintf("10.0.%d.100", i)
			report.Findings = append(report.Findings, results.Finding{Rule: "target-dangling", Severity: results.Critical, Incident: in.ID,
				Fingerprint: inventory.Fingerprint("target-dangling", inventory.Scope{Account: account, Region: region}, ip, arn),
				Account:     account, Region: region, Resource: ip, Related: []string{arn, in.Resource}, Locations: at})
			if i < 4 {
				addresses = append(addresses, inventory.Sighting{Account: account, Region: region, Group: arn, Address: ip,
					Endpoint: in.Resource, EndpointAccount: account, EndpointRegion: region, VPC: "vpc-0123456789abcdef0"})
			}
		}
	}
	report.Coverage = markedStates{coverage{addresses: addresses}}
	return report
}

// markedStates gives identities as long as an audit's.
type markedStates struct{ coverage }

func (markedStates) Identity(state string) string { return fmt.Sprintf("%s\x00@%036d", state, 0) }

// outage announces an incident, sees it again, splits or merges it and resolves it. It returns the memory's largest size.
func outage(tb testing.TB, reports [2]*judge.Report) (stored int64) {
	tb.Helper()
	r, path := botRig(tb), filepath.Join(tb.TempDir(), "memory.json")
	r.store = NewFile(path)
	for _, report := range []*judge.Report{reports[0], reports[0], reports[1], reportOf()} {
		if err := r.try(report); err != nil {
			tb.Fatal(err)
		}
		info, err := os.Stat(path)
		if err != nil {
			tb.Fatal(err)
		}
		stored = max(stored, info.Size())
	}
	return stored
}

func bothShapes(groups int, oneCause bool) [2]*judge.Report {
	return [2]*judge.Report{brokenEstate(groups, oneCause), brokenEstate(groups, !oneCause)}
}

func TestMemoryGrowsWithTheFindings(t *testing.T) {
	measure := func(groups int) (stored, allocated float64) {
		reports := bothShapes(groups, true)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		size := outage(t, reports)
		runtime.ReadMemStats(&after)
		return float64(size), float64(after.Mallocs - before.Mallocs)
	}
	smallSize, smallWork := measure(50)
	size, work := measure(500)
	if size > 11*smallSize || work > 11*smallWork || size > 3e6 {
		t.Errorf("500 groups take %.0f bytes, which is %.1f times as many as 50 do, and %.1f times the allocations", size, size/smallSize, work/smallWork)
	}
}

// BenchmarkOutage measures deciding and recording the alerts of 1,800 and 18,000 findings.
func BenchmarkOutage(b *testing.B) {
	for name, oneCause := range map[string]bool{"split": true, "merge": false} {
		for _, findings := range []int{1800, 18000} {
			b.Run(fmt.Sprintf("%s/%d", name, findings), func(b *testing.B) {
				reports := bothShapes(findings/findingsPerGroup, oneCause)
				b.ReportAllocs()
				var stored int64
				for b.Loop() {
					stored = outage(b, reports)
				}
				b.ReportMetric(float64(stored), "stored-B")
			})
		}
	}
}
