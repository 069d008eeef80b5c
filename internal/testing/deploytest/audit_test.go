//go:build deploy

package deploytest

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/enidrift/enidrift/internal/fakeaws"
)

// quick shortens the one default that would make each audit with findings take a minute.
const quick = "confirmAfter: 100ms"

// estate is a fake AWS and Slack, with the buckets that testdata/base.yaml names.
type estate struct {
	cloud *fakeaws.Cloud
	// secret is the content of the Secret "enidrift", as NAME=value.
	secret []string
}

func newEstate(t *testing.T) *estate {
	t.Helper()
	cloud := fakeaws.New()
	if err := cloud.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cloud.Close)
	cloud.Bucket("memory", "us-east-1")
	return &estate{cloud, []string{"SLACK_WEBHOOK_URL=" + cloud.Slack().Channel("alerts").Webhook().URL()}}
}

// useBot puts the bot token in the Secret, and returns the values that go with it.
// A bot posts each incident alone, where a webhook gets one message for a run.
func (e *estate) useBot() (values string) {
	e.secret = []string{"SLACK_BOT_TOKEN=" + fakeaws.SlackToken}
	return `config: {slack: {channel: "#alerts"}}`
}

// addPath records a sound PrivateLink path in a state of its own.
// The function that it returns moves the endpoint and leaves the target behind.
func (e *estate) addPath(account, region string) (breakIt func()) {
	vpc := e.cloud.Region(account, region).VPC("10.0.0.0/16")
	before, after := vpc.Subnet("10.0.1.0/24", "a"), vpc.Subnet("10.0.2.0/24", "a")
	endpoint := vpc.Endpoint("execute-api", before)
	group := vpc.TargetGroup("api", 443).Register(endpoint.IPs()...)
	vpc.LoadBalancer("api", before).Forward(group)

	bucket, key := e.cloud.Bucket("states", "us-east-1"), account+"/"+region+".tfstate"
	bucket.Put(key, fakeaws.NewState(
		endpoint.Record("aws_vpc_endpoint.api"),
		group.Record("aws_lb_target_group.api"),
		group.RecordTarget("aws_lb_target_group_attachment.api", endpoint.IPs()[0]),
	).JSON())
	bucket.SetModified(key, time.Now().Add(-24*time.Hour))
	return func() { endpoint.Move(after) }
}

// alerts counts the messages in Slack, thread replies aside.
func (e *estate) alerts() int {
	return len(slices.DeleteFunc(e.cloud.Slack().Messages(), func(m fakeaws.Message) bool { return m.ThreadTS != "" }))
}

func (e *estate) wantAlerts(t *testing.T, when string, want int) {
	t.Helper()
	if got := e.alerts(); got != want {
		for _, m := range e.cloud.Slack().Messages() {
			t.Log(m.Text)
		}
		t.Fatalf("%s: %d alerts in all, want %d", when, got, want)
	}
}

// job runs all the pods of one Job at once, and returns what each printed. Each must exit 0.
func (e *estate) job(t *testing.T, m manifests) []string {
	t.Helper()
	pods := max(1, field[struct{ Completions int }](t, m, "CronJob", "spec", "jobTemplate", "spec").Completions)
	reports, errs := make([]string, pods), make([]error, pods)
	var wg sync.WaitGroup
	for i := range pods {
		cmd := e.pod(t, m, i)
		wg.Go(func() { reports[i], errs[i] = output(cmd) })
	}
	wg.Wait()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
	return reports
}

func TestCronJobAlertsOnce(t *testing.T) {
	t.Parallel()
	e := newEstate(t)
	breakIt := e.addPath(fakeaws.DefaultAccount, "us-east-1")
	m := render(t, "cronjob", quick, e.useBot())

	e.job(t, m)
	e.wantAlerts(t, "while all is sound", 0)
	breakIt()
	e.job(t, m)
	e.wantAlerts(t, "after the endpoint moved", 1)
	e.job(t, m)
	e.wantAlerts(t, "on the next run", 1)
}

// The docs offer a missing state as the way to see a first message, and the doctor as the check before it.
func TestFirstAlertOnSoundEstate(t *testing.T) {
	t.Parallel()
	e := newEstate(t)
	e.addPath(fakeaws.DefaultAccount, "us-east-1")

	doctor := e.pod(t, render(t, "cronjob", e.useBot()), 0)
	doctor.Args = []string{doctor.Path, "doctor", "--config=" + filepath.Join(doctor.Dir, "config.yaml")}
	mustOutput(t, doctor)
	e.wantAlerts(t, "after the doctor", 0)

	e.job(t, render(t, "cronjob", quick, e.useBot(), `config: {states: ["s3://states/", "s3://states/no-such.tfstate"]}`))
	e.wantAlerts(t, "with a state that does not exist", 1)
}

