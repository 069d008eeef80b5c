package config

import (
	"cmp"
	"regexp"
	"strings"
	"time"
)

// Normalize rewrites values that have more than one accepted spelling into the
// one that Validate and the other packages expect: "Warning" becomes "warning",
// and "30 June 2030" becomes "2030-06-30". Load calls it.
func (c *Config) Normalize() {
	words := []*string{&c.Format, &c.FailOn, &c.LogFormat, &c.LogLevel, &c.Slack.MinSeverity}
	for i := range c.Slack.Routes {
		words = append(words, &c.Slack.Routes[i].MinSeverity)
	}
	for i := range c.Terraform {
		words = append(words, &c.Terraform[i].Command)
	}
	for _, word := range words {
		*word = lowerWord(*word)
	}
	for _, mode := range c.Checks.modes() {
		// Helm reads a bare off as a boolean, and writes it out as false.
		if *mode = lowerWord(*mode); *mode == "false" {
			*mode = "off"
		}
	}
	for i := range c.Ignore {
		if meanings := readExpiry(c.Ignore[i].Expires); len(meanings) == 1 {
			c.Ignore[i].Expires = meanings[0]
		}
	}
}

var singleWord = regexp.MustCompile(`^\s*[A-Za-z]+\s*$`)

// lowerWord leaves all but a single word as typed, so that a misplaced secret is still recognised as one.
func lowerWord(value string) string {
	if !singleWord.MatchString(value) {
		return value
	}
	return strings.ToLower(strings.TrimSpace(value))
}

var (
	timeOfDay      = regexp.MustCompile(`[T ](\d\d:\d\d)(:\d\d(?:\.\d+)?)? ?(?:Z|UTC|([+-]\d\d):?(\d\d))?$`)
	ordinal        = regexp.MustCompile(`(\d)(?:st|nd|rd|th)\b`)
	dateSeparators = regexp.MustCompile(`[-/., ]+`)
	// Years have four digits, since a year of two could also be the day.
	dateLayouts = []string{"2006 1 2", "20060102", "2 1 2006", "1 2 2006",
		"2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "2006 Jan 2", "2006 January 2"}
)

// readExpiry returns all that the text can mean: days as YYYY-MM-DD or, if it has a time
// of day, moments in RFC 3339. A time without a zone is in UTC.
func readExpiry(text string) (meanings []string) {
	text = strings.TrimSpace(text)
	match := timeOfDay.FindStringSubmatch(text)
	if match == nil {
		return readDate(text)
	}
	clock, zone := match[1]+cmp.Or(match[2], ":00"), "Z"
	if match[3] != "" {
		zone = match[3] + ":" + match[4]
	}
	for _, day := range readDate(strings.TrimSuffix(text, match[0])) {
		if moment, err := time.Parse(time.RFC3339, day+"T"+clock+zone); err == nil {
			meanings = append(meanings, moment.Format(time.RFC3339Nano))
		}
	}
	return meanings
}

// readDate returns each day, as YYYY-MM-DD, that the text can mean.
func readDate(text string) (days []string) {
	text = dateSeparators.ReplaceAllString(ordinal.ReplaceAllString(text, "$1"), " ")
	for _, layout := range dateLayouts {
		if day, err := time.Parse(layout, text); err == nil && (days == nil || days[0] != day.Format(time.DateOnly)) {
			days = append(days, day.Format(time.DateOnly))
		}
	}
	return days
}
