package app

import (
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/enidrift/enidrift/reconcile"
)

// mayImport holds each package's imports from this module, by last element. Tests are free of it.
var mayImport = map[string][]string{
	"cmd/enidrift":       {"app"},
	"config":             {},
	"collector":          {"inventory", "tfstate", "awsread", "reconcile"},
	"reconcile":          {"inventory"},
	"notify":             {"reconcile"},
	"internal/inventory": {},
	"internal/tfstate":   {"inventory"},
	"internal/awsread":   {"inventory"},
	"internal/preflight": {"tfstate", "inventory", "reconcile"},
	"internal/memory":    {"reconcile"},
	"internal/report":    {"reconcile"},
	"internal/metrics":   {"reconcile"},
	"internal/fakeaws":   {},
	"internal/bench":     {"fakeaws", "reconcile"},
	"internal/app": {"config", "collector", "reconcile", "notify", "inventory", "tfstate", "awsread", "preflight",
		"memory", "report", "metrics", "fakeaws"},
}

func TestImportsGoOneWay(t *testing.T) {
	for name, source := range moduleSources(t) {
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ImportsOnly)
		if err != nil {
			t.Fatal(err)
		}
		dir := filepath.ToSlash(filepath.Dir(name))
		allowed, known := mayImport[dir]
		if !known {
			t.Errorf("%s is in no package of the table", name)
		}
		for _, spec := range file.Imports {
			imported := strings.Trim(spec.Path.Value, `"`)
			if strings.HasPrefix(imported, "github.com/enidrift/") && !slices.Contains(allowed, filepath.Base(imported)) {
				t.Errorf("%s imports %s", name, imported)
			}
			if dir == "reconcile" && slices.Contains([]string{"os", "net/http", "io", "context"}, imported) {
				t.Errorf("%s imports %s, but judging does no I/O", name, imported)
			}
		}
		if dir == "reconcile" && strings.Contains(source, "time.Now") {
			t.Errorf("%s reads the clock", name)
		}
	}
}

func TestEachAuditRuleHasItsSourceAndTest(t *testing.T) {
	for _, rule := range reconcile.Rules() {
		for _, suffix := range []string{".go", "_test.go"} {
			if _, err := os.Stat("../../reconcile/" + strings.ReplaceAll(rule.ID, "-", "_") + suffix); err != nil {
				t.Error(err)
			}
		}
	}
}

// A reason that is not listed could not be accepted in the config.
func TestEveryGapReasonIsListed(t *testing.T) {
	literal := regexp.MustCompile(`(?:Gap\{[^}]*Reason: |\b[Rr]eason[A-Z]\w* += )"([a-z-]+)"`)
	var found []string
	for name, source := range moduleSources(t) {
		for _, match := range literal.FindAllStringSubmatch(source, -1) {
			// A format's note of what it left out is no gap of the report.
			if !strings.HasPrefix(name, "internal/report/") {
				found = append(found, match[1])
			}
		}
	}
	slices.Sort(found)
	if found = slices.Compact(found); !slices.Equal(found, gapReasons) {
		t.Errorf("the source has %v\nand the list has %v", found, gapReasons)
	}
}
