package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/present"
	"github.com/enidrift/enidrift/internal/results"
)

// maxBoxes is the most stages that one column of a diagram shows.
const maxBoxes = 6

// column is the stages of one kind in the diagram of a path. All columns are equally
// tall and a column's cells share its height evenly, so a line can be drawn from one
// cell to another without measuring any text.
type column struct {
	Label string
	Cells []cell
	// Solid and Dashed are SVG path data for the lines from the previous column, in a
	// box of 100 by 100. A dashed line starts or ends at a broken stage.
	Solid, Dashed string
}

// cell is a stage, a count of the stages left out, or empty space.
type cell struct {
	*results.Stage
	More int
}

// diagram lays a path out from left to right.
func diagram(p results.Path) []column {
	var all []column
	for _, stages := range runs(p.Stages, func(s results.Stage) results.StageKind { return s.Kind.Column() }) {
		var previous []cell
		if len(all) > 0 {
			previous = all[len(all)-1].Cells
		}
		kind := stages[0].Kind
		if slices.ContainsFunc(stages, func(s results.Stage) bool { return s.Kind != kind }) {
			kind = kind.Column()
		}
		c := column{Label: present.StageLabel(kind), Cells: besideTheirSources(stages, previous)}
		if c.Cells == nil {
			c.Cells = worstFew(stages)
		}
		c.Solid, c.Dashed = lines(previous, c.Cells)
		all = append(all, c)
	}
	return all
}

// worstFew keeps the order of stages. If there are too many, those that are ok are the first to go.
func worstFew(stages []results.Stage) []cell {
	more := 0
	if len(stages) > maxBoxes {
		slices.SortStableFunc(stages, func(a, b results.Stage) int { return present.CompareStatuses(a.Status, b.Status) })
		stages, more = stages[:maxBoxes-1], len(stages)-maxBoxes+1
	}
	cells := make([]cell, len(stages))
	for i := range stages {
		cells[i].Stage = &stages[i]
	}
	if more > 0 {
		cells = append(cells, cell{More: more})
	}
	return cells
}

// besideTheirSources puts each stage level with the one that leads to it, as an ENI is
// with its target. It returns nil unless each stage has a source of its own.
func besideTheirSources(stages []results.Stage, previous []cell) []cell {
	cells := make([]cell, len(previous))
	for i, stage := range stages {
		row := slices.IndexFunc(previous, func(c cell) bool { return c.Stage != nil && c.ID == stage.After })
		switch last := len(previous) - 1; {
		case stage.After == "" || last < 0:
			return nil
		case row >= 0 && cells[row].Stage == nil:
			cells[row].Stage = &stages[i]
		case row < 0 && previous[last].More > 0:
			cells[last].More++
		default:
			return nil
		}
	}
	return cells
}

func lines(from, to []cell) (solid, dashed string) {
	middle := func(i int, of []cell) string { return fmt.Sprintf("%.3g", (float64(i)+0.5)*100/float64(len(of))) }
	var whole, broken strings.Builder
	for i, a := range from {
		for j, b := range to {
			if a.Stage == nil || b.Stage == nil || b.After != "" && b.After != a.ID {
				continue
			}
			line := &whole
			if a.Status == results.StatusBroken || b.Status == results.StatusBroken {
				line = &broken
			}
			fmt.Fprintf(line, "M0 %[1]sC50 %[1]s 50 %[2]s 100 %[2]s", middle(i, from), middle(j, to))
		}
	}
	return whole.String(), broken.String()
}
