package app

import (
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/enidrift/enidrift/reconcile"
)

// mayImport holds each package's imports from this module, by last element. Tests are free of it.
var mayImport = map[string][]string{
	"cmd/enidrift":        {"app"},
	"config":              {},
	"collector":           {"changes", "config", "source", "encryption", "inventory", "tfstate", "awsread", "reconcile", "rules"},
	"internal/encryption": {},
	"internal/changes":    {"inventory", "awsread", "reconcile"},
	"internal/source":     {"inventory", "awsread"},
	"internal/iampolicy":  {"config", "inventory", "awsread", "source"},
	"internal/explain":    {"inventory", "topology", "rules", "reconcile", "present"},
	"internal/present":    {"reconcile"},
	"internal/alerting":   {"config", "reconcile", "notify", "memory", "inventory"},
	"reconcile":           {"inventory", "topology", "fix", "rules"},
	"internal/rules":      {"inventory", "topology", "fix"},
	"internal/fix":        {"inventory", "topology"},
	"internal/topology":   {"inventory"},
	"notify":              {"reconcile", "present"},
	"internal/inventory":  {},
	"internal/tfstate":    {"inventory"},
	"internal/awsread":    {"inventory"},
	"internal/preflight":  {"tfstate", "inventory", "topology", "reconcile"},
	"internal/memory":     {"reconcile"},
	"internal/report":     {"reconcile", "present"},
	"internal/metrics":    {"reconcile"},
	"internal/audittest":  {"collector", "reconcile", "awsread", "fakeaws", "inventory"},
	"internal/fakeaws":    {},
	"internal/bench":      {"fakeaws", "reconcile", "tfstate"},
	"internal/app": {"config", "collector", "reconcile", "notify", "inventory", "tfstate", "awsread", "preflight",
		"memory", "report", "metrics", "fakeaws", "alerting", "iampolicy", "source", "rules", "topology", "explain", "present"},
}

// pure lists the packages that do no I/O and read no clock.
var pure = []string{"reconcile", "internal/rules", "internal/fix", "internal/topology"}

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
	for _, rule := range reconcile.Rules() {
		for _, suffix := range []string{".go", "_test.go"} {
			if _, err := os.Stat("../rules/" + strings.ReplaceAll(rule.ID, "-", "_") + suffix); err != nil {
				t.Error(err)
			}
		}
	}
}
