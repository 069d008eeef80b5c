package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/enidrift/enidrift/internal/present"
	"github.com/enidrift/enidrift/internal/results"
)

// WriteReachability writes the answer of `enidrift reach` as text or JSON.
func WriteReachability(w io.Writer, r *present.Reachability, o Options) error {
	if o.Format == "json" {
		return writeJSON(w, r)
	}
	t := &terminal{Options: o}
	for i, reached := range r.Results {
		if i > 0 {
			t.blank()
		}
		t.line(bold, fmt.Sprintf("%s: %s to %s, %s", reached.Status, r.From, reached.To, reached.Traffic))
		t.obstacles(reached)
		shown := map[string]bool{}
		for _, hops := range runs(reached.Stages, func(h present.Hop) string { return h.Toward }) {
			// A load balancer has a way from each node to each target, and the open ones differ little.
			if shape, open := shapeOf(hops); open && shown[shape] && hops[0].Toward != "" {
				t.hang("  ", plain, "To "+hops[0].Toward+": every hop is ok.")
			} else {
				shown[shape] = open || shown[shape]
				t.hops(hops)
			}
		}
		if reached.EndsAt != "" {
			t.line(plain, "  Nothing can be seen beyond "+reached.EndsAt+".")
		}
	}
	t.sections(present.Sections(&results.Report{Gaps: r.Gaps}))
	return writeString(w, t.String())
}

// obstacles gives the answer before the hops: what stops the traffic, where Terraform has it, and whether that is drift.
func (t *terminal) obstacles(reached present.Reached) {
	const indent = "           "
	seen := map[string]bool{}
	faults := slices.DeleteFunc(slices.Clone(reached.Stages), func(h present.Hop) bool {
		again := seen[describeHop(h)]
		seen[describeHop(h)] = true
		return again || h.Status.Rank() < results.StatusDegraded.Rank()
	})
	faults, rest := capped(faults, maxFaults, "obstacle")
	for _, h := range faults {
		t.hang("  Stopped  ", bold, describeHop(h))
		for _, at := range h.Locations {
			t.hang(indent, plain, at.Address+" in "+present.StateName(at.State))
		}
		if h.OpenAsRecorded {
			t.hang(indent, plain, "It is open as recorded, so this is drift.")
		} else if h.ClosedAsRecorded {
			t.hang(indent, plain, "No difference from the states accounts for it.")
		}
	}
	t.note(indent, rest)
}

func describeHop(h present.Hop) string { return h.Name + ": " + cmp.Or(h.Detail, string(h.Status)) }

// shapeOf returns the kinds of some hops as one text, and whether all are open.
func shapeOf(hops []present.Hop) (shape string, open bool) {
	for _, h := range hops {
		shape += string(h.Kind) + " "
	}
	return shape, !slices.ContainsFunc(hops, func(h present.Hop) bool { return h.Status != results.StatusOK })
}

func (t *terminal) hops(hops []present.Hop) {
	heading := "  To " + hops[0].Toward
	if hops[0].Toward == "" {
		heading = "  " + capitalised(present.StageLabel(hops[0].Kind))
	}
	t.line(plain, heading)
	for _, h := range hops {
		direction, style := "there", plain
		if h.Reply {
			direction = "back"
		}
		if h.Status != results.StatusOK {
			style = bold
		}
		t.hang(fmt.Sprintf("    %-8s  %-5s  ", h.Status, direction), style, describeHop(h))
	}
}
