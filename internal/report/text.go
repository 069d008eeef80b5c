package report

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"
	"unicode/utf8"

	"github.com/enidrift/enidrift/reconcile"
)

// width is the column at which prose wraps. Tables, addresses and fixes never wrap.
const width = 110

// style is the parameter of an ANSI escape sequence.
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

var severityStyles = map[reconcile.Severity]style{reconcile.Critical: red, reconcile.Warning: yellow, reconcile.Info: cyan}

// terminal builds the text report. Untrusted text reaches it only through paint.
type terminal struct {
	strings.Builder
	Options
}

func text(r *reconcile.Report, o Options) string {
	t := &terminal{Options: o}
	all := stories(r)
	tone := green
	switch {
	case len(all) > 0:
		tone = severityStyles[all[0].Severity]
	case len(r.Gaps) > 0 || !o.Plan && r.Summary.Resources == 0:
		tone = yellow
	}
	t.line(bold+";"+tone, verdict(r, o.Plan)+".")

	told := all[:min(len(all), maxStories)]
	if len(all) > 1 {
		// The first incident's fix can fill a screen, so all are named before it.
		headlines, rest := capped(all, maxHeadlines, "incident")
		for i, s := range headlines {
			t.hang(fmt.Sprintf("  %*d. %-8s  ", len(fmt.Sprint(len(headlines))), i+1, s.Severity), severityStyles[s.Severity], s.Title)
		}
		t.note("  ", rest)
	}
	for i, s := range told {
		t.story(s, fmt.Sprintf("%d of %d", i+1, len(all)))
	}
	if len(told) < len(all) {
		t.blank()
		t.note("", leftOut(len(all)-len(told), "incident"))
	}
	t.remarks("NOT CHECKED", yellow, r.Gaps, maxGaps, "gap")
	t.remarks("NOTICES", cyan, noticesAsGaps(r.Notices), maxNotices, "notice")
	if len(all)+len(r.Gaps)+len(r.Notices) > 0 {
		t.blank()
	}
	t.line(plain, coverage(r, o.Plan))
	return t.String()
}

func (t *terminal) story(s story, position string) {
	tone := severityStyles[s.Severity]
	t.rule(strings.ToUpper(string(s.Severity))+" "+position, tone)
	for _, line := range wrap(s.Title, width) {
		t.line(bold, line)
	}
	t.hang("  Where   ", bold, joined(", ", labelled("account", s.Account), labelled("region", s.Region)))
	t.hang("  Impact  ", bold, s.Impact)
	t.hang("  Cause   ", bold, s.Cause)
	t.path(s)
	if len(s.Chain) > 0 {
		t.heading("Chain of cause")
		t.line(plain, "    "+s.Chain[0])
		for _, link := range s.Chain[1:] {
			t.line(plain, "    -> "+link)
		}
	}
	t.findings(s)
	t.addresses(s)
	t.fix(s)
}

func (t *terminal) path(s story) {
	hops, rest := s.hops(maxHops)
	if len(hops) == 0 {
		return
	}
	// One table is laid out for all groups, so that their columns line up.
	var table strings.Builder
	cells := tabwriter.NewWriter(&table, 0, 0, 2, ' ', 0)
	row := func(values ...string) {
		for i := range values {
			values[i] = Printable(values[i])
		}
		_, _ = fmt.Fprintln(cells, strings.Join(values, "\t"))
	}
	row("TARGET", "STATUS", "", "ENI", "SUBNET", "ZONE")
	for _, hop := range hops {
		target, status := cmp.Or(hop.Target, "-"), cmp.Or(hop.Status, "-")
		for _, side := range sides(hop) {
			row(target, status, side.source, cmp.Or(side.ENI, "-"), cmp.Or(side.Subnet, "-"), cmp.Or(side.Zone, "-"))
			target, status = "", ""
		}
	}
	_ = cells.Flush()

	lines := strings.Split(table.String(), "\n")
	header, lines := lines[0], lines[1:]
	for i, hop := range hops {
		if i == 0 || hop.Group != hops[i-1].Group {
			t.heading(cmp.Or(labelled("Target group", hop.Group), "The endpoint's ENIs"))
			t.line(faint, "  "+header)
		}
		mark, tone := "  ", plain
		if hop.Broken {
			mark, tone = "! ", red
		}
		for range sides(hop) {
			t.line(tone, mark+lines[0])
			mark, lines = "  ", lines[1:]
		}
	}
	t.note("    ", rest)
}

