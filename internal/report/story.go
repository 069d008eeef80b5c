package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/reconcile"
)

// Caps on what text and Markdown show.
const (
	maxStories   = 50
	maxHeadlines = 100
	maxGaps      = 50
	maxNotices   = 20

	maxHops      = 24
	maxBriefs    = 15
	maxResources = 6
	maxStates    = 10
	maxAddresses = 10
	maxSteps     = 24
)

// story is an incident with its findings: what text and Markdown both tell.
type story struct {
	reconcile.Incident
	findings []reconcile.Finding
}

// stories returns the incidents, most severe first.
func stories(r *reconcile.Report) []story {
	byIncident := map[string][]reconcile.Finding{}
	for _, f := range r.Findings {
		byIncident[f.Incident] = append(byIncident[f.Incident], f)
	}
	all := make([]story, len(r.Incidents))
	for i, in := range r.Incidents {
		all[i] = story{in, byIncident[in.ID]}
	}
	slices.SortStableFunc(all, func(a, b story) int { return cmp.Compare(b.Severity.Rank(), a.Severity.Rank()) })
	return all
}

// brief is a finding, or all the findings of one rule that the path already shows.
type brief struct {
	severity reconcile.Severity
	rule     string
	// message and resources are never both set.
	message          string
	resources        []string
	expected, actual string
}

// briefs lists the findings without repeating the path, the cause or the impact.
func (s story) briefs() ([]brief, string) {
	onPath := s.pathNames()
	var all []brief
	gathered := map[string]int{}
	for _, f := range s.findings {
		b := brief{severity: f.Severity, rule: f.Rule}
		named := networkID.FindAllString(f.Message, -1)
		if onPath[f.Resource] || len(named) > 0 && !slices.ContainsFunc(named, func(id string) bool { return !onPath[id] }) {
			key := string(f.Severity) + f.Rule
			if _, found := gathered[key]; !found {
				gathered[key], all = len(all), append(all, b)
			}
			if own := &all[gathered[key]]; !slices.Contains(own.resources, f.Resource) {
				own.resources = append(own.resources, f.Resource)
			}
			continue
		}
		// A plan's message is its cause followed by its impact.
		rest, isCause := strings.CutPrefix(f.Message, s.Cause)
		if !isCause || !strings.Contains(s.Impact, strings.TrimSpace(rest)) {
			b.message = f.Message
		} else if f.Resource != "" {
			b.resources = []string{f.Resource}
		}
		if len(s.Path) == 0 {
			b.expected, b.actual = f.Expected, f.Actual
		}
		all = append(all, b)
	}
	return capped(all, maxBriefs, "finding")
}

var networkID = regexp.MustCompile(`\b(eni|subnet)-[0-9a-f]{8,}\b`)

// pathNames returns the addresses and IDs that the path shows.
func (s story) pathNames() map[string]bool {
	names := map[string]bool{}
	for _, hop := range s.Path {
		address := hop.Target[:max(strings.LastIndexByte(hop.Target, ':'), 0)]
		for _, name := range []string{hop.Target, strings.Trim(address, "[]"), hop.Recorded.ENI, hop.Recorded.Subnet, hop.Live.ENI, hop.Live.Subnet} {
			names[name] = name != ""
		}
	}
	return names
}

// about lists a brief's resources, each written by show.
func (b brief) about(show func(string) string) string {
	var names []string
	for _, name := range b.resources[:min(len(b.resources), maxResources)] {
		names = append(names, show(name))
	}
	if more := len(b.resources) - len(names); more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), more)
	}
	return strings.Join(names, ", ")
}

// hops returns the path in its order. If it is too long, sound hops are the first to go.
func (s story) hops(limit int) ([]reconcile.Hop, string) {
	if len(s.Path) <= limit {
		return s.Path, ""
	}
	roomForSound := limit
	for _, hop := range s.Path {
		if hop.Broken {
			roomForSound--
		}
	}
	var shown []reconcile.Hop
	for _, hop := range s.Path {
		if !hop.Broken {
			roomForSound--
		}
		if len(shown) < limit && (hop.Broken || roomForSound >= 0) {
			shown = append(shown, hop)
		}
	}
	return shown, leftOut(len(s.Path)-limit, "target")
}

