package app

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/adrg/xdg"

	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/results"
)

// TestMain makes sure that no test can leave loopback: any request that tries goes to a closed port instead.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"HTTP_PROXY": "http://127.0.0.1:9", "HTTPS_PROXY": "http://127.0.0.1:9",
		"NO_PROXY": "", "no_proxy": "", "AWS_EC2_METADATA_DISABLED": "true"} {
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// world is a fake cloud with a state bucket, and a way to run the command line against it.
type world struct {
	*fakeaws.Cloud
	t      *testing.T
	home   *fakeaws.Region
	bucket *fakeaws.Bucket
	env    map[string]string
	stdin  string
	// paths counts the paths built, so that each gets its own CIDR.
	paths int
}

const (
	allStates    = "s3://states/"
	otherAccount = "222222222222"
)

func newWorld(t *testing.T) *world {
	t.Helper()
	w := &world{Cloud: fakeaws.New(), t: t, env: map[string]string{"ENIDRIFT_CONFIRM_AFTER": "0"}}
	if err := w.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.Close)
	// The SDK reads the process's own environment, where a developer may have a role or an endpoint of their own.
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
			_ = os.Unsetenv(name)
		}
	}
	for name, value := range w.Env() {
		t.Setenv(name, value)
	}
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	xdg.Reload()
	w.home, w.bucket = w.Region(fakeaws.DefaultAccount, "us-east-1"), w.Bucket("states", "us-east-1")
	return w
}

// path is an endpoint in two of four subnets, behind a load balancer.
type path struct {
	vpc      *fakeaws.VPC
	subnets  []*fakeaws.Subnet
	endpoint *fakeaws.Endpoint
	group    *fakeaws.TargetGroup
}

func (w *world) path(region *fakeaws.Region) *path {
	w.paths++
	p := &path{vpc: region.VPC(fmt.Sprintf("10.%d.0.0/16", w.paths))}
	for i, zone := range []string{"a", "b", "a", "b"} {
		p.subnets = append(p.subnets, p.vpc.Subnet(fmt.Sprintf("10.%d.%d.0/24", w.paths, i), zone))
	}
	p.endpoint = p.vpc.Endpoint("execute-api", p.subnets[:2]...)
	p.group = p.vpc.TargetGroup(fmt.Sprintf("api%d", w.paths), 443).Register(p.endpoint.IPs()...)
	p.vpc.LoadBalancer(p.group.Name, p.subnets[:2]...).Forward(p.group)
	return p
}

// network and targets record the path as it is now, in two halves.
func (p *path) network() []fakeaws.Resource {
	resources := []fakeaws.Resource{p.endpoint.Record("aws_vpc_endpoint.api")}
	for i, eni := range p.endpoint.ENIs() {
		resources = append(resources, eni.Record(fmt.Sprintf("data.aws_network_interface.api[%d]", i)))
	}
	return resources
}

func (p *path) targets() []fakeaws.Resource {
	resources := []fakeaws.Resource{p.group.Record("aws_lb_target_group.api")}
	for i, target := range p.group.Targets() {
		resources = append(resources, p.group.RecordTarget(fmt.Sprintf("aws_lb_target_group_attachment.api[%d]", i), target.ID))
	}
	return resources
}

func (p *path) state() []byte { return fakeaws.NewState(append(p.network(), p.targets()...)...).JSON() }

func (p *path) move() { p.endpoint.Move(p.subnets[2:]...) }

// retarget points the group at the endpoint's addresses, as an apply would.
func (p *path) retarget() {
	p.group.DeregisterTargets(p.group.Targets()...).FinishDraining().Register(p.endpoint.IPs()...)
}

// moved is what a path's state gives after move.
var moved = map[string]int{"endpoint-subnets-mismatch": 1, "endpoint-enis-mismatch": 1, "eni-dangling": 2,
	"target-dangling": 2, "endpoint-eni-unregistered": 2, "target-group-down": 1}

// stored builds a healthy path in the caller's account and stores its state.
func (w *world) stored(key string) *path {
	p := w.path(w.home)
	w.bucket.Put(key, p.state())
	return p
}

