package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/enidrift/enidrift/internal/present"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/words"
)

// maxFaults is the most stages that text and Markdown list for one path.
const maxFaults = 12

// pathList is the JSON form of the list of paths.
type pathList struct {
	SchemaVersion int                    `json:"schema_version"`
	Summary       results.Summary        `json:"summary"`
	Paths         []results.Path         `json:"paths"`
	Gaps          []results.Gap          `json:"gaps"`
	NotVerified   []results.Unverified   `json:"not_verified"`
	SkippedChecks []results.SkippedCheck `json:"skipped_checks"`
	Notices       []results.Notice       `json:"notices"`
}

// WritePaths writes every path of an audit, healthy or not, and then what was not checked.
func WritePaths(w io.Writer, r *results.Report, o Options) error {
	switch o.Format {
	case "", "text":
		return writeString(w, pathsText(r, o))
	case "markdown":
		return writeString(w, pathsMarkdown(r))
	case "html":
		return writeHTML(w, newPathsWebPage(r, o))
	case "json":
		return writeJSON(w, pathList{r.SchemaVersion, r.Summary, present.Paths(r), r.Gaps, r.NotVerified, r.SkippedChecks, r.Notices})
	}
	return fmt.Errorf("paths cannot be written as %q: use text, json, markdown or html", o.Format)
}

// sectionsAfterPaths leaves out the paths that are down, which the list has just shown.
func sectionsAfterPaths(r *results.Report) []present.Section {
	return slices.DeleteFunc(present.Sections(r), func(s present.Section) bool { return s.Kind == present.PathsDown })
}

// runs splits items wherever two neighbours have different keys.
func runs[T any, K comparable](items []T, key func(T) K) [][]T {
	var all [][]T
	for i, item := range items {
		if i == 0 || key(item) != key(items[i-1]) {
			all = append(all, nil)
		}
		all[len(all)-1] = append(all[len(all)-1], item)
	}
	return all
}

func statusOf(p results.Path) results.Status { return p.Status }

// accountRows returns the summary by account under its headings, each ID written by show.
func accountRows(paths []results.Path, show func(string) string) [][]string {
	rows := [][]string{{"Account"}}
	for _, status := range present.Statuses {
		rows[0] = append(rows[0], statusTitle(status))
	}
	for _, account := range present.Accounts(paths) {
		row := []string{show(account.ID)}
		for _, n := range account.Counts {
			row = append(row, strconv.Itoa(n))
		}
		rows = append(rows, row)
	}
	return rows
}

func statusTitle(status results.Status) string {
	if status == results.StatusOK {
		return "OK"
	}
	return capitalised(string(status))
}

func stateNames(p results.Path) []string {
	var names []string
	for _, state := range present.RecordedIn(p) {
		names = append(names, state.Name)
	}
	return names
}

// incidentTitles returns the title of each incident, by ID.
func incidentTitles(r *results.Report) map[string]string {
	titles := map[string]string{}
	for _, in := range r.Incidents {
		titles[in.ID] = in.Title
	}
	return titles
}

var statusStyles = map[results.Status]style{results.StatusBroken: red, results.StatusDegraded: yellow, results.StatusUnknown: yellow, results.StatusOK: green}

func pathsText(r *results.Report, o Options) string {
	t := &terminal{Options: o}
	paths, titles := present.Paths(r), incidentTitles(r)
	headline := present.PathsHeadline(r)
	tone := yellow
	if headline.AllClear || len(paths) > 0 && paths[0].Status == results.StatusBroken {
		tone = statusStyles[paths[0].Status]
	}
	t.line(bold+";"+tone, headline.String())
	if rows := accountRows(paths, Printable); len(rows) > 2 {
		t.blank()
		t.table("  ", rows)
	}

	for _, same := range runs(paths, statusOf) {
		status := same[0].Status
		t.rule(fmt.Sprintf("%s (%d)", strings.ToUpper(string(status)), len(same)), statusStyles[status])
		if status == results.StatusOK {
			t.healthyPaths(same)
			continue
		}
		for i, p := range same {
			if i > 0 {
				t.blank()
			}
			t.faultyPath(p, titles)
		}
	}
	t.sections(sectionsAfterPaths(r))
	t.blank()
	t.line(plain, present.Coverage(r, false))
	return t.String()
}

// healthyPaths gives each path one line, so that grep finds it whole.
func (t *terminal) healthyPaths(paths []results.Path) {
	for i, together := range runs(paths, func(p results.Path) [2]string { return [2]string{p.Account, p.Region} }) {
		if i > 0 {
			t.blank()
		}
		t.line(bold, capitalised(fields(present.Place("", together[0].Account, together[0].Region), Printable)))
		rows := [][]string{{"Status", "Path", "Recorded in"}}
		if slices.ContainsFunc(together, func(p results.Path) bool { return p.EndsAt != "" }) {
			rows[0] = append(rows[0], "Checked as far as")
		}
		for _, p := range together {
			rows = append(rows, []string{present.PathStatus(p), p.Name, few(stateNames(p), Printable), p.EndsAt})
		}
		t.table("  ", rows)
	}
}

func (t *terminal) faultyPath(p results.Path, titles map[string]string) {
	t.line(bold, present.PathStatus(p)+": "+p.Name)
	t.hang("  Where        ", bold, fields(present.Place("", p.Account, p.Region), Printable))
	t.hang("  Impact       ", bold, p.Impact)
	t.hang("  Ends at      ", bold, p.EndsAt)
	for _, id := range p.Incidents {
		t.hang("  Incident     ", bold, words.Join(" ", titles[id], "("+id+")"))
	}
	t.hang("  Recorded in  ", bold, few(stateNames(p), Printable))
	faults, rest := capped(present.Faults(p), maxFaults, "stage")
	if len(faults) == 0 {
		return
	}
	rows := [][]string{{"Stage", "Name", "Status", "Detail"}}
	for _, stage := range faults {
		rows = append(rows, []string{present.StageLabel(stage.Kind), present.StageName(stage), string(stage.Status), cmp.Or(stage.Detail, "-")})
	}
	t.table("    ", rows)
	t.note("    ", rest)
}

func pathsMarkdown(r *results.Report) string {
	var p page
	paths := present.Paths(r)
	p.block("## enidrift paths")
	p.block("**" + prose(present.PathsHeadline(r).String()) + "**")
	if rows := accountRows(paths, code); len(rows) > 2 {
		p.table(rows)
	}
	for _, same := range runs(paths, statusOf) {
		p.block(fmt.Sprintf("### %s (%d)", prose(statusTitle(same[0].Status)), len(same)))
		p.paths(same)
	}
	p.sections(sectionsAfterPaths(r))
	return p.String() + present.Coverage(r, false) + "\n"
}

func (p *page) paths(paths []results.Path) {
	rows := [][]string{{"Path", "Status", "Account", "Region", "Recorded in"}}
	for _, path := range paths {
		status := []string{prose(present.PathStatus(path)), prose(present.EndsAt(path)), prose(path.Impact)}
		faults, rest := capped(present.Faults(path), maxFaults, "stage")
		for _, stage := range faults {
			status = append(status, prose(present.StageLabel(stage.Kind))+" "+code(present.StageName(stage))+": "+prose(cmp.Or(stage.Detail, string(stage.Status))))
		}
		rows = append(rows, []string{code(path.Name), words.Join("<br>", append(status, rest)...), code(path.Account), code(path.Region), few(stateNames(path), code)})
	}
	p.table(rows)
}
