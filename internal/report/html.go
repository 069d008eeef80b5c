package report

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/enidrift/enidrift/internal/present"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/words"
)

var (
	//go:embed page/page.html
	pageHTML string
	//go:embed page/page.css
	pageCSS string
	//go:embed page/page.js
	pageJS string
)

// maxOpenPaths is how many paths that are not ok the list of paths shows unfolded.
const maxOpenPaths = 5

// webPage is what page.html shows.
type webPage struct {
	Options
	present.Headline
	Title, Coverage string
	// Tone is "ok", "unknown", or the worst severity or status on the page.
	Tone string
	// PathsFirst puts the list of paths before the incidents.
	PathsFirst bool
	// Unexplained counts the paths that are down without an incident.
	Unexplained int
	// WorstOutage is empty if the first incident's title says the same.
	WorstOutage string

	Tiles     []tile
	Incidents []present.Incident
	Applies   sharedApplies
	Sections  []present.Section
	Paths     []listedPath
	Accounts  []present.Account
}

// tile is a count in the summary, and links to what it counts.
type tile struct {
	Count             int
	Label, Tone, Link string
	// Filter is the choice in the filter of paths that shows what it counts, if it counts paths.
	Filter string
}

// unexplained is the choice of the paths that are down without an incident.
const unexplained = "unexplained"

type listedPath struct {
	results.Path
	Open bool
	// Unexplained is set if it is in use and broken, and has no incident.
	Unexplained bool
	// Causes holds the incidents on the path.
	Causes []results.Incident
}

func newWebPage(r *results.Report, o Options) *webPage {
	p := &webPage{Options: o, Title: reportTitle(o.Plan), Coverage: present.Coverage(r, o.Plan), Incidents: present.Incidents(r),
		Applies: newSharedApplies(r.Applies), Sections: present.Sections(r), Accounts: present.Accounts(r.Paths)}
	if o.Served != nil {
		p.Time = o.Served.AuditedAt
	}
	p.setHeadline(present.ReportHeadline(r, o.Plan))
	if worst := present.WorstOutage(r); len(p.Incidents) == 0 || worst != p.Incidents[0].Title {
		p.WorstOutage = worst
	}
	if len(p.Incidents) > 0 {
		p.Tone = string(present.Gravest(r.Incidents))
	}

	byID := map[string]results.Incident{}
	for _, in := range r.Incidents {
		byID[in.ID] = in
	}
	for _, path := range present.Paths(r) {
		listed := listedPath{Path: path, Unexplained: path.Status == results.StatusBroken && path.InUse && len(path.Incidents) == 0}
		if listed.Unexplained {
			p.Unexplained++
		}
		for _, id := range path.Incidents {
			listed.Causes = append(listed.Causes, byID[id])
		}
		p.Paths = append(p.Paths, listed)
	}

	for _, severity := range []results.Severity{results.Critical, results.Warning, results.Info} {
		if same := slices.DeleteFunc(slices.Clone(p.Incidents), func(in present.Incident) bool { return in.Severity != severity }); len(same) > 0 {
			p.addTile(len(same), string(severity)+" incident", "", string(severity), "incident-"+same[0].ID)
		}
	}
	for i, n := range present.CountPaths(r.Paths) {
		status := string(present.Statuses[i])
		p.addPathTile(n, " "+status, status, status)
	}
	p.addPathTile(p.Unexplained, " down without an incident", string(results.StatusBroken), unexplained)
	p.addTile(len(r.Gaps), "gap", "", "unknown", sectionID(present.Gaps))
	p.addTile(len(r.NotVerified), "resource", " not verified", "unknown", sectionID(present.NotVerified))
	p.addTile(len(r.SkippedChecks), "check", " not run", "unknown", sectionID(present.SkippedChecks))
	return p
}

func newPathsWebPage(r *results.Report, o Options) *webPage {
	p := newWebPage(r, o)
	p.Title, p.PathsFirst, p.Sections = "enidrift paths", true, sectionsAfterPaths(r)
	p.setHeadline(present.PathsHeadline(r))
	if len(p.Paths) > 0 && p.Paths[0].Status != results.StatusOK {
		p.Tone = string(p.Paths[0].Status)
	}
	for i := range min(len(p.Paths), maxOpenPaths) {
		p.Paths[i].Open = p.Paths[i].Status != results.StatusOK
	}
	return p
}

func (p *webPage) setHeadline(headline present.Headline) {
	p.Headline, p.Tone = headline, "unknown"
	if headline.AllClear {
		p.Tone = "ok"
	}
}

func (p *webPage) addTile(n int, noun, rest, tone, link string) {
	if n > 0 {
		_, label, _ := strings.Cut(words.Count(n, noun), " ")
		p.Tiles = append(p.Tiles, tile{Count: n, Label: label + rest, Tone: tone, Link: link})
	}
}

func (p *webPage) addPathTile(n int, rest, tone, filter string) {
	if n > 0 {
		p.addTile(n, "path", rest, tone, "paths")
		p.Tiles[len(p.Tiles)-1].Filter = filter
	}
}

