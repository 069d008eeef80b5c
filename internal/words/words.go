// Package words holds the small pieces of English that messages are made of.
package words

import (
	"fmt"
	"strings"
	"unicode"

	"al.essio.dev/pkg/shellescape"
)

// List joins values with commas. It is "none" if there are none.
func List[T any](values []T) string {
	if len(values) == 0 {
		return "none"
	}
	parts := make([]string, len(values))
	for i, v := range values {
		parts[i] = fmt.Sprint(v)
	}
	return strings.Join(parts, ", ")
}

// Series is List with "and" before the last value.
func Series[T any](values []T) string {
	if last := len(values) - 1; last > 0 {
		return List(values[:last]) + " and " + List(values[last:])
	}
	return List(values)
}

// Few is Series for a list that can be long, as in "a, b, c and 97 more".
func Few[T any](values []T) string {
	const shown = 3
	if len(values) <= shown+1 {
		return Series(values)
	}
	return fmt.Sprintf("%s and %d more", List(values[:shown]), len(values)-shown)
}

// Count writes a number and its noun, as in "1 state" and "2 addresses".
func Count(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "s"):
		noun += "es"
	default:
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Join joins the parts that are not empty.
func Join(separator string, parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, separator)
}

// Capitalised makes a phrase fit to start a sentence. It must not start with an ID or a name.
func Capitalised(phrase string) string {
	if phrase == "" {
		return ""
	}
	return strings.ToUpper(phrase[:1]) + phrase[1:]
}

// Quote quotes text as one shell word on one line.
//
// The sentences of a fix become shell comments, which an interactive zsh runs as
// commands. So they hold no shell syntax, and take users' text through Quote.
func Quote(text string) string {
	return shellescape.Quote(strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return '?'
		}
		return r
	}, text))
}

// Uncapitalised undoes Capitalised, and leaves an abbreviation such as "VPC" alone.
func Uncapitalised(phrase string) string {
	if len(phrase) < 2 || unicode.IsUpper(rune(phrase[1])) {
		return phrase
	}
	return strings.ToLower(phrase[:1]) + phrase[1:]
}