// This is why the chart refuses such an install unless told otherwise.
func TestCronJobWithoutMemoryRepeats(t *testing.T) {
	t.Parallel()
	e := newEstate(t)
	e.addPath(fakeaws.DefaultAccount, "us-east-1")()
	m := render(t, "cronjob-without-memory", quick)
	e.job(t, m)
	e.job(t, m)
	e.wantAlerts(t, "after two runs", 2)
}

func TestCronJobFailsWhenItCannotAudit(t *testing.T) {
	t.Parallel()
	e := newEstate(t)
	m := render(t, "cronjob", quick)
	for range 2 {
		_, err := output(e.pod(t, m, 0))
		if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 1 {
			t.Fatalf("want exit 1 without the state bucket, got: %v", err)
		}
		e.wantAlerts(t, "without the state bucket", 1)
	}
}

func TestShardsAddUp(t *testing.T) {
	t.Parallel()
	e := newEstate(t)
	paths := 0
	for _, account := range []string{fakeaws.DefaultAccount, "012345678901", "000000000089"} {
		e.cloud.AddRole(account, "enidrift-audit", "0123")
		for _, region := range []string{"us-east-1", "eu-west-1"} {
			e.addPath(account, region)()
			paths++
		}
	}
	var pushed sync.Map
	gateway := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { pushed.Store(r.URL.Path, true) }))
	defer gateway.Close()
	values := fmt.Sprintf(`config: {format: json, role_name: enidrift-audit, external_id: "0123", pushgateway: %q}`, gateway.URL)

	fingerprints := func(reports []string) (all []string, largest int) {
		for _, text := range reports {
			report := decode[struct {
				Findings []struct{ Fingerprint string }
				Gaps     []any
			}](t, text)
			if len(report.Gaps) > 0 {
				t.Errorf("gaps: %v", report.Gaps)
			}
			for _, f := range report.Findings {
				all = append(all, f.Fingerprint)
			}
			largest = max(largest, len(report.Findings))
		}
		slices.Sort(all)
		return all, largest
	}

	m := render(t, "shards", quick, e.useBot(), values)
	sharded, largest := fingerprints(e.job(t, m))
	e.wantAlerts(t, "after the first job", paths)
	if largest == len(sharded) {
		t.Error("one shard did all the work")
	}
	// The alert on these metrics selects them by this job and these shards.
	job := base64.RawURLEncoding.EncodeToString([]byte("enidrift/enidrift"))
	for i := range 3 {
		if _, ok := pushed.Load(fmt.Sprintf("/metrics/job@base64/%s/shard/%d", job, i)); !ok {
			t.Errorf("shard %d pushed no metrics", i)
		}
	}
	e.job(t, m)
	e.wantAlerts(t, "after the second job", paths)

	whole, _ := fingerprints(e.job(t, render(t, "cronjob", quick, e.useBot(), values)))
	if diff := cmp.Diff(whole, sharded); diff != "" {
		t.Errorf("findings (-one pod +shards):\n%s", diff)
	}
	e.wantAlerts(t, "after going back to one pod", paths)
}

func TestDaemon(t *testing.T) {
	t.Parallel()
	e := newEstate(t)
	e.addPath(fakeaws.DefaultAccount, "us-east-1")()

	// The second pod is the first one's replacement, and finds the alert in the memory.
	for _, schedule := range []string{"*/15 * * * *", "@every 10m"} {
		m := render(t, "daemon", quick, fmt.Sprintf("{schedule: %q, daemon: {port: %d}}", schedule, freePort(t)))
		cmd, c := e.pod(t, m, 0), m.podSpec(t).Containers[0]
		start(t, cmd)

		var scrape probe
		scrape.HTTPGet = field[[]struct{ Path, Port string }](t, m, "PodMonitor", "spec", "podMetricsEndpoints")[0]
		eventually(t, func() error {
			body, err := get(c.url(t, scrape))
			if err == nil && !strings.Contains(body, "\nenidrift_last_success_timestamp_seconds ") {
				err = errors.New("no audit has succeeded")
			}
			return err
		})
		for _, p := range []probe{c.Liveness, c.Readiness} {
			eventually(t, func() error {
				_, err := get(c.url(t, p))
				return err
			})
		}
		e.wantAlerts(t, schedule, 1)

		if err := errors.Join(cmd.Process.Signal(syscall.SIGTERM), cmd.Wait()); err != nil {
			t.Fatalf("after SIGTERM: %v", err)
		}
	}
}

func TestCustomisedChartAndKustomizationRun(t *testing.T) {
	t.Parallel()
	fillIn := strings.NewReplacer("YOUR-STATE-BUCKET", "states", "YOUR-MEMORY-BUCKET", "memory")
	for _, m := range []manifests{render(t, "customised"), manifests(fillIn.Replace(string(kustomize(t))))} {
		e := newEstate(t)
		e.addPath(fakeaws.DefaultAccount, "us-east-1")
		e.job(t, m)
		e.wantAlerts(t, "while all is sound", 0)
		if e.cloud.Calls("DescribeTargetHealth") == 0 {
			t.Errorf("nothing was audited by:\n%s", m)
		}
	}
}
