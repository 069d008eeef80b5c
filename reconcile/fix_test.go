package reconcile_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/reconcile"
)

// elb is the command line that does something to targets of a group.
func elb(verb string, group *fakeaws.TargetGroup, ids ...string) string {
	line := "aws elbv2 " + verb + " --target-group-arn " + group.ARN + " --targets"
	for _, id := range ids {
		line += fmt.Sprintf(" Id=%s,Port=%d", id, group.Port)
	}
	return line + " --region " + group.Owner.Name
}

func (w *world) fix() []string {
	w.Helper()
	return w.incident(w.audit()).Fix
}

// awsCalls pastes the fix, and returns what it asks of AWS.
func (t *terminal) awsCalls() []string {
	t.Helper()
	return slices.DeleteFunc(lines(t.paste(t.fix()...)), func(line string) bool { return !strings.HasPrefix(line, "aws ") })
}

const wait = "wait target-in-service"

func TestFixTargets(t *testing.T) {
	cases{
		"it registers, checks, and only then removes": func(w *world) {
			l, sh := w.storeLink(w.link()), w.terminal()
			fresh := l.endpoint.Move(w.a2, w.b2).IPs()
			want := []string{elb("register-targets", l.group, fresh...), elb(wait, l.group, fresh...), elb("deregister-targets", l.group, l.ips...)}
			w.equal("calls", sh.awsCalls(), want)
			sh.fail = wait
			w.equal("calls when the check fails", sh.awsCalls(), want[:2])
			sh.fail = " register-targets"
			w.equal("calls when registering fails", sh.awsCalls(), want[:1])
		},
		"a deregistered target is put back": func(w *world) {
			l := w.storeLink(w.link())
			l.group.Deregister(l.ips[0])
			w.equal("calls", w.terminal().awsCalls(), []string{elb("register-targets", l.group, l.ips[0]), elb(wait, l.group, l.ips[0])})
		},
		"each port is registered, and targets that nothing checks are not waited for": func(w *world) {
			l := w.storeLink(w.linkTo(w.vpc.Endpoint("sqs", w.a)))
			second := fakeaws.Target{ID: l.ips[0], Port: 8443}
			w.store("more", l.group.RegisterTargets(second).RecordAttachment("aws_lb_target_group_attachment.x", second))
			l.balancer.Delete()
			l.endpoint.Move(w.a2)
			both := func(verb, ip string) string {
				return strings.Replace(elb(verb, l.group, ip, ip), "=443 --region", "=8443 --region", 1)
			}
			w.equal("calls", w.terminal().awsCalls(),
				[]string{both("register-targets", "10.0.11.4"), both("describe-target-health", "10.0.11.4"), both("deregister-targets", l.ips[0])})
		},
		"a dead target is not put back": func(w *world) {
			w.store("app", declare(w.web(), "10.0.1.99")...)
			w.equal("calls", w.terminal().awsCalls(), []string(nil))
		},
		"the good targets are checked before a bad one goes": func(w *world) {
			l := w.storeLink(w.link())
			l.endpoint.Move(w.a)
			w.equal("calls", w.terminal().awsCalls(), []string{elb(wait, l.group, l.ips[0]), elb("deregister-targets", l.group, l.ips[1])})
		},
		"the last healthy target stays, though it is the wrong ENI": func(w *world) {
			l := w.storeLink(w.link())
			l.endpoint.Delete()
			w.a.ENI(l.ips[0])
			w.equal("calls", w.terminal().awsCalls(), []string{"aws elbv2 describe-target-health --target-group-arn " + l.group.ARN + " --region us-east-1"})
		},
		"an extra target goes only while a declared one is healthy": func(w *world) {
			declared, extra := w.a.ENI().IP, w.b.ENI().IP
			group, sh := w.web(declared, extra), w.terminal()
			w.store("app", declare(group, declared)...)
			w.equal("calls", sh.awsCalls(), []string{elb(wait, group, declared), elb("deregister-targets", group, extra)})
			group.SetHealth("unhealthy", declared)
			w.equal("calls when only the extra one is healthy", sh.awsCalls(), []string(nil))
		},
		"a target that another state may declare stays": func(w *world) {
			l := w.storeLink(w.link())
			l.group.Register(w.a.ENI().IP)
			w.damage("other")
			w.equal("calls", w.terminal().awsCalls(), []string(nil))
		},
		"a repair by hand is not undone": func(w *world) {
			l := w.storeLink(w.link())
			l.group.Register(l.endpoint.Move(w.a, w.b2).IPs()...).Deregister(l.ips[1])
			w.equal("calls", w.terminal().awsCalls(), []string(nil))
		},
		"nor is one that leads to a central endpoint": func(w *world) {
			hub := newNetwork(w.home, "10.1")
			l := w.storeLink(w.linkTo(hub.vpc.Endpoint("sqs", hub.a, hub.b)))
			l.group.Register(l.endpoint.Move(hub.a, hub.b2).IPs()...).Deregister(l.ips[1])
			w.equal("calls", w.terminal().awsCalls(), []string(nil))
		},
		"an address outside the VPC is registered for all zones": func(w *world) {
			hub := newNetwork(w.home, "10.1")
			l := w.storeLink(w.linkTo(hub.vpc.Endpoint("sqs", hub.a)))
			l.endpoint.Move(hub.a2)
			w.equal("first call", w.terminal().awsCalls()[0],
				strings.Replace(elb("register-targets", l.group, "10.1.11.4"), "443", "443,AvailabilityZone=all", 1))
		},
	}.run(t)
}

