package paths

import (
	"slices"

	"github.com/enidrift/enidrift/internal/results"
)

// StatusOf gives the status of some alternatives: they are broken only if all are.
func StatusOf(alternatives []*Stage) results.Status {
	worst, allBroken := results.StatusOK, true
	for _, s := range alternatives {
		if s.Status.Rank() > worst.Rank() {
			worst = s.Status
		}
		allBroken = allBroken && s.Status == results.StatusBroken
	}
	if worst == results.StatusBroken && !allBroken {
		return results.StatusDegraded
	}
	return worst
}

// settle gives a path its status. It is broken if no request can get from a client to something that answers,
// degraded if some cannot, and OK only if every stage was checked and is open.
func (p *Path) settle() {
	p.sortNodes()
	p.Status = results.StatusOK
	for _, n := range p.Nodes {
		switch {
		case n.Idle:
		case n.Faulty():
			p.Status, p.Obstacles = results.StatusDegraded, append(p.Obstacles, n)
		case n.Status == results.StatusUnknown && p.Status == results.StatusOK:
			p.Status = results.StatusUnknown
		}
	}
	if p.Status != results.StatusDegraded {
		return
	}
	// A second break behind the first would stop all traffic too, so each is found in turn.
	for number, cut := 1, p.nextCut(); len(cut) > 0; number, cut = number+1, p.nextCut() {
		if number == 1 {
			p.Status, p.Obstacles = results.StatusBroken, cut
		}
		for _, n := range cut {
			n.Breaks, n.cut = true, number
		}
	}
}

// nextCut returns the first broken stages that together stop every request, or nil if some request gets through.
// Stages that are known to break the path count as repaired.
func (p *Path) nextCut() []*Node {
	closed := func(n *Node) bool { return n.Status == results.StatusBroken && !n.Breaks }
	passed, stopsAt := map[*Node]bool{}, map[*Node]bool{}
	for _, n := range p.Nodes {
		reached := len(n.Hops) == 0 || slices.ContainsFunc(n.Hops, func(h Hop) bool { return passed[h.From] })
		switch {
		case !reached || n.Idle:
		case closed(n):
			stopsAt[n] = true
		case !n.leadsOn:
			return nil
		default:
			passed[n] = true
		}
	}
	// A stage where requests stop is no part of the cut if they would only go on to stop at another.
	var cut []*Node
	leadsToEnd := map[*Node]bool{}
	for _, n := range slices.Backward(p.Nodes) {
		switch {
		case n.Idle || n.leadsOn && !leadsToEnd[n]:
		case stopsAt[n]:
			cut = append(cut, n)
		default:
			for _, h := range n.Hops {
				leadsToEnd[h.From] = true
			}
		}
	}
	slices.Reverse(cut)
	return cut
}
