package report

import (
	"fmt"
	"math"
	"strings"

	"github.com/enidrift/enidrift/internal/present"
	"github.com/enidrift/enidrift/internal/words"
)

// The most that text, Markdown and HTML show of each list.
const (
	maxIncidents = 50
	maxHeadlines = 100
	maxApplies   = 200

	maxPaths     = 5
	maxTargets   = 24
	maxBriefs    = 15
	maxResources = 6
	maxStates    = 10
	maxAddresses = 10
	maxSteps     = 24
)

var maxRemarks = map[present.SectionKind]int{present.PathsDown: 50, present.Gaps: 50, present.Notices: 20,
	present.NotVerified: math.MaxInt, present.SkippedChecks: math.MaxInt}

// capped returns the first limit items and, if there are more, a sentence that says so.
func capped[T any](items []T, limit int, noun string) (shown []T, rest string) {
	shown = items[:min(len(items), limit)]
	return shown, leftOut(len(items)-len(shown), noun)
}

func leftOut(n int, noun string) string {
	if n == 0 {
		return ""
	}
	return "Left out: " + words.Count(n, "more "+noun) + ". The JSON report has everything."
}

// few lists the first names, each written by show, and counts the rest.
func few(names []string, show func(string) string) string {
	var shown []string
	for _, name := range names[:min(len(names), maxResources)] {
		shown = append(shown, show(name))
	}
	if more := len(names) - len(shown); more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), more)
	}
	return strings.Join(shown, ", ")
}

// maxSentence is the most characters of one text that Markdown shows.
const maxSentence = 1000

// clipped cuts a text that a long list has swollen.
func clipped(text string) string {
	if runes := []rune(text); len(runes) > maxSentence {
		return string(runes[:maxSentence]) + "…"
	}
	return text
}

// pasteable returns the steps that can be shown, and a sentence about any that cannot.
func pasteable(steps []present.Step, limit int) (shown []present.Step, rest string) {
	shown, rest = capped(steps, limit, "step")
	for i, step := range shown {
		if !step.Pasteable() {
			return shown[:i], fmt.Sprintf("Step %d holds invisible characters, so it and any after it are left out. The JSON report has everything.", i+1)
		}
	}
	return shown, rest
}