var planStep = regexp.MustCompile(`^# Save a plan.*\n# .* state s3://states/(\w+)\.tfstate`)

// applied returns the states that the fix applies, in order.
func (w *world) applied() (states []string) {
	w.Helper()
	for _, step := range w.fix() {
		if m := planStep.FindStringSubmatch(step); m != nil {
			states = append(states, m[1])
		}
	}
	return states
}

// In each case the states' names sort against the right order.
func TestFixOrderOfStates(t *testing.T) {
	cases{
		"the subnet, the endpoint, its lookup, then the targets": func(w *world) {
			l := w.link()
			w.store("vpc", w.b.Record("aws_subnet.b"))
			w.store("network", l.upstream()[0])
			w.store("lookup", l.upstream()[1:]...)
			w.store("edge", l.downstream()...)
			w.b.Delete()
			w.equal("states", w.applied(), []string{"vpc", "network", "lookup", "edge"})
		},
		"the group before its attachments": func(w *world) {
			group := w.web()
			w.store("groups", declare(group)...)
			w.store("app", group.RecordTarget("aws_lb_target_group_attachment.x", "10.0.1.4"))
			group.Delete()
			w.equal("states", w.applied(), []string{"groups", "app"})
		},
		"the ENI, its lookup, then a remote state": func(w *world) {
			eni := w.a.ENI()
			w.store("network", eni.Record("aws_network_interface.x"))
			w.store("lookup", eni.Record("data.aws_network_interface.x"))
			w.store("app", remoteState(map[string]any{"eni": eni.ID}), holding("aws_route.x", "network_interface_id", eni.ID))
			eni.Delete()
			w.equal("states", w.applied(), []string{"network", "lookup", "app"})
		},
		"the attachment before its route": func(w *world) {
			tr := w.transit(w.home)
			w.store("spoke", tr.attachment.Record(attachmentAddress))
			w.store("hub", tr.gateway.Record(gatewayAddress), tr.route.Record(routeAddress))
			tr.attachment.Delete()
			w.equal("states", w.applied(), []string{"spoke", "hub"})
		},
	}.run(t)
}

func (w *world) storeAt(key string, resources ...fakeaws.Resource) {
	state := fakeaws.NewState(resources...)
	state.Lineage = lineage
	w.bucket.Put(key, state.JSON())
}

func terraformCalls(tool, dir, workspace string) (calls []call) {
	for _, line := range []string{tool + " state pull", tool + " plan -out=enidrift.tfplan", tool + " show -json enidrift.tfplan",
		"enidrift plan -", tool + " apply enidrift.tfplan"} {
		calls = append(calls, call{dir, workspace, strings.Fields(line)})
	}
	return calls
}