// UnlistedIDs returns the IDs of the open incidents that the page has no room for.
func (p *webPage) UnlistedIDs() string {
	shown, _ := capped(p.Incidents, maxHeadlines, "incident")
	var ids []string
	for _, in := range p.Incidents[len(shown):] {
		ids = append(ids, in.ID)
	}
	return strings.Join(ids, " ")
}

// idsIn returns the IDs that an incident shows, by which its paths can be found.
func idsIn(in present.Incident) string {
	ids := []string{in.ID, in.Resource}
	for _, f := range in.Findings {
		ids = append(append(ids, f.Resource), f.Related...)
	}
	for _, hop := range in.Path {
		ids = append(ids, hop.Recorded.ENI, hop.Recorded.Subnet, hop.Live.ENI, hop.Live.Subnet)
	}
	slices.Sort(ids)
	return strings.Join(slices.Compact(ids), " ")
}

// statesOf names the first few states that record a path.
func statesOf(p results.Path) string {
	var names []string
	for _, state := range present.RecordedIn(p) {
		names = append(names, state.Name)
	}
	return words.Few(names)
}

func sectionID(kind present.SectionKind) string { return fmt.Sprintf("section-%d", kind) }

// shortList is a list that may have been shortened, with the sentence that says so.
type shortList[T any] struct {
	Shown []T
	Rest  string
}

func short[T any](shown []T, rest string) shortList[T] { return shortList[T]{shown, rest} }

// shortener returns a function for the template that shortens lists of one kind.
func shortener[T any](limit int, noun string) func([]T) shortList[T] {
	return func(items []T) shortList[T] { return short(capped(items, limit, noun)) }
}

// marks holds a sign for each status and severity, so that colour is never the only one.
var marks = map[string]string{"ok": "✓", "degraded": "!", "broken": "✕", "unknown": "?", "critical": "✕", "warning": "!", "info": "i"}

var pageTemplate = sync.OnceValue(func() *template.Template {
	// A checkout on Windows may have changed the line ends, which a browser changes back before it hashes.
	css, js := strings.ReplaceAll(pageCSS, "\r", ""), strings.ReplaceAll(pageJS, "\r", "")
	policy := fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; img-src data:; base-uri 'none'; form-action 'none'", sourceHash(css), sourceHash(js))
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"css":    func() template.CSS { return template.CSS(css) },
		"js":     func() template.JS { return template.JS(js) },
		"policy": func() string { return policy },

		"mark":        func(tone any) string { return marks[fmt.Sprint(tone)] },
		"spans":       codeSpans,
		"endsAt":      present.EndsAt,
		"capitalised": func(s any) string { return capitalised(fmt.Sprint(s)) },
		"age":         age,
		"count":       words.Count,
		"sectionID":   sectionID,
		"statuses":    func() []results.Status { return present.Statuses },
		"statusTitle": statusTitle,
		"pathStatus":  present.PathStatus,
		"stageName":   present.StageName,
		"place":       present.Place,
		"states":      present.States,
		"recordedIn":  present.RecordedIn,
		"idsIn":       idsIn,
		"statesOf":    statesOf,
		"unexplained": func() string { return unexplained },
		"diagram":     diagram,
		"fixHeading":  fixHeading,
		"few":         func(names []string) string { return few(names, Printable) },
		"changed": func(in present.Incident) []string {
			sentence, lookup := in.Changed()
			return []string{sentence, lookup}
		},
		"appliesHeading": func() string { return appliesHeading },
		"appliesAdvice":  func() string { return appliesAdvice },

		"someIncidents": shortener[present.Incident](maxHeadlines, "incident"),
		"somePaths":     shortener[results.Path](maxPaths, "path"),
		"someBriefs":    shortener[present.Brief](maxBriefs, "finding"),
		"someStates":    shortener[present.State](maxStates, "state"),
		"someAddresses": shortener[string](maxAddresses, "address"),
		"someRemarks": func(s present.Section) shortList[present.Remark] {
			return short(capped(s.Remarks, maxRemarks[s.Kind], s.Noun))
		},
		"someTargets": func(in present.Incident) shortList[results.Hop] {
			hops, more := in.Targets(maxTargets)
			return short(hops, leftOut(more, "target"))
		},
	}).Parse(strings.ReplaceAll(pageHTML, "\r", "")))
})

func sourceHash(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// writeHTML leaves markup to the template's escaping, and then makes invisible characters visible wherever they are.
func writeHTML(w io.Writer, p *webPage) error {
	var out strings.Builder
	if err := pageTemplate().Execute(&out, p); err != nil {
		return err
	}
	return writeString(w, printableLines(out.String()))
}

// codeSpans splits a sentence into pairs: text, and then what followed it between backticks.
func codeSpans(sentence string) [][]string {
	return slices.Collect(slices.Chunk(append(splitAtBackticks(sentence), ""), 2))
}

// age says how old an audit is, in the largest unit that still gives a useful number.
func age(seconds int) string {
	switch d := time.Duration(seconds) * time.Second; {
	case d < 2*time.Minute:
		return words.Count(seconds, "second")
	case d < 2*time.Hour:
		return words.Count(int(d.Minutes()), "minute")
	case d < 48*time.Hour:
		return words.Count(int(d.Hours()), "hour")
	default:
		return words.Count(int(d.Hours()/24), "day")
	}
}
