package report

import (
	"cmp"
	"strings"

	"github.com/enidrift/enidrift/internal/present"
)

const appliesHeading = "Terraform steps for all incidents"

const appliesAdvice = "Run these after each incident's own steps. Each state is planned and applied once, in this order."

func fixHeading(plan bool) string {
	if plan {
		return "Fix: merge into your configuration"
	}
	return "Fix: read each step, then paste it into a shell"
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
