// Package fix works out the steps that fix an incident. They stay structured until they are printed.
package fix

import (
	"strings"
	"unicode"

	"al.essio.dev/pkg/shellescape"
)

// Word quotes text as one shell word on one line.
//
// A step's sentences become shell comments, which an interactive zsh runs as
// commands. So they hold no shell syntax, and take users' text through Word.
func Word(text string) string {
	return shellescape.Quote(strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return '?'
		}
		return r
	}, text))
}