func TestFixTerraform(t *testing.T) {
	cases{
		"a saved plan is checked before it is applied": func(w *world) {
			sh := w.terminal()
			w.storeAt("vpc.tfstate", w.a.Record("aws_subnet.a"))
			w.a.Delete()
			want := terraformCalls("terraform", sh.home, "")
			w.equal("calls", sh.paste(w.fix()...), want)
			sh.fail = "enidrift plan -"
			w.equal("calls when the check objects", sh.paste(w.fix()...), want[:4])
			sh.lineage = "another"
			w.equal("calls of the first step in another state's folder", sh.paste(w.fix()[0]), want[:1])
			w.equal("the step explains that stop", strings.Contains(w.fix()[0], "# If grep prints nothing"), true)
		},
		"the first root that matches says where and how": func(w *world) {
			sh := w.terminal()
			w.storeAt("env:/prod/vpc.tfstate", w.a.Record("aws_subnet.a"))
			w.storeAt("web.tfstate", w.a.Record("data.aws_subnet.a"))
			w.a.Delete()
			vpc, rest := sh.mkdir("vpc"), sh.mkdir("rest")
			w.options.Roots = []reconcile.Root{{State: "s3://states/**/vpc.tfstate", Dir: "vpc", Command: "tofu"}, {State: "**", Dir: "rest", Workspace: "live"}}
			w.equal("calls", sh.paste(w.fix()...), append(terraformCalls("tofu", vpc, "prod"), terraformCalls("terraform", rest, "live")...))
		},
		"OpenTofu's state is applied with tofu": func(w *world) {
			state := fakeaws.NewState(w.a.Record("aws_subnet.a"))
			state.Lineage = lineage
			w.bucket.Put("vpc.tfstate", []byte(strings.ReplaceAll(string(state.JSON()), "registry.terraform.io", "registry.opentofu.org")))
			w.a.Delete()
			sh := w.terminal()
			w.equal("calls", sh.paste(w.fix()...), terraformCalls("tofu", sh.home, ""))
		},
		"a moved endpoint is only refreshed, unless its own state has targets to warn of": func(w *world) {
			l := w.storeLink(w.link())
			whole := append(l.upstream(), l.downstream()...)
			l.endpoint.Move(w.a2, w.b2)
			w.equal("the endpoint's plan is a refresh", strings.HasSuffix(w.fix()[1], "-refresh-only"), true)
			w.equal("refreshes", strings.Count(strings.Join(w.fix(), "\n"), "-refresh-only"), 1)
			w.store("network", whole...)
			w.store("edge")
			w.equal("refreshes of one whole state", strings.Count(strings.Join(w.fix(), "\n"), "-refresh-only"), 0)
		},
		"nothing runs if the folder is missing": func(w *world) {
			w.storeAt("vpc.tfstate", w.a.Record("aws_subnet.a"))
			w.a.Delete()
			w.options.Roots = []reconcile.Root{{State: "**", Dir: "missing"}}
			w.equal("calls", w.terminal().paste(w.fix()...), []call(nil))
		},
		"hard-coded addresses are edited first": func(w *world) {
			l := w.storeLink(w.link())
			derived := l.downstream()
			for i := range derived[1:] {
				derived[1+i] = derived[1+i].DependsOn("data.terraform_remote_state.network")
			}
			l.endpoint.Move(w.a2, w.b2)
			const edit = "The targets of aws_lb_target_group_attachment.api look hard-coded"
			w.equal("edits", strings.Count(strings.Join(w.fix(), "\n"), edit), 1)
			w.store("edge", derived...)
			w.equal("edits when they are derived", strings.Count(strings.Join(w.fix(), "\n"), edit), 0)
		},
		"each step names its own account, region and state": func(w *world) {
			hub := newNetwork(w.cloud.Region(w.other().Account, otherRegion), "10.1")
			w.storeLink(w.linkTo(hub.vpc.Endpoint("sqs", hub.a))).endpoint.Move(hub.a2)
			var places []string
			for _, step := range w.fix() {
				places = append(places, strings.Split(step, "\n")[1])
			}
			edge := "# Account 111111111111, region us-east-1, state " + stateURL("edge")
			network := "# Account 222222222222, region eu-west-1, state " + stateURL("network")
			w.equal("places", places, []string{edge, network, network, edge, edge})
		},
	}.run(t)
}

// Any text that escapes its quotes calls the aws stub, and so shows among the calls.
func TestFixQuoting(t *testing.T) {
	all := cases{}
	for name, text := range map[string]string{
		"single quotes": "a'; aws oops; '", "double quotes": `a"; aws oops; "`, "substitutions": "$(aws oops)`aws oops`${HOME}",
		"newlines": "a\naws oops\n", "a return": "a\raws oops", "a backslash": `a\`, "an option": "-x *", "a format": "%s%d",
	} {
		all[name] = func(w *world) {
			l, sh := w.link(), w.terminal()
			module := fmt.Sprintf("module.m[%q].", text)
			w.storeAt("env:/"+text+"/"+text+".tfstate", l.endpoint.Record(module+"aws_vpc_endpoint.api"),
				l.group.RecordTarget(module+"aws_lb_target_group_attachment.a", l.ips[0]), l.group.RecordTarget(module+"aws_lb_target_group_attachment.b", l.ips[1]),
				holding(module+"aws_route.x", "network_interface_id", l.enis[0]))
			w.options.Roots = []reconcile.Root{{State: "**", Dir: text}}
			dir, fresh := sh.mkdir(text), l.endpoint.Move(w.a2, w.b2).IPs()

			var want []call
			for _, line := range []string{elb("register-targets", l.group, fresh...), elb(wait, l.group, fresh...), elb("deregister-targets", l.group, l.ips...)} {
				want = append(want, call{sh.home, "", strings.Fields(line)})
			}
			want = append(want, terraformCalls("terraform", dir, text)...)
			script := strings.Join(w.fix(), "\n")
			w.equal("calls", sh.paste(script), want)
			// An interactive zsh takes # for a command, and expands what follows it.
			w.equal("calls when comments are run", sh.paste(regexp.MustCompile(`(?m)^# `).ReplaceAllString(script, ": ")), want)
		}
	}
	all.run(t)
}