func (w *world) file(name, content string) string {
	w.t.Helper()
	return writeFile(w.t, filepath.Join(w.t.TempDir(), name), content)
}

func writeFile(t *testing.T, name, content string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o750); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}

func (w *world) config(yaml string) string { return "--config=" + w.file("enidrift.yaml", yaml) }

func (w *world) webhook() *fakeaws.Webhook {
	hook := w.Slack().Channel("network").Webhook()
	w.env["SLACK_WEBHOOK_URL"] = hook.URL()
	return hook
}

// wantPosts requires this many Slack messages so far, the last of which holds text.
func (w *world) wantPosts(n int, text string) {
	w.t.Helper()
	posts := w.Slack().Messages()
	if len(posts) != n || n > 0 && !strings.Contains(posts[n-1].Content(), text) {
		var contents []string
		for _, post := range posts {
			contents = append(contents, post.Content())
		}
		w.t.Fatalf("want %d Slack messages, the last with %q; got %d:\n%s", n, text, len(posts), strings.Join(contents, "\n=====\n"))
	}
}

// output is a stream that can be read while a daemon writes to it.
type output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

func (w *world) process(args ...string) Process {
	return Process{Args: args, Env: func(name string) string { return w.env[name] },
		Stdin: strings.NewReader(w.stdin), Stdout: &output{}, Stderr: &output{}}
}

type outcome struct {
	t              *testing.T
	exit           int
	stdout, stderr string
	report         results.Report
}

func (w *world) run(args ...string) outcome { return w.runWith(w.t.Context(), args...) }

func (w *world) runWith(ctx context.Context, args ...string) outcome {
	p := w.process(args...)
	exit := Main(ctx, p)
	return outcome{t: w.t, exit: exit, stdout: fmt.Sprint(p.Stdout), stderr: fmt.Sprint(p.Stderr)}
}

// audit runs one audit, of the whole bucket unless args name a state, and decodes its report.
func (w *world) audit(args ...string) outcome {
	w.t.Helper()
	if !strings.Contains(strings.Join(args, " "), "--state") {
		args = append(args, "--state", allStates)
	}
	o := w.run(append(args, "--format", "json")...)
	if err := json.Unmarshal([]byte(o.stdout), &o.report); err != nil && o.exit != exitFailed {
		w.t.Fatalf("exit %d, and no JSON report: %v\n%s%s", o.exit, err, o.stdout, o.stderr)
	}
	return o
}

// want requires an exit code, exactly these findings by rule, and gaps with exactly these reasons.
func (o outcome) want(exit int, findings map[string]int, reasons ...string) outcome {
	o.t.Helper()
	got := map[string]int{}
	for _, f := range o.report.Findings {
		got[f.Rule]++
	}
	var gaps []string
	for _, gap := range o.report.Gaps {
		gaps = append(gaps, string(gap.Reason))
	}
	if o.exit != exit || !maps.Equal(got, findings) || fmt.Sprint(gaps) != fmt.Sprint(reasons) {
		o.t.Fatalf("got exit %d, findings %v, gaps %+v\nwant exit %d, findings %v, gaps %v\n%s", o.exit, got, o.report.Gaps, exit, findings, reasons, o.stderr)
	}
	return o
}

// says requires each text on standard output or standard error.
func (o outcome) says(texts ...string) outcome {
	o.t.Helper()
	for _, text := range texts {
		if !strings.Contains(o.stdout+o.stderr, text) {
			o.t.Errorf("the output lacks %q:\n%s%s", text, o.stdout, o.stderr)
		}
	}
	return o
}

// fails requires exit 1 with one line of explanation that holds each text.
func (o outcome) fails(texts ...string) {
	o.t.Helper()
	if o.exit != exitFailed || strings.Count(o.stderr, "\n") != 1 {
		o.t.Errorf("want exit 1 and one message, got exit %d:\n%s", o.exit, o.stderr)
	}
	o.says(texts...)
}
