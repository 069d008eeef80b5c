package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/enidrift/enidrift/internal/fix"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/network"
	"github.com/enidrift/enidrift/internal/paths"
	"github.com/enidrift/enidrift/internal/topology"
	"github.com/enidrift/enidrift/internal/words"
)

// checkSettings reports the differences in those settings that the table gives to this rule. adjust, unless nil, completes
// each verdict, and returns false for a difference that another finding tells of.
func (p *Pass) checkSettings(adjust func(*Verdict, *network.Difference) bool) {
	for i := range p.Configured {
		record := &p.Configured[i]
		if !slices.ContainsFunc(record.Values, func(v inventory.SettingValue) bool { return inventory.Settings[v.Index].Rule == p.rule.ID }) {
			continue
		}
		p.Check(&record.Origin, record.ID, func() {
			for _, d := range p.Net.SettingDifferences(p.rule.ID, record.ID) {
				if v := verdictOn(d); d.At[0] == &record.Origin && (adjust == nil || adjust(&v, d)) {
					p.Report(v)
				}
			}
		})
	}
}

// checkLists reports how the list of each parent differs from all that the states record of it.
func checkLists[E comparable](p *Pass, check inventory.Check, lists topology.Lists[E], differences func(parent string) []*network.Difference) {
	for _, parent := range slices.Sorted(maps.Keys(lists)) {
		records, checked := lists[parent], map[inventory.Scope]bool{}
		// An apply that changes one resource of a list can change the whole list.
		if slices.ContainsFunc(records, func(r *inventory.Entries[E]) bool { return r.Locked }) {
			p.Unchecked(parent)
			continue
		}
		for _, r := range records {
			if r.Data || r.Deposed || checked[r.Scope] || len(r.Values) == 0 && !r.Scope.Complete() || !p.placed(check, &r.Origin, parent) {
				continue
			}
			checked[r.Scope] = p.InFocus(&r.Origin, parent)
			p.Check(&r.Origin, parent, func() {
				p.reportDifferences(slices.DeleteFunc(differences(parent), func(d *network.Difference) bool { return d.At[0].Scope != r.Scope }))
			})
		}
	}
}

// reportDifferences reports those of one parent. If it is gone, that is one finding, however many entries it had.
func (p *Pass) reportDifferences(differences []*network.Difference) {
	var gone *Verdict
	for _, d := range differences {
		switch v := verdictOn(d); {
		case d.Change != network.Gone:
			p.Report(v)
		case gone == nil:
			gone = &v
		default:
			gone.At, gone.Stages = inventory.AppendNew(slices.Clip(gone.At), v.At...), append(gone.Stages, v.Stages...)
		}
	}
	if gone != nil {
		p.Report(*gone)
	}
}

// placed reports whether a record's account and region are known, and lists it as not verified if they are not.
func (p *Pass) placed(check inventory.Check, o *inventory.Origin, id string) bool {
	if !o.Deposed && !o.Scope.Complete() {
		p.Unchecked(id)
		p.AWS.CannotSee(check, inventory.Unverified{Resource: id, State: o.State, Address: o.Address,
			Message: "No audited state says which account and region " + id + " is in.",
			Advice:  "Audit the state that manages it too, or give this state's source an account and a region."})
	}
	return o.Scope.Complete()
}

// nameOf gives a resource by its name if its ID is an ARN.
func nameOf(id string) string {
	switch {
	case inventory.IsTargetGroupARN(id):
		return inventory.TargetGroupName(id)
	case inventory.IsBalancerARN(id):
		return inventory.BalancerName(id)
	}
	return id
}

// verdictOn says in the same words what any difference is.
func verdictOn(d *network.Difference) Verdict {
	v := Verdict{Scope: d.At[0].Scope, Resource: d.Of.ID, Identity: []string{d.What}, Cause: d.Root(), At: d.At, Standing: d.Standing, Stages: paths.DifferenceKeys(d)}
	describe(&v, d, words.Capitalised(d.Noun)+" "+nameOf(d.Of.ID))
	return v
}

// describe words a difference in something that is called subject.
func describe(v *Verdict, d *network.Difference, subject string) {
	what, declarer := d.What, d.At[0]
	v.Clue = clueTo(d)
	if d.Secret && d.Change != network.Changed {
		what = "entry that holds a sensitive value"
	}
	switch d.Change {
	case network.Gone:
		v.Identity, v.Expected, v.Actual, v.Remedy = nil, "present", "gone", fix.CreateAgain(declarer)
		v.Title, v.Message = subject+" is gone", subject+" is recorded, but AWS no longer has it."
	case network.Lost:
		v.Expected, v.Actual, v.Remedy = what, "gone", fix.CreateAgain(declarer)
		if d.Inline {
			v.Remedy = fix.UndoUnlessEdited(declarer)
		}
		v.Title, v.Message = subject+" has lost its "+what, fmt.Sprintf("%s declares the %s of %s, but AWS no longer has it.", declarer.Address, what, nameOf(d.Of.ID))
	case network.Added:
		v.Expected, v.Actual = "no such entry", what
		v.Title, v.Message = subject+" has gained the "+what, fmt.Sprintf("%s has the %s. No audited state declares that.", subject, what)
		v.Remedy = fix.Remedy{Undo: "Unless it was meant, remove what was added to " + words.Quote(nameOf(d.Of.ID)), UndoCommand: d.Undo}
	case network.Changed:
		v.Expected, v.Actual, v.Remedy = valueOf(d.Recorded), valueOf(d.Live), fix.UndoUnlessEdited(declarer)
		v.Title = fmt.Sprintf("The %s of %s changed outside Terraform", what, words.Uncapitalised(subject))
		v.Message = fmt.Sprintf("%s should have the %s %s, but has %s.", subject, what, v.Expected, v.Actual)
		if d.Secret {
			v.Expected, v.Actual, v.Message = "the recorded "+what, "something else", fmt.Sprintf("%s no longer has its recorded %s.", subject, what)
		}
	}
	switch d.Standing {
	case network.Harmless:
		v.Impact = "Nothing is lost, since AWS still allows all that is recorded."
	case network.IfItCloses, network.IfItHarms:
		v.Impact = "No path in use depends on it."
		if d.Change == network.Lost {
			v.Message = fmt.Sprintf("%s lists the %s of %s, but AWS no longer has it.", declarer.Address, what, nameOf(d.Of.ID))
			v.Impact += " Such a list also lags behind resources that were destroyed, until a refresh."
		}
	case network.Declared:
	}
}

func valueOf(values []string) string {
	if len(values) == 1 {
		return cmp.Or(map[string]string{"": "none", "true": "on", "false": "off"}[values[0]], values[0])
	}
	return words.List(values)
}
