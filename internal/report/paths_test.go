package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/enidrift/enidrift/internal/results"
)

// samplePath leads from a DNS name to an endpoint's service. The first dead of its targets have no ENI.
func samplePath(n, targets, dead int) results.Path {
	name := fmt.Sprintf("api%d", n)
	p := results.Path{ID: name, Kind: results.PathTargetGroup, Status: results.StatusOK, InUse: true, Incidents: []string{},
		Name:    fmt.Sprintf("%s.corp.internal > internal:443 > %[1]s > vpce-%017x execute-api", name, n),
		Account: fmt.Sprintf("1111111111%02d", n%20), Region: "eu-central-1"}
	add := func(kind results.StageKind, id string, status results.Status, detail, after string, where []results.Location) {
		p.Stages = append(p.Stages, results.Stage{Kind: kind, ID: id, Name: id, Status: status, Detail: detail, After: after, Locations: append([]results.Location{}, where...)})
	}
	edge := "s3://states/" + name + ".tfstate"
	add(results.StageDNSName, name+".corp.internal", results.StatusOK, "", "", at(edge, "aws_route53_record.api"))
	add(results.StageLoadBalancer, "internal", results.StatusOK, "", "", nil)
	add(results.StageListener, "TLS:443", results.StatusOK, "", "", nil)
	add(results.StageTargetGroup, name, results.StatusOK, "", "", at(edge, "aws_lb_target_group.api"))
	target := func(i int) string { return fmt.Sprintf("10.%d.%d.4:443", n%250, i) }
	for i := range targets {
		if i < dead {
			add(results.StageTarget, target(i), results.StatusBroken, "dead address", "", nil)
		} else {
			add(results.StageTarget, target(i), results.StatusOK, "healthy", "", nil)
		}
	}
	for i := dead; i < targets; i++ {
		add(results.StageENI, fmt.Sprintf("eni-%015x%02x", n, i), results.StatusOK, "", target(i), nil)
	}
	add(results.StageEndpoint, fmt.Sprintf("vpce-%017x", n), results.StatusOK, "available", "", at("s3://states/network.tfstate", "aws_vpc_endpoint."+name))
	add(results.StageEndpointService, "execute-api", results.StatusOK, "", "", nil)
	if dead > 0 {
		p.Status, p.Impact = results.StatusDegraded, fmt.Sprintf("%d of %d targets of `%s` can carry traffic.", targets-dead, targets, name)
	}
	if dead == targets {
		p.Status = results.StatusBroken
	}
	return p
}

// withPaths returns the sample audit with n paths, of which the last is broken and the one before it degraded.
func withPaths(n int) *results.Report {
	r := auditSample()
	for i := range n - 2 {
		r.Paths = append(r.Paths, samplePath(i, 2, 0))
	}
	degraded := samplePath(n-2, 3, 2)
	degraded.Incidents = []string{r.Incidents[0].ID}
	r.Paths, r.Incidents[0].Paths, r.Summary.Paths = append(r.Paths, degraded, samplePath(n-1, 2, 2)), []results.Path{degraded}, n
	return r
}

func renderPaths(t testing.TB, r *results.Report, format string) string {
	t.Helper()
	var out strings.Builder
	if err := WritePaths(&out, r, Options{Format: format}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

var pathFormats = []string{"text", "markdown", "json", "html"}

func TestGoldenPaths(t *testing.T) {
	golden(t, "paths.txt", renderPaths(t, withPaths(4), "text"))
	golden(t, "paths.md", renderPaths(t, withPaths(4), "markdown"))
}

func TestAThousandPathsAreAllListedWithTheBrokenFirst(t *testing.T) {
	r := withPaths(1000)
	for _, format := range pathFormats {
		got := renderPaths(t, r, format)
		for i := range r.Paths {
			if name := fmt.Sprintf("api%d.corp.internal", i); !strings.Contains(got, name) {
				t.Fatalf("%s lacks %s", format, name)
			}
		}
		previous := -1
		for _, text := range []string{"api999.corp", "api998.corp", "api0.corp", "The state is truncated.", "Name its VPC under", "route53:ListResourceRecordSets"} {
			position := strings.Index(got, text)
			if position <= previous {
				t.Errorf("%s has %q out of order, or not at all", format, text)
			}
			previous = position
		}
	}
}

func TestNoPathsIsAnEmptyListAndNoAllClear(t *testing.T) {
	r := compose(results.Report{})
	if got := renderPaths(t, r, "json"); !strings.Contains(got, `"paths": []`) {
		t.Error(got)
	}
	for _, format := range []string{"text", "markdown", "html"} {
		if got := renderPaths(t, r, format); !strings.Contains(got, "No paths") || strings.Contains(got, `<h1 class="ok"`) {
			t.Error(got)
		}
	}
}

func TestADiagramKeepsBrokenStagesAndCountsTheRest(t *testing.T) {
	p := samplePath(1, 9, 1)
	// The dead target comes last, where a plain cut would lose it.
	p.Stages[4], p.Stages[12] = p.Stages[12], p.Stages[4]
	var got []string
	for _, c := range diagram(p)[4:6] {
		for _, cell := range c.Cells {
			if cell.Stage != nil {
				got = append(got, cell.ID[len(cell.ID)-7:])
			} else {
				got = append(got, fmt.Sprint(cell.More))
			}
		}
		got = append(got, fmt.Sprintf("%d solid, %d dashed", strings.Count(c.Solid, "M"), strings.Count(c.Dashed, "M")))
	}
	want := []string{"0.4:443", "8.4:443", "1.4:443", "2.4:443", "3.4:443", "4", "4 solid, 1 dashed",
		"0", "0000108", "0000101", "0000102", "0000103", "4", "4 solid, 0 dashed"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestAnEndpointAndAnotherOwnerShareAColumn(t *testing.T) {
	columns := diagram(results.Path{Stages: []results.Stage{{Kind: results.StageENI, ID: "a"}, {Kind: results.StageENI, ID: "b"},
		{Kind: results.StageEndpoint, ID: "vpce", After: "b"}, {Kind: results.StageOwner, ID: "database", After: "a"}}})
	if len(columns) != 2 || columns[1].Label != "owner" || columns[1].Cells[0].ID != "database" {
		t.Errorf("%+v", columns)
	}
}

func TestListsSayWhereAPathEnds(t *testing.T) {
	for _, status := range []results.Status{results.StatusOK, results.StatusDegraded} {
		for _, format := range []string{"text", "markdown"} {
			var out strings.Builder
			r := &results.Report{Paths: []results.Path{{Name: "out", Status: status, EndsAt: "a firewall appliance"}}}
			if err := WritePaths(&out, r, Options{Format: format}); err != nil || !strings.Contains(out.String(), "a firewall appliance") {
				t.Errorf("%s, %s: %v\n%s", status, format, err, &out)
			}
		}
	}
}
