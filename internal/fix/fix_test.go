package fix_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/results"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

// elb is the command line that does something to targets of a group.
func elb(verb string, group *fakeaws.TargetGroup, ids ...string) string {
	line := "aws elbv2 " + verb + " --target-group-arn " + group.ARN + " --targets"
	for _, id := range ids {
		line += fmt.Sprintf(" Id=%s,Port=%d", id, group.Port)
	}
	return line + " --region " + group.Owner.Name
}

// awsCalls pastes the fix, and returns what it asks of AWS.
func (t *terminal) awsCalls() []string {
	t.Helper()
	return slices.DeleteFunc(lines(t.paste(t.Fix()...)), func(line string) bool { return !strings.HasPrefix(line, "aws ") })
}

const wait = "wait target-in-service"

func TestFixTargets(t *testing.T) {
	Cases{
		"it registers, checks, and only then removes": func(w *World) {
			l, sh := w.StoreLink(w.Link()), newTerminal(w)
			fresh := l.Endpoint.Move(w.A2, w.B2).IPs()
			want := []string{elb("register-targets", l.Group, fresh...), elb(wait, l.Group, fresh...), elb("deregister-targets", l.Group, l.IPs...)}
			w.Equal("calls", sh.awsCalls(), want)
			sh.fail = wait
			w.Equal("calls when the check fails", sh.awsCalls(), want[:2])
			sh.fail = " register-targets"
			w.Equal("calls when registering fails", sh.awsCalls(), want[:1])
		},
		"a deregistered target is put back": func(w *World) {
			l := w.StoreLink(w.Link())
			l.Group.Deregister(l.IPs[0])
			w.Equal("calls", newTerminal(w).awsCalls(), []string{elb("register-targets", l.Group, l.IPs[0]), elb(wait, l.Group, l.IPs[0])})
		},
		"each port is registered, and targets that nothing checks are not waited for": func(w *World) {
			l := w.StoreLink(w.LinkTo(w.VPC.Endpoint("sqs", w.A)))
			second := fakeaws.Target{ID: l.IPs[0], Port: 8443}
			w.Store("more", l.Group.RegisterTargets(second).RecordAttachment("aws_lb_target_group_attachment.x", second))
			l.Balancer.Delete()
			l.Endpoint.Move(w.A2)
			both := func(verb, ip string) string {
				return strings.Replace(elb(verb, l.Group, ip, ip), "=443 --region", "=8443 --region", 1)
			}
			w.Equal("calls", newTerminal(w).awsCalls(),
				[]string{both("register-targets", "10.0.11.4"), both("describe-target-health", "10.0.11.4"), both("deregister-targets", l.IPs[0])})
		},
		"a dead target is not put back": func(w *World) {
			w.Store("app", Declare(w.Web(), "10.0.1.99")...)
			w.Equal("calls", newTerminal(w).awsCalls(), []string(nil))
		},
		"the good targets are checked before a bad one goes": func(w *World) {
			good := w.A.ENI().IP
			group := w.Web(good, "10.0.1.99")
			w.Store("app", Declare(group, good, "10.0.1.99")...)
			w.Equal("calls", newTerminal(w).awsCalls(), []string{elb(wait, group, good), elb("deregister-targets", group, "10.0.1.99")})
		},
		"the last healthy target stays, though it is the wrong ENI": func(w *World) {
			l := w.StoreLink(w.Link())
			l.Endpoint.Delete()
			w.A.ENI(l.IPs[0])
			w.Equal("calls", newTerminal(w).awsCalls(), []string{"aws elbv2 describe-target-health --target-group-arn " + l.Group.ARN + " --region us-east-1"})
		},
		"an extra target goes only while a declared one is healthy": func(w *World) {
			declared, extra := w.A.ENI().IP, w.B.ENI().IP
			group, sh := w.Web(declared, extra), newTerminal(w)
			w.Store("app", Declare(group, declared)...)
			w.Equal("calls", sh.awsCalls(), []string{elb(wait, group, declared), elb("deregister-targets", group, extra)})
			group.SetHealth("unhealthy", declared)
			w.Equal("calls when only the extra one is healthy", sh.awsCalls(), []string(nil))
		},
		"a target that another state may declare stays": func(w *World) {
			l := w.StoreLink(w.Link())
			l.Group.Register(w.A.ENI().IP)
			w.Damage("other")
			w.Equal("calls", newTerminal(w).awsCalls(), []string(nil))
		},
		"a repair by hand is not undone": func(w *World) {
			l := w.StoreLink(w.Link())
			l.Group.Register(l.Endpoint.Move(w.A, w.B2).IPs()...).Deregister(l.IPs[1])
			w.Equal("calls", newTerminal(w).awsCalls(), []string(nil))
		},
		"nor is one that leads to a central endpoint": func(w *World) {
			hub := NewNetwork(w.Home, "10.1")
			l := w.StoreLink(w.LinkTo(hub.VPC.Endpoint("sqs", hub.A, hub.B)))
			l.Group.Register(l.Endpoint.Move(hub.A, hub.B2).IPs()...).Deregister(l.IPs[1])
			w.Equal("calls", newTerminal(w).awsCalls(), []string(nil))
		},
		"an address outside the VPC is registered for all zones": func(w *World) {
			hub := NewNetwork(w.Home, "10.1")
			l := w.StoreLink(w.LinkTo(hub.VPC.Endpoint("sqs", hub.A)))
			l.Endpoint.Move(hub.A2)
			w.Equal("first call", newTerminal(w).awsCalls()[0],
				strings.Replace(elb("register-targets", l.Group, "10.1.11.4"), "443", "443,AvailabilityZone=all", 1))
		},
	}.Run(t)
}

