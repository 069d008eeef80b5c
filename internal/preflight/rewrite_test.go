package preflight

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/tfstate"
)

func TestRewritesOfSharedBlocksAreDescribed(t *testing.T) {
	const web, extra = `module.vpce.aws_vpc_endpoint.this["web"]`, "module.lb.aws_lb_target_group_attachment.extra"
	outage := []string{"target-outage " + targets + "[0]"}
	run(t, []testCase{
		{name: "an endpoint made by for_each in a module", plan: "modular/move-web", want: []string{"target-outage " + extra + `["vpce-0"]`},
			says: []string{"In the input endpoints of module.vpce, give " + web + " a fixed address", `In aws_subnet.private["a"], keep 10.60.1.7`,
				`In aws_subnet.private["c"], choose a free address`, "In the input attachments of module.lb", "must keep 10.60.1.7"},
			never: []string{"{\n"}},
		{name: "nothing tells the module's endpoints apart", plan: "modular/keys-through-local", want: []string{"unknown-keys data.aws_network_interface.web"},
			says: []string{"An instance of module.vpce.aws_vpc_endpoint.this is yet to be created"}, never: []string{`"sts"`, `"web"`, "{\n"}},
		{name: "a racing lookup in a module", plan: "modular/lookup-race", want: []string{"unordered-lookup module.probe.data.aws_subnets.tier"},
			says: []string{"Pass the subnet IDs from aws_subnet.private to module.probe", "moved blocks"}, never: []string{"depends_on = "}},
		{name: "the same lookup behind a depends_on", plan: "modular/deferred-keys", want: []string{"deferred-read module.probe.aws_network_interface.probe"},
			says: []string{"probe\n# Pass the subnet IDs from aws_subnet.private to module.probe", "depends_on = []"}},
		{name: "a racing lookup that gives keys", plan: "subnet-lookup-race", want: []string{`unordered-lookup data.aws_subnet.by_cidr["10.30.1.0/24"]`},
			edit: func(s *sample) {
				s.Blocks = append(s.Blocks, &block{Address: "aws_x.y", Type: "aws_x", Repeat: "for_each", Over: expr(ref("data.aws_subnet.by_cidr"))})
			}, never: []string{"depends_on = "}},
		{name: "an endpoint made by for_each in the root module", plan: "move-subnets-aws6", want: outage,
			edit: func(s *sample) { s.block(api).Repeat = "for_each" }, says: []string{"the entry of the for_each"}, never: []string{"{\n"}},
		{name: "an attachment whose port is its instance's", plan: "move-subnets-aws6", want: outage,
			edit: func(s *sample) { s.block(targets).Arguments["port"] = tfstate.Expression{PerInstance: true} },
			says: []string{"subnet_configuration", "the addresses of local.api_addresses"}, never: []string{`resource "` + attachmentType}},
		{name: "an attachment block that has other targets too", plan: "move-subnets-aws6", want: outage, never: []string{`resource "` + attachmentType},
			edit: func(s *sample) { s.edit(targets+"[1]", func(c *tfstate.Change) { c.Before.Target = "10.20.9.9" }) }},
	})
}

func TestNoCodeIsWrittenIntoAModule(t *testing.T) {
	for _, file := range recordings(t) {
		s := load(t, strings.TrimSuffix(strings.TrimPrefix(filepath.ToSlash(file), "testdata/"), ".json"))
		inRoot := map[string]bool{}
		for _, b := range s.Blocks {
			inRoot[strings.SplitN(hclOf(b), "\n", 2)[0]] = inRoot[strings.SplitN(hclOf(b), "\n", 2)[0]] || b.Parent == nil
		}
		for _, in := range s.check().Incidents {
			for _, step := range in.Steps {
				for line := range strings.Lines(step.Code) {
					if root, known := inRoot[strings.TrimSpace(line)]; known && !root {
						t.Errorf("%s: the code changes a block of a module:\n%s", file, step.Code)
					}
				}
			}
		}
	}
}

func TestASuggestedAddressIsNotKnownToBeTaken(t *testing.T) {
	run(t, []testCase{{name: "an ENI has it", plan: "move-subnets-aws6", want: []string{"target-outage " + targets + "[0]"},
		says: []string{"[2].cidr_block, 11)", "[3].cidr_block, 10)"}, edit: func(s *sample) {
			s.states.ENIs = []inventory.ENI{{Origin: inventory.Origin{State: "other"}, ID: "eni-1", VPC: s.change(api).Before.VPC, Primary: addr("10.20.2.10")}}
		}}})

	m := newModel(Input{Plan: load(t, "hub/move-smtp").Plan})
	endpoints, subnet := m.byKind[endpointType], m.byKind[subnetType][0]
	if a, b := m.suggestHost(endpoints[0], subnet), m.suggestHost(endpoints[1], subnet); a == b || a != m.suggestHost(endpoints[0], subnet) {
		t.Errorf("two endpoints were given hosts %d and %d", a, b)
	}
}