// side is a hop's ENI as one source has it.
type side struct {
	source string
	reconcile.Interface
}

// sides returns a row for what is recorded and one for what is live, or one row if they agree or only one is known.
func sides(hop reconcile.Hop) []side {
	recorded, live := side{"recorded", hop.Recorded}, side{"live", hop.Live}
	var none reconcile.Interface
	switch {
	case hop.Recorded == none && hop.Live == none:
		return []side{{}}
	case hop.Recorded == none:
		return []side{live}
	case hop.Live == none:
		return []side{recorded}
	case hop.Recorded.ENI == hop.Live.ENI && cmp.Or(hop.Recorded.Subnet, hop.Live.Subnet) == hop.Live.Subnet &&
		cmp.Or(hop.Recorded.Zone, hop.Live.Zone) == hop.Live.Zone:
		return []side{{"both", hop.Live}}
	}
	return []side{recorded, live}
}

// stateAddresses holds the Terraform addresses in one state, and a note if some are left out.
type stateAddresses struct {
	state     string
	addresses []string
	rest      string
}

func (s story) states() ([]stateAddresses, string) {
	var all []stateAddresses
	position := map[string]int{}
	for _, at := range s.Locations {
		if _, found := position[at.State]; !found {
			position[at.State], all = len(all), append(all, stateAddresses{state: at.State})
		}
		if own := &all[position[at.State]]; at.Address != "" {
			own.addresses = append(own.addresses, at.Address)
		}
	}
	for i := range all {
		all[i].addresses, all[i].rest = capped(all[i].addresses, maxAddresses, "address")
	}
	return capped(all, maxStates, "state")
}

// steps returns the fix, numbered inside its comments. A shell command is never
// altered: one that cannot be shown as it is ends the list, since later steps rely on it.
func (s story) steps(plan bool) ([]string, string) {
	fix, rest := capped(s.Fix, maxSteps, "step")
	var shown []string
	for i, step := range fix {
		commands := step
		for strings.HasPrefix(commands, "#") {
			_, commands, _ = strings.Cut(commands, "\n")
		}
		if !plan && printableLines(commands) != commands {
			return shown, fmt.Sprintf("Step %d holds invisible characters, so it and any after it are left out. The JSON report has everything.", i+1)
		}
		if comment, found := strings.CutPrefix(step, "# "); found && len(s.Fix) > 1 {
			step = fmt.Sprintf("# %d. %s", i+1, comment)
		}
		shown = append(shown, printableLines(strings.TrimRight(step, "\n")))
	}
	return shown, rest
}

// gapPlace says where a gap is, leaving out what its message already names.
func gapPlace(g reconcile.Gap, show func(string) string) string {
	var parts []string
	for _, part := range [][2]string{{"state", g.State}, {"account", g.Account}, {"region", g.Region}, {"call", g.Call}} {
		if !strings.Contains(g.Message, part[1]) {
			parts = append(parts, part[0]+" "+show(part[1]))
		}
	}
	return strings.Join(parts, ", ")
}

// noticesAsGaps lets notices be laid out as gaps are.
func noticesAsGaps(notices []reconcile.Notice) []reconcile.Gap {
	gaps := make([]reconcile.Gap, len(notices))
	for i, n := range notices {
		gaps[i] = reconcile.Gap{Reason: n.Reason, Message: n.Message, State: n.State}
	}
	return gaps
}

func stateName(state string) string {
	if state == "-" {
		return "standard input"
	}
	return cmp.Or(state, "unnamed")
}

func fixHeading(plan bool) string {
	if plan {
		return "Fix: merge into your configuration"
	}
	return "Fix: read each step, then paste it into a shell"
}
