package preflight

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/enidrift/enidrift/internal/tfstate"
)

// written is one change in a plan that a test writes itself. Its values are the members of a JSON object.
type written struct {
	address, actions, before, after, unknown string
	// refers gives the references of each argument that the configuration sets.
	refers map[string][]tfstate.Reference
}

func stays(address, values string) written {
	return written{address: address, actions: `"no-op"`, before: values, after: values}
}

func goes(address, values string) written {
	return written{address: address, actions: `"delete"`, before: values}
}

func becomes(address, before, after string) written {
	return written{address: address, actions: `"update"`, before: before, after: after}
}

// comes creates a resource. Each argument in refers is unknown.
func comes(address, values string, refers map[string][]tfstate.Reference) written {
	unknown := `"id": true`
	for name := range refers {
		unknown += fmt.Sprintf(", %q: true", name)
	}
	return written{address: address, actions: `"create"`, after: values, unknown: unknown, refers: refers}
}

// writing returns an edit that puts a plan of these changes in the place of a recorded one.
func writing(changes ...written) func(*sample) {
	object := func(members string) string {
		if members == "" {
			return "null"
		}
		return "{" + members + "}"
	}
	return func(s *sample) {
		var entries []string
		var blocks []*block
		for _, c := range changes {
			kind, name, _ := strings.Cut(c.address, ".")
			entries = append(entries, fmt.Sprintf(`{"mode": "managed", "type": %q, "name": %q, "change": {"actions": [%s], "before": %s, "after": %s, "after_unknown": %s}}`,
				kind, name, c.actions, object(c.before), object(c.after), object(c.unknown)))
			b := &block{Address: c.address, Local: c.address, Type: kind, Name: name, Arguments: map[string]tfstate.Expression{}}
			for argument, references := range c.refers {
				b.Arguments[argument] = expr(references...)
			}
			blocks = append(blocks, b)
		}
		plan, err := tfstate.DecodePlan(strings.NewReader(`{"format_version": "1.2", "resource_changes": [` + strings.Join(entries, ",") + `]}`))
		if err != nil {
			s.t.Fatal(err)
		}
		s.Plan, plan.Blocks = plan, blocks
	}
}

// runWritten runs cases whose edits write their own plans.
func runWritten(t *testing.T, cases []testCase) {
	for i := range cases {
		cases[i].plan = cmp.Or(cases[i].plan, "first-apply")
	}
	run(t, cases)
}
