package app

import (
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/enidrift/enidrift/internal/judge"
)

// layers lists the packages by last element, from the bottom up. Each imports only from layers below its own. Tests are free of it.
var layers = [][]string{
	{"words", "tfaddr", "retry", "config", "encryption", "fakeaws"},
	{"results"},
	{"inventory", "present", "metrics"},
	{"evidence", "reach", "tfstate", "awsread", "report", "slack"},
	{"topology", "source"},
	{"network", "iampolicy"},
	{"paths", "fix"},
	{"rules"},
	{"judge"},
	{"changes", "explain", "preflight", "alerting", "reconcile"},
	{"collect", "notify"},
	{"collector", "app", "audittest", "bench"},
	{"enidrift"},
}

func layerOf(path string) int {
	return slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, filepath.Base(path)) })
}

// pure lists the packages that do no I/O and read no clock.
var pure = []string{"internal/judge", "internal/rules", "internal/fix", "internal/paths", "internal/network", "internal/reach", "internal/topology", "internal/evidence"}

func TestImportsGoOneWay(t *testing.T) {
	for name, source := range moduleSources(t) {
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ImportsOnly)
		if err != nil {
			t.Fatal(err)
		}
		dir := filepath.ToSlash(filepath.Dir(name))
		if layerOf(dir) < 0 {
			t.Errorf("%s is in no package of the table", name)
		}
		for _, spec := range file.Imports {
			imported := strings.Trim(spec.Path.Value, `"`)
			if strings.HasPrefix(imported, "github.com/enidrift/") && layerOf(imported) >= layerOf(dir) {
				t.Errorf("%s imports %s", name, imported)
			}
			if slices.Contains(pure, dir) && slices.Contains([]string{"os", "net/http", "io", "context"}, imported) {
				t.Errorf("%s imports %s, but judging does no I/O", name, imported)
			}
		}
		if slices.Contains(pure, dir) && strings.Contains(source, "time.Now") {
			t.Errorf("%s reads the clock", name)
		}
	}
}

func TestEachAuditRuleHasItsSourceAndTest(t *testing.T) {
	for _, rule := range judge.Rules() {
		for _, suffix := range []string{".go", "_test.go"} {
			if _, err := os.Stat("../rules/" + strings.ReplaceAll(rule.ID, "-", "_") + suffix); err != nil {
				t.Error(err)
			}
		}
	}
}
