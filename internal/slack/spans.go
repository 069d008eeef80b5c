package slack

import (
	"regexp"
	"strings"
)

// hostLike finds what Slack would make a link of.
var hostLike = regexp.MustCompile(`[\pL\pN]\.\pL{2}|://|(?i)www\.`)

// withCodeSpans puts each word that holds a host name in a code span, where it is no link and can still be
// searched for and pasted. It leaves the spans that s already has, which must have no run of backticks.
func withCodeSpans(s string) string {
	parts := strings.Split(s, "`")
	if len(parts)%2 == 0 {
		parts = []string{strings.ReplaceAll(s, "`", "ˋ")}
	}
	for i := 0; i < len(parts); i += 2 {
		all := strings.Split(parts[i], " ")
		for j, word := range all {
			if !hostLike.MatchString(word) {
				continue
			}
			// Brackets and punctuation belong to the sentence.
			inner := strings.TrimLeft(word, "(")
			name := strings.TrimRight(inner, ").,:;")
			all[j] = word[:len(word)-len(inner)] + "`" + name + "`" + inner[len(name):]
		}
		parts[i] = strings.Join(all, " ")
	}
	// Two spans that touch become one.
	return strings.ReplaceAll(strings.Join(parts, "`"), "``", "")
}
