package config

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// unknownKey explains a key that is not among those known under parent.
func unknownKey(e entry, parent string, known []string) string {
	name := e.key.Value
	message := "unknown key " + show(name)
	if advice := cmp.Or(secretAdvice(name), secretAdvice(resolve(e.value).Value), secretKeyAdvice(name, parent)); advice != "" {
		return message + ": " + advice
	}
	near := nearest(name, known)
	homes := homesOf(name, reflect.TypeFor[Config](), "")
	switch {
	case near != "":
		return fmt.Sprintf("%s: did you mean %q?", message, near)
	case slices.Contains(homes, ""):
		return message + ": it belongs at the top level, with no indentation"
	case len(homes) > 0:
		return message + ": it belongs under " + series(homes, "or")
	}
	// Flags and variables spell slack.channel as one word.
	for _, section := range []string{"slack", "alerts"} {
		rest, found := strings.CutPrefix(plain(name), section+"_")
		if found && slices.Contains(homesOf(rest, reflect.TypeFor[Config](), ""), section) {
			return fmt.Sprintf("%s: did you mean %q under %s?", message, rest, section)
		}
	}
	return message + ": the keys here are " + series(known, "and")
}

var separators = strings.NewReplacer("-", "_", ".", "_", " ", "_")

func plain(word string) string { return separators.Replace(strings.ToLower(word)) }

// nearest returns the candidate that word most likely misspells, or "".
func nearest(word string, candidates []string) string {
	if len(word) > maxShown {
		return ""
	}
	word = plain(word)
	best, least := "", min(len(word)/3+1, 3)+1
	for _, candidate := range candidates {
		distance := levenshtein.ComputeDistance(word, candidate)
		if len(word) >= 4 && strings.HasPrefix(candidate, word) {
			distance = min(distance, 2)
		}
		if distance < least {
			best, least = candidate, distance
		}
	}
	return best
}

// homesOf lists the sections of t that have a key; "" is the top level.
func homesOf(name string, t reflect.Type, section string) []string {
	if t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return nil
	}
	var homes []string
	fields := fieldsOf(t)
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if key == name {
			homes = append(homes, section)
		}
		homes = append(homes, homesOf(name, fields[key].Type, child(section, key))...)
	}
	return homes
}