var planStep = regexp.MustCompile(`^# Save a plan.*\n# .* state s3://states/(\w+)\.tfstate`)

// applied returns the states that the fix applies, in order.
func applied(w *World) (states []string) {
	w.Helper()
	for _, step := range w.Fix() {
		if m := planStep.FindStringSubmatch(step); m != nil {
			states = append(states, m[1])
		}
	}
	return states
}

// In each case the states' names sort against the right order.
func TestFixOrderOfStates(t *testing.T) {
	Cases{
		"the subnet, the endpoint, its lookup, then the targets": func(w *World) {
			l := w.Link()
			w.Store("vpc", w.B.Record("aws_subnet.b"))
			w.Store("network", l.Upstream()[0])
			w.Store("lookup", l.Upstream()[1:]...)
			w.Store("edge", l.Downstream()...)
			w.B.Delete()
			w.Equal("states", applied(w), []string{"vpc", "network", "lookup", "edge"})
		},
		"the group before its attachments": func(w *World) {
			group := w.Web()
			w.Store("groups", Declare(group)...)
			w.Store("app", group.RecordTarget("aws_lb_target_group_attachment.x", "10.0.1.4"))
			group.Delete()
			w.Equal("states", applied(w), []string{"groups", "app"})
		},
		"the ENI, its lookup, then a remote state": func(w *World) {
			eni := w.A.ENI()
			w.Store("network", eni.Record("aws_network_interface.x"))
			w.Store("lookup", eni.Record("data.aws_network_interface.x"))
			w.Store("app", RemoteState(map[string]any{"eni": eni.ID}), Holding("aws_route.x", "network_interface_id", eni.ID))
			eni.Delete()
			w.Equal("states", applied(w), []string{"network", "lookup", "app"})
		},
		"the attachment before its route": func(w *World) {
			tr := w.Transit(w.Home)
			w.Store("spoke", tr.Attachment.Record(AttachmentAddress))
			w.Store("hub", tr.Gateway.Record(GatewayAddress), tr.Route.Record(RouteAddress))
			tr.Attachment.Delete()
			w.Equal("states", applied(w), []string{"spoke", "hub"})
		},
	}.Run(t)
}

func storeAt(w *World, key string, resources ...fakeaws.Resource) {
	state := fakeaws.NewState(resources...)
	state.Lineage = lineage
	w.Bucket.Put(key, state.JSON())
}

func terraformCalls(tool, dir, workspace string) (calls []call) {
	for _, line := range []string{tool + " state pull", tool + " plan -out=enidrift.tfplan", tool + " show -json enidrift.tfplan",
		"enidrift plan -", tool + " apply enidrift.tfplan"} {
		calls = append(calls, call{dir, workspace, strings.Fields(line)})
	}
	return calls
}

