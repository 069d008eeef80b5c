package report

import (
	"cmp"
	"fmt"
	"io"

	"github.com/enidrift/enidrift/internal/present"
)

const (
	unplacedHeading = "Held where nothing shows which VPC is meant"
	noHolders       = "No state that was read holds it."
	noPaths         = "None that enidrift follows."
)

// WriteExplanation writes what `enidrift explain` found. It leaves out no answer, path or holder.
func WriteExplanation(w io.Writer, e *present.Explanation, o Options) error {
	switch o.Format {
	case "", "text":
		return writeString(w, explanationText(e, o))
	case "markdown":
		return writeString(w, explanationMarkdown(e))
	case "json":
		return writeJSON(w, e)
	}
	return fmt.Errorf("an explanation cannot be written as %q: use text, json or markdown", o.Format)
}

func unusedIn(e *present.Explanation, show func(string) string) string {
	if len(e.UnusedIn) == 0 {
		return ""
	}
	return "The address is free, and nothing records it, in " + few(e.UnusedIn, show) + "."
}

// holderRows returns holders under their headings, each name written by show.
func holderRows(holders []present.Holder, show func(string) string) [][]string {
	rows := [][]string{{"State", "Terraform address", "Attribute", "How"}}
	for _, h := range holders {
		rows = append(rows, []string{show(present.StateName(h.State)), show(h.Address), cmp.Or(show(h.Attribute), "-"), cmp.Or(h.How(), "-")})
	}
	return rows
}

func explanationText(e *present.Explanation, o Options) string {
	t := &terminal{Options: o}
	// part starts a paragraph.
	part := func() {
		if t.Len() > 0 {
			t.blank()
		}
	}
	t.lines(bold, e.Headline())
	for _, a := range e.Answers {
		part()
		t.answer(a)
	}
	if note := unusedIn(e, Printable); note != "" {
		part()
		t.note("", note)
	}
	if len(e.UnplacedHolders) > 0 {
		part()
		t.line(bold, unplacedHeading)
		t.table("    ", holderRows(e.UnplacedHolders, Printable))
	}
	t.sections(e.Sections())
	t.blank()
	t.line(plain, e.Coverage())
	return t.String()
}

func (t *terminal) answer(a present.Answer) {
	t.line(bold, a.Title())
	t.hang("  Where     ", bold, fields(present.Place("", a.Account, a.Region), Printable))
	t.hang("  Now       ", bold, a.Now)
	for _, sentence := range a.Before {
		t.hang("  Before    ", bold, sentence)
	}
	for _, in := range a.Incidents {
		t.hang("  Incident  ", severityStyles[in.Severity], fmt.Sprintf("%s: %s", in.Severity, in.Title))
	}

	t.heading("Paths through it")
	if len(a.Paths) == 0 {
		t.line(plain, "    "+noPaths)
	} else {
		rows := [][]string{{"Status", "Path"}}
		for _, p := range a.Paths {
			rows = append(rows, []string{present.PathStatus(p), p.Name})
		}
		t.table("    ", rows)
	}
	t.heading("Held in Terraform")
	if len(a.Holders) == 0 {
		t.line(plain, "    "+noHolders)
	} else {
		t.table("    ", holderRows(a.Holders, Printable))
	}
}

func explanationMarkdown(e *present.Explanation) string {
	var p page
	p.block("## enidrift explain")
	p.block(labelled("**Result:**", prose(e.Headline())))
	for _, a := range e.Answers {
		p.block("### " + prose(a.Title()))
		facts := []string{labelled("- **Where:**", fields(present.Place("", a.Account, a.Region), code)), "- **Now:** " + prose(a.Now)}
		for _, sentence := range a.Before {
			facts = append(facts, "- **Before:** "+prose(sentence))
		}
		for _, in := range a.Incidents {
			facts = append(facts, fmt.Sprintf("- **Incident:** %s: %s", in.Severity, prose(in.Title)))
		}
		p.block(facts...)
		if len(a.Paths) > 0 {
			p.paths(a.Paths)
		}
		if len(a.Holders) == 0 {
			p.block(noHolders)
		} else {
			p.table(holderRows(a.Holders, code))
		}
	}
	p.block(unusedIn(e, code))
	if len(e.UnplacedHolders) > 0 {
		p.block("### " + unplacedHeading)
		p.table(holderRows(e.UnplacedHolders, code))
	}
	p.sections(e.Sections())
	return p.String() + e.Coverage() + "\n"
}
