package changes

import (
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
)

// suspect is a call that would explain an incident. Naming the wrong person is worse than naming
// nobody, so a suspect asks of an event all that tells this change from others on the same resource.
type suspect struct {
	query
	// ids must all be in the request, as whole values. keyword is what a search by hand looks for.
	ids     []string
	keyword string
	// sets holds the names of a parameter that the request must have, if the call overwrites a setting.
	sets  []string
	tests []test
	// cleared is set once no older event can be to blame.
	cleared bool
}

// test reports whether an event made the change.
type test func(event) bool

// query is one search of CloudTrail.
type query struct {
	scope inventory.Scope
	name  string
}

// event is a call with the values that its request names.
type event struct {
	*inventory.Event
	named map[string]bool
}

func newEvent(e *inventory.Event) event {
	named := map[string]bool{}
	for _, text := range e.Request.Texts() {
		named[comparableForm(text)] = true
	}
	// Calls such as DeleteVpcEndpoints succeed as a whole, and list the items that failed.
	for _, text := range e.Response.Find("unsuccessful").Texts() {
		delete(named, comparableForm(text))
	}
	return event{e, named}
}

// comparableForm returns a value in the form in which IDs, DNS names and hosted zones are compared.
func comparableForm(value string) string {
	return inventory.DNSName(strings.TrimPrefix(value, "/hostedzone/"))
}

// valueIn reports whether an event is about the suspect's resource and setting, and gives the value that it sends.
func (s *suspect) valueIn(e event) (value []string, sent bool) {
	if slices.ContainsFunc(s.ids, func(id string) bool { return !e.named[comparableForm(id)] }) {
		return nil, false
	}
	setting := e.Request.Find(s.sets...)
	return inventory.Sorted(setting.Texts()), s.sets == nil || len(setting.Members) > 0
}

func (s *suspect) passes(e event) bool {
	return !slices.ContainsFunc(s.tests, func(t test) bool { return !t(e) })
}

// finding is what suspects are made from.
type finding struct{ results.Finding }

// call returns a suspect whose request names the finding's resource, and any other IDs.
func (f finding) call(name string, others ...string) suspect {
	return f.callOn(name, append([]string{f.Resource}, others...)...)
}

// callOn returns a suspect whose request names these IDs.
func (f finding) callOn(name string, ids ...string) suspect {
	return suspect{query: query{inventory.Scope{Account: f.Account, Region: f.Region}, name}, ids: ids, keyword: ids[0]}
}

// calls returns suspects of which nothing is asked but that they name the finding's resource.
func (f finding) calls(names ...string) (all []suspect) {
	for _, name := range names {
		all = append(all, f.call(name))
	}
	return all
}

// callOnAlias returns a suspect for a call that names only the alias with this prefix.
// If no state records one, it matches no event, and serves only the search by hand.
func (f finding) callOnAlias(name, prefix string) suspect {
	if alias := firstWith(f.Clue.Aliases, prefix); alias != "" {
		return f.callOn(name, alias)
	}
	return f.callOn(name, prefix).when(func(event) bool { return false })
}

// is reports whether the finding's resource is of the kind that an ID's prefix or a part of an ARN marks.
func (f finding) is(mark string) bool { return marked(f.Resource, mark) }

func marked(id, mark string) bool {
	return strings.HasPrefix(id, mark) || strings.HasPrefix(mark, ":") && strings.Contains(id, mark)
}

// firstWith returns the first ID with a mark, or "".
func firstWith(ids []string, mark string) string {
	if i := slices.IndexFunc(ids, func(id string) bool { return marked(id, mark) }); i >= 0 {
		return ids[i]
	}
	return ""
}

// lost and gained return the values that a list no longer has, and those that it has now.
func (f finding) lost() []string   { return inventory.Without(f.Clue.Recorded, f.Clue.Live) }
func (f finding) gained() []string { return inventory.Without(f.Clue.Live, f.Clue.Recorded) }

func (s suspect) when(t test) suspect {
	s.tests = append(slices.Clip(s.tests), t)
	return s
}

// setting makes it a call that overwrites a setting, through a parameter with one of these names. The request must give it all of values.
func (s suspect) setting(values []string, names ...string) suspect {
	s.sets = names
	return s.when(func(e event) bool { return holdsAll(e.Request.Find(names...), values...) })
}

// in moves the search to another account, unless that is empty.
func (s suspect) in(account string) suspect {
	s.scope = s.scope.As(account)
	return s
}

func holdsAll(p inventory.Params, values ...string) bool {
	return !slices.ContainsFunc(values, func(value string) bool { return value != "" && !holdsAny(p, value) })
}

func holdsAny(p inventory.Params, values ...string) bool {
	return slices.ContainsFunc(p.Texts(), func(text string) bool {
		return slices.ContainsFunc(values, func(value string) bool { return comparableForm(text) == comparableForm(value) })
	})
}

// anyObject reports whether anything in p that has a field with this key passes a check.
func anyObject(p inventory.Params, key string, check func(inventory.Params) bool) bool {
	for object := range p.Walk() {
		if object.Field(key) != "" && check(object) {
			return true
		}
	}
	return false
}

// edits tests a call that adds to a list and removes from it. If anything is lost,
// the call that removed it is to blame, and not a later one that added something else.
func (f finding) edits() test {
	return func(e event) bool {
		verb, values := "remove", f.lost()
		if len(values) == 0 {
			verb, values = "add", f.gained()
		}
		for p := range e.Request.Walk() {
			if strings.HasPrefix(p.Key, verb) && holdsAny(p, values...) {
				return true
			}
		}
		return false
	}
}

// suspectsOf returns the calls behind the findings of the rule that leads an incident, the likeliest first. The other findings are its effects.
func suspectsOf(in results.Incident, findings []results.Finding, ruleOrder map[string]int) []suspect {
	if len(findings) == 0 {
		return nil
	}
	lead := slices.MinFunc(findings, func(a, b results.Finding) int { return ruleOrder[a.Rule] - ruleOrder[b.Rule] }).Rule
	var own, ofCause []suspect
	if slices.Contains(followsItsCause, lead) {
		ofCause = removals(finding{results.Finding{Account: in.Account, Region: in.Region, Resource: in.Resource}})
	}
	for _, f := range findings {
		if suspects := suspectsByRule[lead]; f.Rule == lead && suspects != nil {
			own = append(own, suspects(finding{f})...)
			// Nothing was deleted if a route still leads to an instance.
			if f.Resource == in.Resource || lead == "route-mismatch" && firstWith(f.Clue.Aliases, "i-") != "" {
				ofCause = nil
			}
		}
	}
	return append(ofCause, own...)
}
