//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/enidrift/enidrift/internal/results"
)

// TestOrganisation builds the estate once, and breaks it in one way after another.
func TestOrganisation(t *testing.T) {
	t.Parallel()
	o := buildOrganisation(t)
	config := fmt.Sprintf("states:\n  - source: s3://%s/prod/\nchecks: {changes: \"off\"}\nterraform:\n", organisationBucket)
	for _, root := range []string{"network", "provider", "endpoints", "edge"} {
		config += fmt.Sprintf("  - {state: \"s3://%s/%s\", dir: %s}\n", organisationBucket, stateKey(root), root)
	}
	o.write("enidrift.yaml", config)

	report := o.quiet()
	if s := report.Summary; s.StatesAudited != 4 || s.PathsDown > 0 || len(report.NotVerified) > 0 {
		t.Errorf("the audit of the new estate is not whole: %+v, %+v", s, report.NotVerified)
	}
	for _, path := range report.Paths {
		if path.Status != results.StatusOK {
			t.Errorf("a path of the new estate is %s: %+v", path.Status, path)
		}
	}

	// A step that leaves the estate broken would fail all that follow.
	step := func(name string, do func(organisation)) {
		if !t.Run(name, func(t *testing.T) { do(o.on(t)) }) {
			o.quiet()
		}
	}
	for _, fault := range reversibleFaults {
		step(fault.name, func(o organisation) {
			undo := fault.cause(o)
			defer o.quiet()
			defer undo()
			o.wantIncident(fault, o.report(), results.Report{})
		})
	}
	step("a moved endpoint's printed fix", organisation.fixMovedEndpoint)
	step("the network's printed fix", organisation.fixNetwork)

	before := o.report()
	for _, fault := range lastingFaults {
		t.Run(fault.name, func(t *testing.T) {
			o := o.on(t)
			fault.cause(o)
			earlier := before
			before = o.report()
			o.wantIncident(fault, before, earlier)
		})
	}
}

// report audits the estate, and requires no gap.
func (o organisation) report() (report results.Report) {
	o.t.Helper()
	r := o.exec("enidrift", "--config", "enidrift.yaml", "--once", "--format", "json")
	if err := json.Unmarshal([]byte(r.stdout), &report); err != nil || len(report.Gaps) > 0 {
		o.t.Fatalf("exit %d with gaps %+v: %s", r.code, report.Gaps, r.stderr)
	}
	return report
}

func (o organisation) quiet() results.Report {
	o.t.Helper()
	report := o.report()
	if len(report.Findings) > 0 {
		o.t.Fatalf("the audit is not quiet: %+v", report.Findings)
	}
	return report
}

// wantIncident requires that a report has one incident more than an earlier one, and that it is the fault's.
func (o organisation) wantIncident(f fault, report, earlier results.Report) results.Incident {
	o.t.Helper()
	added := slices.DeleteFunc(slices.Clone(report.Incidents), func(in results.Incident) bool {
		return slices.ContainsFunc(earlier.Incidents, func(old results.Incident) bool { return old.ID == in.ID })
	})
	for _, in := range added {
		o.t.Logf("%s: %s\n%s\n%s", in.Severity, in.Title, in.Cause, in.Impact)
	}
	if len(added) != 1 {
		o.t.Fatalf("%d new incidents, want one", len(added))
	}
	in := added[0]
	var rules []string
	for _, finding := range report.FindingsOf(in.ID) {
		rules = append(rules, finding.Rule)
	}
	if rules = slices.Compact(slices.Sorted(slices.Values(rules))); !slices.Equal(rules, strings.Fields(f.rules)) || in.Severity != f.severity {
		o.t.Errorf("got a %s incident of %v, want a %s one of %s", in.Severity, rules, f.severity, f.rules)
	}
	if story := in.Title + in.Cause + in.Impact; !strings.Contains(story, f.names) {
		o.t.Errorf("the incident does not name %s", f.names)
	}
	if sentences := strings.Split(in.Impact, ". "); len(slices.Compact(slices.Sorted(slices.Values(sentences)))) < len(sentences) {
		o.t.Errorf("the impact repeats itself: %s", in.Impact)
	}
	return in
}

// fixNetwork shows that one apply undoes the changes to routes, gateways and ENIs, as their fixes say that it does.
func (o organisation) fixNetwork() {
	for _, cause := range []func(organisation) func(){deleteTransitRoute, disassociate, stopPropagating, endApplianceMode, deleteGatewayRoute} {
		cause(o)
	}
	o.change(o.ec2.DeleteNetworkInterface(o.t.Context(), &ec2.DeleteNetworkInterfaceInput{NetworkInterfaceId: o.firewall("a")}))
	report := o.report()
	for _, in := range report.Incidents {
		if strings.HasPrefix(in.Resource, "eni-") {
			o.wantIncident(fault{severity: results.Critical, rules: "eni-dangling route-mismatch", names: "0.0.0.0/0"},
				results.Report{Incidents: []results.Incident{in}, Findings: report.Findings}, results.Report{})
		}
	}
	if len(report.Applies) != 2 {
		o.t.Fatalf("want one plan and one apply for all the incidents, but got %+v", report.Applies)
	}
	o.paste(results.Incident{Fix: []string{report.Applies[0].String(), report.Applies[1].String()}})
	for _, f := range o.report().Findings {
		// The route table's copy of the route names the old ENI until the next refresh.
		if f.Severity != results.Info || !strings.HasSuffix(f.Address, "aws_route_table.private") {
			o.t.Errorf("the fix left this finding: %+v", f)
		}
	}
}

// fixMovedEndpoint moves the endpoint whose addresses are in a target group, an A record, firewall rules and outputs.
func (o organisation) fixMovedEndpoint() {
	move := &ec2.ModifyVpcEndpointInput{VpcEndpointId: o.endpoint("api"), RemoveSubnetIds: []string{o.subnet("prod", "a"), o.subnet("prod", "b")}}
	for i, zone := range []string{"us-east-1a", "us-east-1b"} {
		created := must(o.ec2.CreateSubnet(o.t.Context(), &ec2.CreateSubnetInput{VpcId: aws.String(o.id("network", `module.vpc["prod"].aws_vpc.this`)),
			AvailabilityZone: &zone, CidrBlock: aws.String(fmt.Sprintf("10.1.%d.0/24", 10+i))}))(o.t)
		move.AddSubnetIds = append(move.AddSubnetIds, *created.Subnet.SubnetId)
	}
	o.change(o.ec2.ModifyVpcEndpoint(o.t.Context(), move))

	in := o.wantIncident(fault{severity: results.Critical, names: "0 of 2 targets",
		rules: "address-dangling endpoint-eni-unregistered endpoint-enis-mismatch endpoint-subnets-mismatch eni-dangling target-dangling"}, o.report(), results.Report{})
	for _, holder := range []string{"aws_lb_target_group_attachment", "aws_route53_record", "aws_vpc_security_group_egress_rule"} {
		if !slices.ContainsFunc(in.Locations, func(l results.Location) bool { return strings.Contains(l.Address, holder) }) {
			o.t.Errorf("the incident lists no %s among %+v", holder, in.Locations)
		}
	}
	o.t.Log(strings.Join(in.Fix, "\n"))
	o.paste(in)
	// The group's own list of rules still has the replaced ones, until a refresh.
	for _, f := range o.report().Findings {
		if f.Severity != results.Info {
			o.t.Errorf("after the fix: %+v", f)
		}
	}
	o.root("edge").run("apply", "-auto-approve", "-refresh-only")
	o.quiet()
}
