package preflight

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
)

const hidden = "(sensitive)"

// show returns values from the plan or the states as they may be printed.
func (m *model) show(values ...string) []string {
	shown := slices.Clone(values)
	for i, value := range shown {
		if m.plan.Sensitive(value) {
			shown[i] = hidden
		}
	}
	return inventory.Sorted(shown)
}

// showScope leaves out an account or a region that is sensitive.
func (m *model) showScope(scope inventory.Scope) (account, region string) {
	if !m.plan.Sensitive(scope.Account) {
		account = scope.Account
	}
	if !m.plan.Sensitive(scope.Region) {
		region = scope.Region
	}
	return account, region
}

var (
	longWord  = regexp.MustCompile(`[\w*][\w.:/*-]*\w`)
	shortWord = regexp.MustCompile(`[\w-]+`)
)

// hide returns text about a view as it may be printed: without sensitive values, and with Terraform addresses in place of stand-in IDs.
func (v *views) hide(text string) string {
	plan := v.values.m.plan
	return longWord.ReplaceAllStringFunc(text, func(word string) string {
		if in := v.values.standIns[word]; in != nil {
			return in.name()
		}
		if plan.Sensitive(word) || slices.ContainsFunc(shortWord.FindAllString(word, -1), plan.Sensitive) {
			return hidden
		}
		return word
	})
}

var quotedKey = regexp.MustCompile(`\["(?:[^"\\]|\\.)*"\]`)

// hideKeys blanks the instance keys that were made from a sensitive value, as
// nonsensitive() allows. It comes last, because ignore rules match addresses.
func (m *model) hideKeys(r *results.Report) {
	hide := func(texts ...*string) {
		for _, text := range texts {
			if !strings.Contains(*text, `["`) {
				continue
			}
			*text = quotedKey.ReplaceAllStringFunc(*text, func(key string) string {
				if value, err := strconv.Unquote(key[1 : len(key)-1]); err == nil && m.plan.Sensitive(value) {
					return "[" + hidden + "]"
				}
				return key
			})
		}
	}
	hideIn := func(locations []results.Location) {
		for i := range locations {
			hide(&locations[i].Address)
		}
	}
	for i := range r.Findings {
		f := &r.Findings[i]
		hide(&f.Resource, &f.Address, &f.Message, &f.Expected, &f.Actual)
		hideIn(f.Locations)
	}
	for i := range r.Incidents {
		in := &r.Incidents[i]
		hide(&in.Resource, &in.Title, &in.Cause, &in.Impact)
		hideIn(in.Locations)
		hide(&in.Stage)
		for j := range in.Paths {
			p := &in.Paths[j]
			hide(&p.Name, &p.Impact, &p.Obstacle)
			for k := range p.Stages {
				hide(&p.Stages[k].ID, &p.Stages[k].Name, &p.Stages[k].Detail, &p.Stages[k].After)
				hideIn(p.Stages[k].Locations)
			}
		}
		for j := range in.Steps {
			hide(&in.Steps[j].Summary, &in.Steps[j].Code)
			for k := range in.Steps[j].Notes {
				hide(&in.Steps[j].Notes[k])
			}
		}
		for _, list := range [][]string{in.Fix, in.Chain} {
			for j := range list {
				hide(&list[j])
			}
		}
	}
	for i := range r.Notices {
		hide(&r.Notices[i].Message)
	}
	for i := range r.Gaps {
		hide(&r.Gaps[i].Message)
	}
}
