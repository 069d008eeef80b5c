package present

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/words"
)

// Statuses lists the statuses of a path, worst first.
var Statuses = []results.Status{results.StatusBroken, results.StatusDegraded, results.StatusUnknown, results.StatusOK}

// CompareStatuses orders statuses as Statuses does.
func CompareStatuses(a, b results.Status) int {
	return cmp.Compare(slices.Index(Statuses, a), slices.Index(Statuses, b))
}

// Paths returns every path of a report: the worst first, then by account, region and name.
func Paths(r *results.Report) []results.Path {
	paths := append([]results.Path{}, r.Paths...)
	slices.SortStableFunc(paths, func(a, b results.Path) int {
		return cmp.Or(CompareStatuses(a.Status, b.Status), cmp.Compare(a.Account, b.Account), cmp.Compare(a.Region, b.Region), cmp.Compare(a.Name, b.Name))
	})
	return paths
}

// PathStatus gives a path's status, and says so if nothing uses a path that is not ok.
func PathStatus(p results.Path) string {
	if !p.InUse && (p.Status == results.StatusBroken || p.Status == results.StatusDegraded) {
		return string(p.Status) + ", not in use"
	}
	return string(p.Status)
}

// EndsAt says how far a path's status holds, or "" if it was followed to its end.
func EndsAt(p results.Path) string {
	if p.EndsAt == "" {
		return ""
	}
	return "checked as far as " + p.EndsAt
}

// PathsHeadline returns the headline of the list of paths.
func PathsHeadline(r *results.Report) Headline {
	counts := CountPaths(r.Paths)
	var parts []string
	for i, status := range Statuses {
		if counts[i] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[i], status))
		}
	}
	verdict := words.Count(len(r.Paths), "path") + ": " + strings.Join(parts, ", ")
	if len(r.Paths) == 0 {
		verdict = "No paths: the states that were read record no target, interface endpoint or route to follow"
	}
	var rest []string
	if len(r.Incidents) > 0 {
		rest = append(rest, "the audit has "+words.Count(len(r.Incidents), "incident"))
	}
	if len(r.Gaps) > 0 {
		rest = append(rest, "the list is incomplete ("+words.Count(len(r.Gaps), "gap")+")")
	}
	rest = append(rest, unchecked(r)...)
	return Headline{verdict, strings.Join(rest, "; "), len(rest) == 0 && len(r.Paths) > 0 && counts[len(counts)-1] == len(r.Paths)}
}

// CountPaths counts paths by status, in the order of Statuses.
func CountPaths(paths []results.Path) []int {
	counts := make([]int, len(Statuses))
	for _, p := range paths {
		if i := slices.Index(Statuses, p.Status); i >= 0 {
			counts[i]++
		}
	}
	return counts
}

// Account counts one account's paths by status, in the order of Statuses.
type Account struct {
	ID     string
	Counts []int
}

// Accounts counts the paths of each account. Those with the most broken paths come first.
func Accounts(paths []results.Path) []Account {
	byAccount := map[string][]results.Path{}
	for _, p := range paths {
		byAccount[p.Account] = append(byAccount[p.Account], p)
	}
	all := each(slices.Sorted(maps.Keys(byAccount)), func(id string) Account { return Account{id, CountPaths(byAccount[id])} })
	notOK := len(Statuses) - 1
	slices.SortStableFunc(all, func(a, b Account) int { return slices.Compare(b.Counts[:notOK], a.Counts[:notOK]) })
	return all
}

// RecordedIn returns the states that record a path's stages, sorted by name.
func RecordedIn(p results.Path) []State {
	var locations []results.Location
	for _, stage := range p.Stages {
		locations = append(locations, stage.Locations...)
	}
	states := States(locations)
	slices.SortFunc(states, func(a, b State) int { return cmp.Compare(a.Name, b.Name) })
	return states
}

// Faults returns the stages of a path that are not ok, in the order of a request.
func Faults(p results.Path) []results.Stage {
	return slices.DeleteFunc(slices.Clone(p.Stages), func(s results.Stage) bool { return s.Status == results.StatusOK })
}

var stageLabels = map[results.StageKind]string{
	results.StageDNSName: "DNS name", results.StageENI: "ENI", results.StageProviderBalancer: "provider's load balancer",
	results.StageTransitAttachment: "gateway attachment", results.StageTransitAssociation: "gateway association", results.StageTransitRoute: "gateway route",
}

// StageLabel names a kind of stage, as in "load balancer".
func StageLabel(kind results.StageKind) string {
	return cmp.Or(stageLabels[kind], strings.ReplaceAll(string(kind), "-", " "))
}

// StageName returns what people call a stage.
func StageName(s results.Stage) string { return cmp.Or(s.Name, s.ID) }

// Obstacles returns the obstacle of the incident's first path and then, if the incident is about another stage of it, that stage.
func (in Incident) Obstacles() (stages []results.Stage) {
	if len(in.Paths) == 0 {
		return nil
	}
	p := in.Paths[0]
	for _, id := range slices.Compact([]string{p.Obstacle, in.Stage}) {
		if i := slices.IndexFunc(p.Stages, func(s results.Stage) bool { return s.ID == id && s.Status != results.StatusOK }); id != "" && i >= 0 {
			stages = append(stages, p.Stages[i])
		}
	}
	return stages
}