func TestFixTerraform(t *testing.T) {
	Cases{
		"a saved plan is checked before it is applied": func(w *World) {
			sh := newTerminal(w)
			storeAt(w, "vpc.tfstate", w.A.Record("aws_subnet.a"))
			w.A.Delete()
			want := terraformCalls("terraform", sh.home, "")
			w.Equal("calls", sh.paste(w.Fix()...), want)
			sh.fail = "enidrift plan -"
			w.Equal("calls when the check objects", sh.paste(w.Fix()...), want[:4])
			sh.lineage = "another"
			w.Equal("calls of the first step in another state's folder", sh.paste(w.Fix()[0]), want[:1])
			w.Equal("the step explains that stop", strings.Contains(w.Fix()[0], "# It stops unless this folder holds"), true)
		},
		"the first root that matches says where and how": func(w *World) {
			sh := newTerminal(w)
			storeAt(w, "env:/prod/vpc.tfstate", w.A.Record("aws_subnet.a"))
			storeAt(w, "web.tfstate", w.A.Record("data.aws_subnet.a"))
			w.A.Delete()
			vpc, rest := sh.mkdir("vpc"), sh.mkdir("rest")
			w.Options.Roots = []results.Root{{State: "s3://states/**/vpc.tfstate", Dir: "vpc", Command: "tofu"}, {State: "**", Dir: "rest", Workspace: "live"}}
			w.Equal("calls", sh.paste(w.Fix()...), append(terraformCalls("tofu", vpc, "prod"), terraformCalls("terraform", rest, "live")...))
		},
		"OpenTofu's state is applied with tofu": func(w *World) {
			state := fakeaws.NewState(w.A.Record("aws_subnet.a"))
			state.Lineage = lineage
			w.Bucket.Put("vpc.tfstate", []byte(strings.ReplaceAll(string(state.JSON()), "registry.terraform.io", "registry.opentofu.org")))
			w.A.Delete()
			sh := newTerminal(w)
			w.Equal("calls", sh.paste(w.Fix()...), terraformCalls("tofu", sh.home, ""))
		},
		"a moved endpoint is only refreshed, unless its own state has targets to warn of": func(w *World) {
			l := w.StoreLink(w.Link())
			whole := append(l.Upstream(), l.Downstream()...)
			l.Endpoint.Move(w.A2, w.B2)
			w.Equal("the endpoint's plan is a refresh", strings.HasSuffix(w.Fix()[1], "-refresh-only"), true)
			w.Equal("refreshes", strings.Count(strings.Join(w.Fix(), "\n"), "-refresh-only"), 1)
			w.Store("network", whole...)
			w.Store("edge")
			w.Equal("refreshes of one whole state", strings.Count(strings.Join(w.Fix(), "\n"), "-refresh-only"), 0)
		},
		"nothing runs if the folder is missing": func(w *World) {
			storeAt(w, "vpc.tfstate", w.A.Record("aws_subnet.a"))
			w.A.Delete()
			w.Options.Roots = []results.Root{{State: "**", Dir: "missing"}}
			w.Equal("calls", newTerminal(w).paste(w.Fix()...), []call(nil))
		},
		"hard-coded addresses are edited first": func(w *World) {
			l := w.StoreLink(w.Link())
			derived := l.Downstream()
			for i := range derived[1:] {
				derived[1+i] = derived[1+i].DependsOn("data.terraform_remote_state.network")
			}
			l.Endpoint.Move(w.A2, w.B2)
			const edit = "The targets of aws_lb_target_group_attachment.api look hard-coded"
			w.Equal("edits", strings.Count(strings.Join(w.Fix(), "\n"), edit), 1)
			w.Store("edge", derived...)
			w.Equal("edits when they are derived", strings.Count(strings.Join(w.Fix(), "\n"), edit), 0)
		},
		"each step names its own account, region and state": func(w *World) {
			hub := NewNetwork(w.Cloud.Region(w.Other().Account, OtherRegion), "10.1")
			w.StoreLink(w.LinkTo(hub.VPC.Endpoint("sqs", hub.A))).Endpoint.Move(hub.A2)
			var places []string
			for _, step := range w.Fix() {
				places = append(places, strings.Split(step, "\n")[1])
			}
			edge := "# Account 111111111111, region us-east-1, state " + StateURL("edge")
			network := "# Account 222222222222, region eu-west-1, state " + StateURL("network")
			w.Equal("places", places, []string{edge, network, network, edge, edge})
		},
	}.Run(t)
}

// Any text that escapes its quotes calls the aws stub, and so shows among the calls.
func TestFixQuoting(t *testing.T) {
	all := Cases{}
	for name, text := range map[string]string{
		"single quotes": "a'; aws oops; '", "double quotes": `a"; aws oops; "`, "substitutions": "$(aws oops)`aws oops`${HOME}",
		"newlines": "a\naws oops\n", "a return": "a\raws oops", "a backslash": `a\`, "an option": "-x *", "a format": "%s%d",
	} {
		all[name] = func(w *World) {
			l, sh := w.Link(), newTerminal(w)
			module := fmt.Sprintf("module.m[%q].", text)
			storeAt(w, "env:/"+text+"/"+text+".tfstate", l.Endpoint.Record(module+"aws_vpc_endpoint.api"),
				l.Group.RecordTarget(module+"aws_lb_target_group_attachment.a", l.IPs[0]), l.Group.RecordTarget(module+"aws_lb_target_group_attachment.b", l.IPs[1]),
				Holding(module+"aws_route.x", "network_interface_id", l.ENIs[0]))
			w.Options.Roots = []results.Root{{State: "**", Dir: text}}
			dir, fresh := sh.mkdir(text), l.Endpoint.Move(w.A2, w.B2).IPs()

			var want []call
			for _, line := range []string{elb("register-targets", l.Group, fresh...), elb(wait, l.Group, fresh...), elb("deregister-targets", l.Group, l.IPs...)} {
				want = append(want, call{sh.home, "", strings.Fields(line)})
			}
			want = append(want, terraformCalls("terraform", dir, text)...)
			check := &want[len(want)-2]
			check.Args = append(check.Args, "--dead-address", l.IPs[0], "--dead-address", l.IPs[1])
			script := strings.Join(w.Fix(), "\n")
			w.Equal("calls", sh.paste(script), want)
			// An interactive zsh takes # for a command, and expands what follows it.
			w.Equal("calls when comments are run", sh.paste(regexp.MustCompile(`(?m)^# `).ReplaceAllString(script, ": ")), want)
		}
	}
	all.Run(t)
}
