//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/enidrift/enidrift/internal/results"
)

// TestMain puts a fresh enidrift on the PATH, where printed fixes expect it.
func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "enidrift-e2e")
	if err != nil {
		panic(err)
	}
	code := 1
	if out, err := exec.Command("go", "build", "-o", dir, "../../../cmd/enidrift").CombinedOutput(); err != nil {
		fmt.Printf("building enidrift: %v\n%s", err, out)
	} else if os.Setenv("PATH", dir+string(filepath.ListSeparator)+os.Getenv("PATH")) == nil {
		code = m.Run()
	}
	_ = os.RemoveAll(dir)
	os.Exit(code)
}

// aws runs the AWS CLI against moto.
func (s *stack) aws(args ...string) {
	s.t.Helper()
	if r := s.exec("aws", args...); r.code != 0 {
		s.t.Fatalf("aws %s: %s", strings.Join(args, " "), r.stderr)
	}
}

func (s *stack) useBackend(bucket, region, key string) {
	s.t.Helper()
	s.write("backend.tf", fmt.Sprintf(`terraform {
  backend "s3" {
    bucket                  = %q
    region                  = %q
    key                     = %q
    use_lockfile            = true
    use_path_style          = true
    skip_metadata_api_check = true
  }
}
`, bucket, region, key))
}

// attributes returns one attribute of each instance of a resource type, in the state's order.
func (s *stack) attributes(kind, name string) []string {
	s.t.Helper()
	var state struct {
		Resources []struct {
			Mode, Type string
			Instances  []struct{ Attributes map[string]any }
		}
	}
	if err := json.Unmarshal([]byte(s.run("state", "pull")), &state); err != nil {
		s.t.Fatal(err)
	}
	var values []string
	for _, r := range state.Resources {
		for _, instance := range r.Instances {
			if r.Type == kind && r.Mode == "managed" {
				values = append(values, fmt.Sprint(instance.Attributes[name]))
			}
		}
	}
	return values
}

// audit runs the binary, with variables first if any, and requires exactly these findings by rule, and no gap.
func (s *stack) audit(want map[string]int, command ...string) results.Report {
	s.t.Helper()
	r := s.exec("env", append(command, "--once", "--format", "json")...)
	var report results.Report
	if err := json.Unmarshal([]byte(r.stdout), &report); err != nil {
		s.t.Fatalf("exit %d, and no report: %s", r.code, r.stderr)
	}
	got, code := map[string]int{}, 0
	for _, f := range report.Findings {
		got[f.Rule]++
		code = 2
	}
	if !maps.Equal(got, want) || len(report.Gaps) > 0 || r.code != code {
		s.t.Fatalf("exit %d with findings %v and gaps %v, want findings %v\n%s%s", r.code, got, report.Gaps, want, r.stdout, r.stderr)
	}
	return report
}

// paste runs an incident's fix as it was printed.
func (s *stack) paste(incident results.Incident) {
	s.t.Helper()
	for _, step := range incident.Fix {
		if r := s.exec("sh", "-c", step); r.code != 0 {
			s.t.Fatalf("this step exited %d:\n%s\n%s%s", r.code, step, r.stdout, r.stderr)
		}
	}
}

func onlyIncident(t *testing.T, report results.Report) results.Incident {
	t.Helper()
	if len(report.Incidents) != 1 {
		t.Fatalf("%d incidents, want one: %+v", len(report.Incidents), report.Incidents)
	}
	return report.Incidents[0]
}
