package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/present"
)

const appliesHeading = "Terraform steps for all incidents"

const appliesAdvice = "Run these after each incident's own steps. Each state is planned and applied once, in this order."

func reportTitle(plan bool) string {
	if plan {
		return "enidrift plan check"
	}
	return "enidrift audit"
}

func fixHeading(plan bool, steps []present.Step) string {
	switch {
	case !plan:
		return "Fix: read each step, then paste it into a shell"
	case slices.ContainsFunc(steps, func(s present.Step) bool { return s.Script != "" }):
		return "Fix: merge into your configuration"
	}
	return "Fix"
}

func tableHeading(group string) string {
	return cmp.Or(labelled("Target group", group), "The endpoint's ENIs")
}

// stepText returns a step with no character that a reader cannot see.
func stepText(step present.Step) string { return printableLines(step.Text(Printable)) }

// fields joins labelled values, each written by show.
func fields(all []present.Field, show func(string) string) string {
	parts := make([]string, len(all))
	for i, f := range all {
		parts[i] = f.Label + " " + show(f.Value)
	}
	return strings.Join(parts, ", ")
}

// labelled puts a label before a value, unless the value is empty.
func labelled(label, value string) string {
	if value == "" {
		return ""
	}
	return label + " " + value
}

// capitalised starts enidrift's own words, which are ASCII, with a capital.
func capitalised(s string) string {
	if s == "" {
		return ""
	}
	return strings.ToUpper(s[:1]) + s[1:]
}

// splitAtBackticks makes a sentence printable and returns its parts, of which every
// second one is code. A sentence whose backticks do not pair up is all text.
func splitAtBackticks(sentence string) []string {
	sentence = Printable(sentence)
	if parts := strings.Split(sentence, "`"); len(parts)%2 == 1 && !strings.Contains(sentence, "``") {
		return parts
	}
	return []string{sentence}
}
