package app

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/results"
)

func TestExitCodes(t *testing.T) {
	w := newWorld(t)
	p := w.stored("a.tfstate")
	w.audit().want(exitClean, nil)

	p.group.Register(p.subnets[0].ENI().IP)
	warning := map[string]int{"target-unmanaged": 1}
	for failOn, exit := range map[string]int{"info": exitFindings, "warning": exitFindings, "critical": exitClean, "never": exitClean} {
		w.audit("--fail-on", failOn).want(exit, warning)
	}
	// An unreadable state makes that finding info.
	w.bucket.Put("b.tfstate", []byte("{"))
	for failOn, exit := range map[string]int{"info": exitFindings, "warning": exitGaps, "critical": exitGaps, "never": exitClean} {
		w.audit("--fail-on", failOn).want(exit, warning, "state-unreadable")
	}

	p.move()
	w.webhook().Revoke()
	if o := w.audit("--fail-on", "never"); o.exit != exitFailed || len(o.report.Findings) == 0 {
		t.Errorf("an undelivered audit exited %d with %d findings, want 1 and its report", o.exit, len(o.report.Findings))
	}
}

func TestFlagsBeatVariablesWhichBeatTheFile(t *testing.T) {
	w := newWorld(t)
	w.stored("broken/a.tfstate").move()
	w.stored("fine/a.tfstate")
	w.stored("fine/b.tfstate")
	w.env["ENIDRIFT_CONFIG"] = w.file("enidrift.yaml", "states: [s3://states/broken/]\nfail_on: never\nschedule: '@hourly'")
	for _, step := range []struct {
		variable, value string
		args            []string
		exit            int
		text            string
	}{
		{"ENIDRIFT_ONCE", "true", nil, exitClean, "moved to other subnets"},
		{"ENIDRIFT_FAIL_ON", "critical", nil, exitFindings, ""},
		{"ENIDRIFT_FORMAT", "sarif", []string{"--fail-on", "never"}, exitClean, `"2.1.0"`},
		{"ENIDRIFT_STATE", "s3://states/fine/{a,c}.tfstate, s3://states/fine/b.tfstate", []string{"--format=text"}, exitClean, "2 of 2 states"},
		{"ENIDRIFT_EXCLUDE", "", []string{"--state", "s3://states/broken/"}, exitFindings, ""},
	} {
		w.env[step.variable] = step.value
		if o := w.run(step.args...).says(step.text); o.exit != step.exit {
			t.Errorf("after %s: exit %d, want %d\n%s", step.variable, o.exit, step.exit, o.stderr)
		}
	}
}

func TestUsualMistakesGetOneMessage(t *testing.T) {
	w := newWorld(t)
	w.stored("a.tfstate").move()
	const state = "--state=" + allStates
	for _, mistake := range []struct {
		args []string
		says string
	}{
		{nil, "enidrift demo"},
		{[]string{"--stat", "x"}, "did you mean --state?"},
		{[]string{"-state", "x"}, "did you mean --state?"},
		{[]string{"--profile", "x"}, "AWS_PROFILE"},
		{[]string{"docter"}, "enidrift doctor"},
		{[]string{"terraform.tfstate"}, "--state"},
		{[]string{state, "--timeout", "10"}, "such as 90s"},
		{[]string{state, "--format", "yaml"}, "sarif"},
		{[]string{state, "--shard", "3/3"}, "shard"},
		{[]string{state, "--slack-channel", "x"}, "SLACK_BOT_TOKEN"},
		{[]string{state, "--config", "nope.yaml"}, "does not exist"},
		{[]string{state, w.config("\nrole_nme: x")}, "role_name"},
		{[]string{state, w.config("ignore: [{rule: target-danglng, reason: x}]")}, "did you mean target-dangling?"},
		{[]string{state, w.config("ignore: [{gap: broken, reason: x}]")}, "state-unreadable"},
		{[]string{"--state", "s3://stats/"}, "bucket does not exist"},
		{[]string{"--state", "s3://states/nope/"}, "No Terraform state was found"},
		{[]string{"--state", "gs://states/"}, "not supported"},
		{[]string{"--state", "nope.tfstate"}, "no such file"},
		{[]string{state, "--exclude", "*"}, "--exclude"},
		{[]string{"rules", "eni-danglin"}, "did you mean eni-dangling?"},
		{[]string{"plan"}, "terraform show -json"},
		{[]string{"plan", "nope.json"}, "terraform show -json"},
		{[]string{"plan", w.file("plan.out", "PK\x03\x04")}, "terraform show -json"},
	} {
		t.Run(strings.Join(mistake.args, " "), func(t *testing.T) {
			o := w.run(mistake.args...)
			o.t = t
			o.fails(mistake.says)
		})
	}

	w.env["SLACK_BOT_TOKEN"], w.env["SLACK_API_URL"] = fakeaws.SlackToken, w.Slack().APIURL()
	w.Slack().Channel("private").Leave()
	w.run(state, "--slack-channel", "private").fails("/invite")
	clear(w.env)

	t.Setenv("AWS_REGION", "")
	t.Setenv("AWS_DEFAULT_REGION", "")
	w.audit().want(exitFindings, moved)
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "")
	w.run(state).fails("No AWS credentials", "AWS_PROFILE")
	w.run("--state", w.file("a.tfstate", string(w.path(w.home).state()))).fails("No AWS credentials")
}

