package preflight

import (
	"testing"

	"github.com/enidrift/enidrift/internal/inventory"
)

func TestAMirrorIsNoHolder(t *testing.T) {
	const (
		address = "10.70.1.197"
		group   = `"id": "sg-1", "egress": [{"protocol": "tcp", "from_port": 443, "to_port": 443, "cidr_blocks": ["` + address + `/32"]}]`
	)
	spoke := func(onPath, standalone bool) func(*sample) {
		return func(s *sample) {
			s.states = decodeState(s.t, "spoke", stateOf("aws_security_group", group))
			if onPath {
				s.states.DNSRecords = []inventory.DNSRecord{{Values: []string{address}}}
			}
			if standalone {
				s.states.GroupRules = append(s.states.GroupRules, inventory.Entries[inventory.GroupRule]{Parent: "sg-1"})
			}
		}
	}
	run(t, []testCase{
		{name: "an inline rule on a path", plan: "hub/replace-eni", edit: spoke(true, false), want: []string{"breaks-reference aws_security_group.x in spoke"}},
		{name: "its group has standalone rules", plan: "hub/replace-eni", edit: spoke(true, true)},
		{name: "it serves no path", plan: "hub/replace-eni", edit: spoke(false, false)},
	})
}
