package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/enidrift/enidrift/reconcile"
)

// samplePath leads from a DNS name to an endpoint's service. The first dead of its targets have no ENI.
func samplePath(n, targets, dead int) reconcile.Path {
	name := fmt.Sprintf("api%d", n)
	p := reconcile.Path{ID: name, Kind: reconcile.PathTargetGroup, Status: reconcile.StatusOK, InUse: true, Incidents: []string{},
		Name:    fmt.Sprintf("%s.corp.internal > internal:443 > %[1]s > vpce-%017x execute-api", name, n),
		Account: fmt.Sprintf("1111111111%02d", n%20), Region: "eu-central-1"}
	add := func(kind reconcile.StageKind, id string, status reconcile.Status, detail, after string, where []reconcile.Location) {
		p.Stages = append(p.Stages, reconcile.Stage{Kind: kind, ID: id, Name: id, Status: status, Detail: detail, After: after, Locations: append([]reconcile.Location{}, where...)})
	}
	edge := "s3://states/" + name + ".tfstate"
	add(reconcile.StageDNSName, name+".corp.internal", reconcile.StatusOK, "", "", at(edge, "aws_route53_record.api"))
	add(reconcile.StageLoadBalancer, "internal", reconcile.StatusOK, "", "", nil)
	add(reconcile.StageListener, "TLS:443", reconcile.StatusOK, "", "", nil)
	add(reconcile.StageTargetGroup, name, reconcile.StatusOK, "", "", at(edge, "aws_lb_target_group.api"))
	target := func(i int) string { return fmt.Sprintf("10.%d.%d.4:443", n%250, i) }
	for i := range targets {
		if i < dead {
			add(reconcile.StageTarget, target(i), reconcile.StatusBroken, "dead address", "", nil)
		} else {
			add(reconcile.StageTarget, target(i), reconcile.StatusOK, "healthy", "", nil)
		}
	}
	for i := dead; i < targets; i++ {
		add(reconcile.StageENI, fmt.Sprintf("eni-%015x%02x", n, i), reconcile.StatusOK, "", target(i), nil)
	}
	add(reconcile.StageEndpoint, fmt.Sprintf("vpce-%017x", n), reconcile.StatusOK, "available", "", at("s3://states/network.tfstate", "aws_vpc_endpoint."+name))
	add(reconcile.StageEndpointService, "execute-api", reconcile.StatusOK, "", "", nil)
	if dead > 0 {
		p.Status, p.Impact = reconcile.StatusDegraded, fmt.Sprintf("%d of %d targets of `%s` can carry traffic.", targets-dead, targets, name)
	}
	if dead == targets {
		p.Status = reconcile.StatusBroken
	}
	return p
}

// withPaths returns the sample audit with n paths, of which the last is broken and the one before it degraded.
func withPaths(n int) *reconcile.Report {
	r := auditSample()
	for i := range n - 2 {
		r.Paths = append(r.Paths, samplePath(i, 2, 0))
	}
	degraded := samplePath(n-2, 3, 2)
	degraded.Incidents = []string{r.Incidents[0].ID}
	r.Paths, r.Incidents[0].Paths, r.Summary.Paths = append(r.Paths, degraded, samplePath(n-1, 2, 2)), []reconcile.Path{degraded}, n
	return r
}

func renderPaths(t testing.TB, r *reconcile.Report, format string) string {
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
	r := compose(reconcile.Report{})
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
	columns := diagram(reconcile.Path{Stages: []reconcile.Stage{{Kind: reconcile.StageENI, ID: "a"}, {Kind: reconcile.StageENI, ID: "b"},
		{Kind: reconcile.StageEndpoint, ID: "vpce", After: "b"}, {Kind: reconcile.StageOwner, ID: "database", After: "a"}}})
	if len(columns) != 2 || columns[1].Label != "owner" || columns[1].Cells[0].ID != "database" {
		t.Errorf("%+v", columns)
	}
}