func TestSlackHearsOfDriftOnly(t *testing.T) {
	w := newWorld(t)
	w.webhook()
	p := w.stored("a.tfstate")
	w.audit().want(exitClean, nil)
	w.wantPosts(0, "")

	p.move()
	memory := filepath.Join(t.TempDir(), "memory.json")
	if o := w.audit("--dry-run", "--memory", memory).want(exitFindings, moved); !strings.Contains(o.stderr, "0 of 2 targets") {
		t.Errorf("the preview is not on standard error:\n%s", o.stderr)
	}
	w.wantPosts(0, "")
	w.audit("--memory", memory)
	w.wantPosts(1, "0 of 2 targets")
}

func TestIncidentLifeWithMemory(t *testing.T) {
	w := newWorld(t)
	w.webhook()
	p := w.path(w.home)
	// No state ever records the endpoint's addresses.
	w.bucket.Put("edge.tfstate", fakeaws.NewState(p.targets()...).JSON())
	w.stored("other.tfstate")
	memory := "--memory=s3://states/memory.json"
	w.audit(memory).want(exitClean, nil)

	old := p.endpoint.IPs()[0]
	p.move()
	w.audit(memory).want(exitFindings, map[string]int{"target-dangling": 2, "endpoint-eni-unregistered": 2, "target-group-down": 1})
	w.audit(memory)
	w.wantPosts(1, "dead addresses")

	t.Log("what is not checked is not resolved")
	w.audit(memory, "--state", "s3://states/other.tfstate").want(exitClean, nil)
	w.audit(memory, "--region", "eu-west-1").want(exitClean, nil)
	w.wantPosts(1, "")
	allow := w.Inject(fakeaws.Fault{Kind: fakeaws.Denied, Action: "DescribeTargetHealth"})
	w.audit(memory)
	w.audit(memory)
	w.wantPosts(2, "DescribeTargetHealth")
	allow()

	p.subnets[0].ENI(old)
	w.audit(memory).want(exitFindings, map[string]int{"target-reassigned": 1, "target-dangling": 1, "endpoint-eni-unregistered": 2})
	w.wantPosts(3, "wrong ENI")

	p.retarget()
	w.bucket.Put("edge.tfstate", fakeaws.NewState(p.targets()...).JSON())
	w.audit(memory).want(exitClean, nil)
	w.audit(memory)
	w.wantPosts(4, "Resolved")
	w.wantPosts(4, "2 of 2 targets ok")
}

func TestFailedRunIsPostedOnce(t *testing.T) {
	w := newWorld(t)
	w.webhook()
	memory := "--memory=" + filepath.Join(t.TempDir(), "memory.json")
	w.audit(memory)
	w.audit(memory).fails("No Terraform state")
	w.wantPosts(1, "No Terraform state")
}

func TestInterruptedRunReportsNothing(t *testing.T) {
	w := newWorld(t)
	w.webhook()
	w.stored("a.tfstate")
	ctx, interrupt := context.WithCancel(t.Context())
	w.on("DescribeTargetHealth", 1, interrupt)
	w.runWith(ctx, "--state", allStates).fails("interrupted")
	w.wantPosts(0, "")
}

func TestMonitorsHearOfEachRun(t *testing.T) {
	w := newWorld(t)
	var requests output
	monitor := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = requests.Write([]byte(r.URL.Path + " ")) }))
	defer monitor.Close()
	args := []string{"--pushgateway", monitor.URL, "--pushgateway-job", "payments", "--heartbeat-url", monitor.URL + "/beat"}

	w.audit(args...)
	w.stored("a.tfstate").move()
	w.audit(append(args, "--dry-run")...)
	w.audit(args...)
	const push = "/metrics/job/payments/shard/0 "
	if got := requests.String(); got != push+push+"/beat " {
		t.Errorf("the monitors got %q, want a push for the failed run, and a push and a ping for the last", got)
	}
}

