package present

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/reconcile"
)

// Statuses lists the statuses of a path, worst first.
var Statuses = []reconcile.Status{reconcile.StatusBroken, reconcile.StatusDegraded, reconcile.StatusUnknown, reconcile.StatusOK}

// CompareStatuses orders statuses as Statuses does.
func CompareStatuses(a, b reconcile.Status) int {
	return cmp.Compare(slices.Index(Statuses, a), slices.Index(Statuses, b))
}

// Paths returns every path of a report: the worst first, then by account, region and name.
func Paths(r *reconcile.Report) []reconcile.Path {
	paths := append([]reconcile.Path{}, r.Paths...)
	slices.SortStableFunc(paths, func(a, b reconcile.Path) int {
		return cmp.Or(CompareStatuses(a.Status, b.Status), cmp.Compare(a.Account, b.Account), cmp.Compare(a.Region, b.Region), cmp.Compare(a.Name, b.Name))
	})
	return paths
}

// PathStatus gives a path's status, and says so if nothing uses a path that is not ok.
func PathStatus(p reconcile.Path) string {
	if !p.InUse && (p.Status == reconcile.StatusBroken || p.Status == reconcile.StatusDegraded) {
		return string(p.Status) + ", not in use"
	}
	return string(p.Status)
}

// PathsHeadline returns the headline of the list of paths.
func PathsHeadline(r *reconcile.Report) Headline {
	counts := CountPaths(r.Paths)
	var parts []string
	for i, status := range Statuses {
		if counts[i] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[i], status))
		}
	}
	verdict := Count(len(r.Paths), "path") + ": " + strings.Join(parts, ", ")
	if len(r.Paths) == 0 {
		verdict = "No paths: the states that were read record no target, interface endpoint or route to follow"
	}
	var rest []string
	if len(r.Incidents) > 0 {
		rest = append(rest, "the audit has "+Count(len(r.Incidents), "incident"))
	}
	if len(r.Gaps) > 0 {
		rest = append(rest, "the list is incomplete ("+Count(len(r.Gaps), "gap")+")")
	}
	rest = append(rest, unchecked(r)...)
	return Headline{verdict, strings.Join(rest, "; "), len(rest) == 0 && len(r.Paths) > 0 && counts[len(counts)-1] == len(r.Paths)}
}

// CountPaths counts paths by status, in the order of Statuses.
func CountPaths(paths []reconcile.Path) []int {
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
func Accounts(paths []reconcile.Path) []Account {
	byAccount := map[string][]reconcile.Path{}
	for _, p := range paths {
		byAccount[p.Account] = append(byAccount[p.Account], p)
	}
	all := each(slices.Sorted(maps.Keys(byAccount)), func(id string) Account { return Account{id, CountPaths(byAccount[id])} })
	notOK := len(Statuses) - 1
	slices.SortStableFunc(all, func(a, b Account) int { return slices.Compare(b.Counts[:notOK], a.Counts[:notOK]) })
	return all
}

// RecordedIn returns the states that record a path's stages, sorted by name.
func RecordedIn(p reconcile.Path) []State {
	var locations []reconcile.Location
	for _, stage := range p.Stages {
		locations = append(locations, stage.Locations...)
	}
	states := States(locations)
	slices.SortFunc(states, func(a, b State) int { return cmp.Compare(a.Name, b.Name) })
	return states
}

// Faults returns the stages of a path that are not ok, in the order of a request.
func Faults(p reconcile.Path) []reconcile.Stage {
	return slices.DeleteFunc(slices.Clone(p.Stages), func(s reconcile.Stage) bool { return s.Status == reconcile.StatusOK })
}

var stageLabels = map[reconcile.StageKind]string{
	reconcile.StageDNSName: "DNS name", reconcile.StageENI: "ENI", reconcile.StageProviderBalancer: "provider's load balancer",
	reconcile.StageTransitAttachment: "gateway attachment", reconcile.StageTransitAssociation: "gateway association", reconcile.StageTransitRoute: "gateway route",
}

// StageLabel names a kind of stage, as in "load balancer".
func StageLabel(kind reconcile.StageKind) string {
	return cmp.Or(stageLabels[kind], strings.ReplaceAll(string(kind), "-", " "))
}

// StageName returns what people call a stage.
func StageName(s reconcile.Stage) string { return cmp.Or(s.Name, s.ID) }
