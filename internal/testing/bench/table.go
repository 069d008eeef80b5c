package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
)

// tableHead starts the table of figures in docs/performance.md.
const tableHead = "| Scenario | Measure | Figure | Target |\n|---|---|---|---|\n"

// table prints one scenario's figures, and keeps them as rows of Markdown.
type table struct {
	scenario string
	rows     []string
}

func (t *table) begin(scenario string) {
	*t = table{scenario: scenario}
	fmt.Printf("\n%s\n", scenario)
}

// detail prints something that the published table leaves out.
func detail(measure, format string, args ...any) {
	fmt.Printf("  %-48s %s\n", measure, fmt.Sprintf(format, args...))
}

// note gives a figure that has no target.
func (t *table) note(measure, format string, args ...any) {
	detail(measure, format, args...)
	t.add(measure, fmt.Sprintf(format, args...), "")
}

// check gives a figure beside its target.
func (t *table) check(measure, figure, target string, met bool) {
	if !met {
		target += " (MISSED)"
	}
	detail(measure, "%-16s target: %s", figure, target)
	t.add(measure, figure, target)
}

func (t *table) add(measure, figure, target string) {
	t.rows = append(t.rows, fmt.Sprintf("| `%s` | %s | %s | %s |\n", t.scenario, measure, figure, target))
}

// update replaces the scenario's rows in a page's table.
func (t *table) update(page string) error {
	text, err := os.ReadFile(page)
	if err != nil {
		return err
	}
	before, after, found := strings.Cut(string(text), tableHead)
	if !found {
		return fmt.Errorf("%s has no table that starts with:\n%s", page, tableHead)
	}
	scenarioOf := func(row string) string { return strings.Trim(strings.Split(row, "|")[1], " `") }
	rows := slices.Clone(t.rows)
	for row := range strings.Lines(after) {
		if !strings.HasPrefix(row, "|") {
			break
		}
		if after = after[len(row):]; scenarioOf(row) != t.scenario {
			rows = append(rows, row)
		}
	}
	order := scenarioNames()
	slices.SortStableFunc(rows, func(a, b string) int { return slices.Index(order, scenarioOf(a)) - slices.Index(order, scenarioOf(b)) })
	return os.WriteFile(page, []byte(before+tableHead+strings.Join(rows, "")+after), 0o600)
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.1f s", d.Seconds()) }
func mebibytes(n float64) string     { return fmt.Sprintf("%.0f MiB", n) }

// count writes a number with commas between its thousands.
func count(n int) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", count(n/1000), n%1000)
}
