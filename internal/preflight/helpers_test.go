package preflight

import (
	"net/netip"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/tfaddr"
	"github.com/enidrift/enidrift/internal/tfstate"
)

// Addresses in the recorded plans.
const (
	api     = "aws_vpc_endpoint.api"
	apiENIs = "data.aws_network_interface.api"
	targets = "aws_lb_target_group_attachment.api"
)

// sample is a recorded plan that a test may edit.
type sample struct {
	*tfstate.Plan
	t        *testing.T
	states   *inventory.Records
	networks []inventory.Network
	dead     []netip.Addr
}

// load reads a plan from testdata, after replacing pairs of strings in it.
func load(t *testing.T, name string, replace ...string) *sample {
	t.Helper()
	content, err := os.ReadFile("testdata/" + name + ".json")
	if err != nil {
		t.Fatal(err)
	}
	plan, err := tfstate.DecodePlan(strings.NewReader(strings.NewReplacer(replace...).Replace(string(content))))
	if err != nil {
		t.Fatal(err)
	}
	return &sample{Plan: plan, t: t, states: &inventory.Records{}}
}

func (s *sample) check(ignores ...results.Ignore) *results.Report {
	return Check(Input{Plan: s.Plan, Name: "plan.json", States: s.states, Networks: s.networks, DeadAddresses: s.dead}, results.Options{Ignores: ignores})
}

