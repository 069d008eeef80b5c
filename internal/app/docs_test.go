package app

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/enidrift/enidrift/config"
	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/preflight"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/rules"
)

var update = flag.Bool("update", false, "rewrite the generated parts of the docs")

const root = "../../"

// checkGenerated compares the part of a page between a pair of markers with want.
func checkGenerated(t *testing.T, page, part, want string) {
	t.Helper()
	begin, end := "<!-- generated: "+part+" -->\n", "<!-- end: "+part+" -->"
	before, rest, _ := strings.Cut(readFile(t, root+page), begin)
	got, after, found := strings.Cut(rest, end)
	switch {
	case !found:
		t.Errorf("%s has no part %q", page, part)
	case *update:
		writeFile(t, root+page, before+begin+want+end+after)
	case got != want:
		t.Errorf("%s is out of date in %q; run `make generate`. It should hold:\n%s", page, part, want)
	}
}

func TestDocsListEachFlag(t *testing.T) {
	var b strings.Builder
	b.WriteString("| Flag | Default | Meaning |\n|---|---|---|\n")
	bind(new(config.Default()), &extras{}).VisitAll(func(f *pflag.Flag) {
		value, usage := pflag.UnquoteUsage(f)
		fallback := ""
		if f.DefValue != "" && f.DefValue != "[]" && f.DefValue != "false" && f.DefValue != "0s" {
			fallback = "`" + f.DefValue + "`"
		}
		fmt.Fprintf(&b, "| `%s` | %s | %s |\n", strings.TrimSpace("--"+f.Name+" "+strings.ToUpper(value)), fallback, strings.ReplaceAll(usage, "*", `\*`))
	})
	checkGenerated(t, "docs/configuration.md", "flags", b.String())
}

func TestDocsListEachRule(t *testing.T) {
	for part, list := range map[string][]results.Rule{"audit rules": judge.Rules(), "plan rules": preflight.Rules()} {
		var b strings.Builder
		for _, r := range list {
			fmt.Fprintf(&b, "\n### %s\n\n- **Fires** (%s): %s\n- **Quiet for:** %s\n", r.ID, r.Severity, r.Fires, r.Quiet)
			if r.Fix != rules.UsualFix {
				fmt.Fprintf(&b, "- **Fix:** %s\n", r.Fix)
			}
		}
		checkGenerated(t, "docs/rules.md", part, b.String()+"\n")
	}
}

func TestDocsShowTheDemosRealOutput(t *testing.T) {
	text := newWorld(t).run("demo").stdout
	// The first incident, with its findings and all but the first step of its fix left out.
	start, findings, fix, second := strings.Index(text, "== CRITICAL 1"), strings.Index(text, "  Findings"), strings.Index(text, "# 1."), strings.Index(text, "\n# 2.")
	if start < 0 || findings < start || fix < findings || second < fix {
		t.Fatalf("the demo's output has another shape:\n%s", text)
	}
	checkGenerated(t, "docs/report.md", "demo", "```text\n"+text[start:findings]+"  […]\n\n"+text[fix:second]+"```\n")
}

func TestDocsShowWhatReachPrints(t *testing.T) {
	s := newSite(t)
	s.revoke()
	answer, _, _ := strings.Cut(s.reach(s.client.ID, "https://"+siteName).stdout, "  DNS name")
	checkGenerated(t, "docs/views.md", "reach", "```text\n"+answer+"  […]\n```\n")
}

func TestDocsNameEachKeyAndGapReason(t *testing.T) {
	page := readFile(t, root+"docs/configuration.md") + readFile(t, root+"docs/alerts.md")
	var walk func(reflect.Type)
	walk = func(kind reflect.Type) {
		if kind.Kind() == reflect.Slice {
			kind = kind.Elem()
		}
		if kind.Kind() != reflect.Struct {
			return
		}
		for field := range kind.Fields() {
			key, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
			if !regexp.MustCompile("\\b" + key + "[:`]").MatchString(page) {
				t.Errorf("the docs do not name the key %s", key)
			}
			walk(field.Type)
		}
	}
	walk(reflect.TypeFor[config.Config]())

	page = readFile(t, root+"docs/report.md")
	for _, reason := range results.GapReasons {
		if !strings.Contains(page, "`"+string(reason)+"`") {
			t.Errorf("docs/report.md does not name the gap reason %s", reason)
		}
	}
}

func TestDocsExamplesAreValidConfigurations(t *testing.T) {
	w := newWorld(t)
	for _, page := range []string{"docs/configuration.md", "docs/alerts.md"} {
		examples := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(readFile(t, root+page), -1)
		if len(examples) == 0 {
			t.Errorf("%s has no example", page)
		}
		for _, example := range examples {
			if o := w.run("iam-policy", w.config(example[1])); o.exit != exitClean {
				t.Errorf("%s:\n%s%s", page, example[1], o.stderr)
			}
		}
	}
}

// anchors returns the fragments that GitHub makes of a page's headings.
func anchors(page string) []string {
	var all []string
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(page, -1) {
		words := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), "")
		all = append(all, "#"+strings.ReplaceAll(words, " ", "-"))
	}
	return all
}

func TestDocsLinkToWhatExists(t *testing.T) {
	pages, _ := filepath.Glob(root + "docs/*.md")
	readme := readFile(t, root+"README.md")
	for _, page := range pages {
		if !strings.Contains(readme, "(docs/"+filepath.Base(page)+")") {
			t.Errorf("the README does not link to %s", page)
		}
	}
	for _, page := range append(pages, root+"README.md") {
		for _, link := range regexp.MustCompile(`\]\(([^)#:]*)(#[^)]*)?\)`).FindAllStringSubmatch(readFile(t, page), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if link[2] != "" && !slices.Contains(anchors(readFile(t, target)), link[2]) {
				t.Errorf("%s: %s has no heading %s", page, target, link[2])
			}
		}
	}
}
