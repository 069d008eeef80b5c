package fakeaws

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const maxFilterValues = 200

// Filter is an EC2 filter, as a lookup records it.
type Filter struct {
	Name   string
	Values []string
}

func (r *request) filters() ([]Filter, *apiError) {
	var filters []Filter
	total := 0
	for i := 1; r.Params.Has("Filter." + strconv.Itoa(i) + ".Name"); i++ {
		prefix := "Filter." + strconv.Itoa(i)
		f := Filter{r.Params.Get(prefix + ".Name"), r.list(prefix + ".Value")}
		total += len(f.Values)
		filters = append(filters, f)
	}
	if total > maxFilterValues {
		return nil, badRequest("FilterLimitExceeded", "The maximum number of filter values specified on a single call is %d", maxFilterValues)
	}
	return filters, nil
}

// literal reports whether the filter has values and an index can look them up.
func (f Filter) literal() bool {
	return len(f.Values) > 0 && !slices.ContainsFunc(f.Values, isPattern)
}

func isPattern(value string) bool { return strings.ContainsAny(value, `*?\`) }

// matcher returns a test for one value.
func (f Filter) matcher() func(string) bool {
	exact := make(map[string]bool, len(f.Values))
	var patterns []string
	for _, v := range f.Values {
		if isPattern(v) {
			patterns = append(patterns, wildcardRegexp(v))
		} else {
			exact[v] = true
		}
	}
	if patterns == nil {
		return func(s string) bool { return exact[s] }
	}
	re := regexp.MustCompile("(?s)^(?:" + strings.Join(patterns, "|") + ")$")
	return func(s string) bool { return exact[s] || re.MatchString(s) }
}

// wildcardRegexp translates EC2's wildcards: * is any run of characters, ? is
// zero or one, and a backslash makes the next character literal.
func wildcardRegexp(pattern string) string {
	var re strings.Builder
	escaped := false
	for _, c := range pattern {
		switch {
		case escaped || !strings.ContainsRune(`*?\`, c):
			re.WriteString(regexp.QuoteMeta(string(c)))
			escaped = false
		case c == '\\':
			escaped = true
		default:
			re.WriteString("." + string(c))
		}
	}
	return re.String()
}

// attribute returns the values that a filter tests, as the viewer sees them.
type attribute[T any] func(item T, viewer *Region) []string

func single[T any](get func(T) string) attribute[T] {
	return func(item T, _ *Region) []string { return []string{get(item)} }
}

func boolean[T any](get func(T) bool) attribute[T] {
	return single(func(item T) string { return strconv.FormatBool(get(item)) })
}

func tagAttribute[T resource](name string) attribute[T] {
	if name == "tag-key" {
		return func(item T, viewer *Region) []string { return slices.Collect(maps.Keys(item.meta().tagsFor(viewer))) }
	}
	key, ok := strings.CutPrefix(name, "tag:")
	if !ok {
		return nil
	}
	return func(item T, viewer *Region) []string {
		if value, ok := item.meta().tagsFor(viewer)[key]; ok {
			return []string{value}
		}
		return nil
	}
}

// compile returns the test that an item passes if it has a wanted value for
// every filter. A filter with no values passes everything, as it can on EC2.
func compile[T any](filters []Filter, viewer *Region, lookup func(name string) attribute[T]) (func(T) bool, *apiError) {
	var tests []func(T) bool
	for _, f := range filters {
		values := lookup(f.Name)
		if values == nil {
			return nil, badRequest("InvalidParameterValue", "The filter '%s' is invalid", f.Name)
		}
		if len(f.Values) > 0 {
			wanted := f.matcher()
			tests = append(tests, func(item T) bool { return slices.ContainsFunc(values(item, viewer), wanted) })
		}
	}
	return func(item T) bool {
		for _, test := range tests {
			if !test(item) {
				return false
			}
		}
		return true
	}, nil
}
