package report

import (
	"cmp"
	"fmt"
	"io"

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
		for _, hops := range runs(reached.Stages, func(h present.Hop) string { return h.Toward }) {
			t.hops(hops)
		}
		if reached.EndsAt != "" {
			t.line(plain, "  Nothing can be seen beyond "+reached.EndsAt+".")
		}
	}
	t.sections(present.Sections(&results.Report{Gaps: r.Gaps}))
	return writeString(w, t.String())
}

func (t *terminal) hops(hops []present.Hop) {
	if hops[0].Toward != "" {
		t.line(plain, "  To "+hops[0].Toward)
	}
	for _, h := range hops {
		direction, style := "there", plain
		if h.Reply {
			direction = "back"
		}
		if h.Status != results.StatusOK {
			style = bold
		}
		t.hang(fmt.Sprintf("    %-8s  %-5s  ", h.Status, direction), style, h.Name+": "+cmp.Or(h.Detail, string(h.Status)))
		if h.Status.Rank() < results.StatusDegraded.Rank() {
			continue
		}
		const indent = "                     "
		for _, at := range h.Locations {
			t.hang(indent, plain, at.Address+" in "+present.StateName(at.State))
		}
		if h.OpenAsRecorded {
			t.hang(indent, plain, "It is open as recorded, so this is drift.")
		} else if h.Kind != results.StageTarget {
			t.hang(indent, plain, "No difference from the states accounts for it.")
		}
	}
}