func (t *terminal) findings(s story) {
	briefs, rest := s.briefs()
	if len(briefs) == 0 {
		return
	}
	t.heading("Findings")
	ruleWidth := 0
	for _, b := range briefs {
		ruleWidth = max(ruleWidth, len(b.rule))
	}
	for _, b := range briefs {
		label := fmt.Sprintf("    %-8s  %-*s  ", b.severity, ruleWidth, b.rule)
		t.hang(label, severityStyles[b.severity], cmp.Or(b.message, b.about(Printable), "-"))
		indent := strings.Repeat(" ", len(label))
		if both := joined("; ", labelled("expected:", b.expected), labelled("actual:", b.actual)); len(label)+len(both) <= width {
			t.hang(indent, plain, both)
		} else {
			t.hang(indent+"expected: ", plain, b.expected)
			t.hang(indent+"actual:   ", plain, b.actual)
		}
	}
	t.note("    ", rest)
}

func (t *terminal) addresses(s story) {
	states, rest := s.states()
	if len(states) == 0 {
		return
	}
	t.heading("Terraform")
	for _, own := range states {
		t.line(plain, "    "+stateName(own.state))
		for _, address := range own.addresses {
			t.line(plain, "      "+address)
		}
		t.note("      ", own.rest)
	}
	t.note("    ", rest)
}

// fix prints steps at the margin, since indenting would change a quoted line break.
func (t *terminal) fix(s story) {
	steps, rest := s.steps(t.Plan)
	if len(s.Fix) == 0 {
		return
	}
	t.heading(fixHeading(t.Plan))
	for _, step := range steps {
		t.blank()
		for line := range strings.SplitSeq(step, "\n") {
			if strings.HasPrefix(line, "#") {
				t.line(cyan, line)
			} else {
				t.line(plain, line)
			}
		}
	}
	if rest != "" {
		t.blank()
		t.line(yellow, "# "+rest)
	}
}

func (t *terminal) remarks(title string, tone style, all []reconcile.Gap, limit int, noun string) {
	if len(all) == 0 {
		return
	}
	t.rule(title, tone)
	shown, rest := capped(all, limit, noun)
	for _, g := range shown {
		t.WriteString("  " + joined("  ", t.paint(tone, g.Reason), t.paint(plain, gapPlace(g, Printable))) + "\n")
		t.hang("    ", plain, g.Message)
	}
	t.note("  ", rest)
}

// paint makes text printable, and colours it if colour is on.
func (t *terminal) paint(s style, text string) string {
	text = Printable(text)
	if !t.Color || s == plain || strings.TrimSpace(text) == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

func (t *terminal) line(s style, text string) { t.WriteString(t.paint(s, text) + "\n") }

func (t *terminal) blank() { t.WriteByte('\n') }

func (t *terminal) rule(title string, tone style) {
	t.blank()
	t.line(bold+";"+tone, "== "+title+" "+strings.Repeat("=", max(width-len(title)-4, 2)))
}

func (t *terminal) heading(title string) {
	t.blank()
	t.line(bold, "  "+title)
}

func (t *terminal) note(indent, text string) { t.hang(indent, plain, text) }

// hang wraps text beside a label. Empty text prints nothing.
func (t *terminal) hang(label string, s style, text string) {
	for _, line := range wrap(text, width-len(label)) {
		t.WriteString(t.paint(s, label) + t.paint(plain, line) + "\n")
		label = strings.Repeat(" ", len(label))
	}
}

// wrap breaks text at spaces. A longer word, such as an ARN, stays whole.
func wrap(text string, columns int) []string {
	if text == "" {
		return nil
	}
	words := strings.Split(Printable(text), " ")
	var lines []string
	line := words[0]
	for _, word := range words[1:] {
		if utf8.RuneCountInString(line)+1+utf8.RuneCountInString(word) > columns {
			lines, line = append(lines, line), word
		} else {
			line += " " + word
		}
	}
	return append(lines, line)
}