func TestSecretsStayOutOfEveryOutput(t *testing.T) {
	const secret = "hunter2"
	w := newWorld(t)
	hook := w.webhook()
	p := w.path(w.home)
	state := fakeaws.NewState(append(p.network(), fakeaws.Output("password", secret), fakeaws.Generic("aws_db_instance.a", map[string]any{"password": secret}),
		w.home.RecordSubnets("data.aws_subnets.a", fakeaws.Filter{Name: "tag:Key", Values: []string{secret}}).With("ids", []string{p.subnets[0].ID}))...).JSON()
	w.bucket.Put("a.tfstate", state)
	w.bucket.Put("b.tfstate", []byte(`{"version": 4, "serial": 1, "outputs": {"`+secret+`": `+secret+`}}`))
	w.bucket.Put("evil\x1b[2J\n<!channel>.tfstate", state)
	p.move()

	for _, format := range flagChoices["format"] {
		o := w.run("--state", allStates, "--format", format, "--log-level", "debug")
		all := o.stdout + o.stderr + w.Slack().Messages()[0].Content()
		for _, leak := range []string{secret, hook.URL(), "\x1b"} {
			if o.exit != exitFindings || strings.Contains(all, leak) {
				t.Errorf("%s: exit %d; the output must not hold %q:\n%s", format, o.exit, leak, all)
			}
		}
	}
	if post := w.Slack().Messages()[0].Content(); strings.Contains(post, "<!channel>") {
		t.Errorf("a state key pings the channel:\n%s", post)
	}
}

func TestDemoIgnoresTheUsersSettings(t *testing.T) {
	w := newWorld(t)
	w.webhook()
	w.env["ENIDRIFT_CONFIG"], w.env["ENIDRIFT_FORMAT"] = "nope.yaml", "sarif"
	t.Setenv("AWS_PROFILE", "nope")
	t.Setenv("AWS_ENDPOINT_URL_EC2", w.URL)
	w.run("demo").says("moved to other subnets", "Slack webhook")

	o := w.run("demo", "--format", "json")
	if err := json.Unmarshal([]byte(o.stdout), &o.report); err != nil {
		t.Fatal(err)
	}
	want := map[string]int{"security-group-mismatch": 1, "tgw-association-mismatch": 2, "tgw-attachment-mismatch": 1, "tgw-route-mismatch": 1,
		"route-mismatch": 1, "tgw-lookup-stale": 1, "pinned-ip-taken": 1, "eni-dangling": 1}
	for rule, n := range moved {
		want[rule] += n
	}
	o.want(exitClean, want)
	if len(w.CallCounts()) > 0 || len(o.report.Incidents) != 5 {
		t.Errorf("the demo called the user's endpoint %v, and found %d incidents", w.CallCounts(), len(o.report.Incidents))
	}
}

func TestPlanCommand(t *testing.T) {
	w := newWorld(t)
	plan := func(args ...string) outcome {
		o := w.run(append([]string{"plan", "--format", "json"}, args...)...)
		if err := json.Unmarshal([]byte(o.stdout), &o.report); err != nil {
			t.Fatalf("%v\n%s", err, o.stderr)
		}
		return o
	}
	const plans, states = "../preflight/testdata/", "../tfstate/testdata/"
	w.env["ENIDRIFT_STATE"] = allStates
	plan(plans+"first-apply.json").want(exitClean, nil)
	own := plan(plans+"move-subnets-aws5.json").says("plan-stale-eni", "plan-target-outage")
	if len(w.CallCounts()) > 0 || own.exit != exitFindings {
		t.Errorf("exit %d, after calling AWS %v", own.exit, w.CallCounts())
	}

	w.bucket.Put("flow-logs.tfstate", fakeaws.NewState(fakeaws.Generic("aws_flow_log.api", map[string]any{"eni_id": "eni-57a64720540173902"})).JSON())
	others := plan(plans+"move-subnets-aws5.json", "--state", allStates, "--state", states+"opentofu-encrypted.tfstate").report
	if !slices.ContainsFunc(others.Findings, func(f results.Finding) bool { return f.State == allStates+"flow-logs.tfstate" }) || len(others.Gaps) != 1 {
		t.Errorf("want a finding in the other state and a gap for the encrypted one: %+v", others)
	}

	w.stdin = `{"format_version": "1.2", "errored": true, "planned_values": {}, "configuration": {"root_module": {}}}`
	plan("-").want(exitGaps, nil, "plan-errored")
}

func TestHelpVersionRulesAndCompletion(t *testing.T) {
	w := newWorld(t)
	w.run("--help").says("Examples:", "--confirm-after", "Exit codes")
	w.run("version").says("enidrift ")
	w.run("rules").says(ruleIDs()...)
	w.run("rules", "target-dangling").says("Quiet for:", "Draining")
	w.run("completion", "bash").says("__complete")
	w.run("__complete", "--fail-on", "").says("critical")
}