// decodeState reads a state, and gives its records a name as the collector does.
func decodeState(t *testing.T, name, text string) *inventory.Records {
	t.Helper()
	state, err := tfstate.Decode(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return new(inventory.Join([]*inventory.Records{&state.Records}, func(_ int, o *inventory.Origin) { o.State = name }))
}

// stateOf writes a state with one resource, named x.
func stateOf(resourceType, attributes string) string {
	return `{"version": 4, "serial": 1, "resources": [{"mode": "managed", "type": "` + resourceType + `", "name": "x",
		"instances": [{"attributes": {` + attributes + `}}]}]}`
}

// giveSpoke gives the state that uses what the plans in testdata/hub manage.
func (s *sample) giveSpoke() {
	s.t.Helper()
	content, err := os.ReadFile("testdata/hub/spoke.tfstate")
	if err != nil {
		s.t.Fatal(err)
	}
	s.states = decodeState(s.t, "spoke", string(content))
}

// add adds an unchanged resource named x, whose configuration sets the given arguments.
func (s *sample) add(resourceType, attributes string, arguments ...string) {
	s.t.Helper()
	plan, err := tfstate.DecodePlan(strings.NewReader(`{"format_version": "1.2", "resource_changes": [{"type": "` + resourceType + `", "name": "x",
		"change": {"actions": ["no-op"], "before": {` + attributes + `}, "after": {` + attributes + `}}}]}`))
	if err != nil {
		s.t.Fatal(err)
	}
	b := &block{Address: resourceType + ".x", Local: resourceType + ".x", Type: resourceType, Name: "x", Arguments: map[string]tfstate.Expression{}}
	for _, name := range arguments {
		b.Arguments[name] = expr()
	}
	s.Changes, s.Blocks = append(s.Changes, plan.Changes...), append(s.Blocks, b)
}

// edit changes every instance of a resource, or one if the address has a key.
func (s *sample) edit(address string, change func(*tfstate.Change)) {
	s.t.Helper()
	found := false
	for i, c := range s.Changes {
		if c.Address.String() == address || c.Address.Resource() == address {
			change(&s.Changes[i])
			found = true
		}
	}
	if !found {
		s.t.Fatalf("no change for %s", address)
	}
}

func (s *sample) change(address string) (found tfstate.Change) {
	s.t.Helper()
	s.edit(address, func(c *tfstate.Change) { found = *c })
	return found
}

func (s *sample) setAction(address string, action tfstate.Action) {
	s.t.Helper()
	s.edit(address, func(c *tfstate.Change) {
		if c.Action = action; action == tfstate.NoOp {
			c.After = c.Before
		} else if action.Deletes() {
			c.After.ID, c.After.Refs = "", filter(c.After.Refs, func(ref tfstate.PlannedRef) bool { return ref.Role != inventory.Own })
		}
	})
}

// drop takes resources out of the changes and the prior state.
func (s *sample) drop(addresses ...string) {
	gone := func(a tfaddr.Address) bool {
		return slices.Contains(addresses, a.Resource()) || slices.Contains(addresses, a.String())
	}
	s.Changes = slices.DeleteFunc(s.Changes, func(c tfstate.Change) bool { return gone(c.Address) })
	s.Prior = slices.DeleteFunc(s.Prior, func(p tfstate.PriorInstance) bool { return gone(p.Address) })
}

func (s *sample) block(address string) *block {
	s.t.Helper()
	b := first(s.Blocks, func(b *block) bool { return b.Address == address })
	if b == nil {
		s.t.Fatalf("no block %s", address)
	}
	return b
}

func ref(name string, path ...string) tfstate.Reference {
	if local, ok := strings.CutPrefix(name, "local."); ok {
		return tfstate.Reference{To: tfstate.ToLocal, Name: local}
	}
	return tfstate.Reference{To: tfstate.ToResource, Name: name, Path: path}
}

func expr(refs ...tfstate.Reference) tfstate.Expression { return tfstate.Expression{References: refs} }

func addr(text string) netip.Addr { return netip.MustParseAddr(text) }

// verdicts lists a report's findings and gaps. A severity shows only where it is not the rule's own.
func verdicts(r *results.Report) []string {
	var lines []string
	for _, f := range r.Findings {
		line := strings.TrimPrefix(f.Rule, "plan-") + " " + f.Address
		if !slices.ContainsFunc(rules, func(r rule) bool { return r.ID == f.Rule && r.Severity == f.Severity }) {
			line += " (" + string(f.Severity) + ")"
		}
		if f.State != "plan.json" {
			line += " in " + f.State
		}
		lines = append(lines, line)
	}
	for _, g := range r.Gaps {
		lines = append(lines, "gap "+string(g.Reason))
	}
	slices.Sort(lines)
	return lines
}

type testCase struct {
	name, plan string
	edit       func(*sample)
	// want lists every verdict, of any rule, in sorted order.
	want []string
	// says lists text that the incidents must hold.
	says []string
	// never lists text that they must not hold.
	never []string
}

func run(t *testing.T, cases []testCase) {
	for _, tc := range cases {
		t.Run(tc.name, func(t *testing.T) {
			s := load(t, tc.plan)
			if tc.edit != nil {
				tc.edit(s)
			}
			report := s.check()
			if diff := cmp.Diff(tc.want, verdicts(report)); diff != "" {
				t.Errorf("verdicts (-want +got):\n%s", diff)
			}
			var said []string
			for _, in := range report.Incidents {
				said = append(append(said, in.Cause, in.Impact, strings.Join(in.Chain, " > ")), in.Fix...)
				if in.Title == "" || in.Impact == "" || len(in.Chain) == 0 || len(in.Steps) == 0 || len(in.Fix) != len(in.Steps) {
					t.Errorf("incomplete incident: %+v", in)
				}
				if !slices.ContainsFunc(report.FindingsOf(in.ID), func(f results.Finding) bool { return f.Explains }) {
					t.Errorf("no finding gives the cause %q", in.Cause)
				}
				for _, f := range report.FindingsOf(in.ID) {
					if impact, ok := strings.CutPrefix(f.Message, in.Cause+" "); f.Explains != (ok && strings.Contains(in.Impact, impact)) {
						t.Errorf("Explains is %v for %q", f.Explains, f.Message)
					}
				}
			}
			for _, g := range report.Gaps {
				said = append(said, g.Message)
			}
			for _, text := range tc.never {
				if whole := strings.Join(said, "\n"); strings.Contains(whole, text) {
					t.Errorf("the incidents say %q:\n%s", text, whole)
				}
			}
			for _, text := range tc.says {
				if whole := strings.Join(said, "\n"); !strings.Contains(whole, text) {
					t.Errorf("the incidents lack %q:\n%s", text, whole)
				}
			}
		})
	}
}
