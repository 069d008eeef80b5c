//go:build deploy

package deploytest

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/enidrift/enidrift/config"
)

func TestLint(t *testing.T) {
	t.Parallel()
	mustOutput(t, command(t, "helm", "lint", "--strict", chartDir, "--values", "testdata/base.yaml"))
}

func TestDaemonWithoutMemoryCanWriteItsStateFolder(t *testing.T) {
	t.Parallel()
	m := strings.Join(strings.Fields(string(render(t, "daemon-without-memory"))), " ")
	for _, want := range []string{"name: XDG_STATE_HOME value: /state", "name: state mountPath: /state", "name: state emptyDir: {}"} {
		if !strings.Contains(m, want) {
			t.Errorf("the pod lacks %q", want)
		}
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	for values, want := range map[string]string{
		`config: {memory: ""}`:                                "posts every open incident again on every run",
		`{mode: daemon, config: {memory: ""}}`:                "whenever its pod is replaced",
		`config: {memory: null}`:                              "allowRepeatedAlerts=true",
		`config: {memory: /tmp/memory.json}`:                  "a file would be lost with its pod",
		`config: {memory: "s3://memory/"}`:                    "s3://BUCKET/KEY",
		`config: {states: []}`:                                "config.states is required",
		`image: {repository: ""}`:                             "No image is published",
		`image: {tag: ""}`:                                    "image.tag or image.digest",
		`config: {timeout: 5m}`:                               "set the value timeoutSeconds",
		`config: {fail_on: critical}`:                         "drift never fails a pod",
		`schedule: "@every 5m"`:                               "@every needs mode=daemon",
		`schedule: "CRON_TZ=UTC 0 * * * *"`:                   "set timeZone",
		`{mode: daemon, cronjob: {shards: 2}}`:                "cronjob.shards needs mode=cronjob",
		`prometheus: {podMonitor: {enabled: true}}`:           "podMonitor needs mode=daemon",
		`prometheus: {rules: {enabled: true}}`:                "needs config.pushgateway",
		`config: {serve_report: true}`:                        "serve_report needs mode=daemon",
		`serviceAccount: {create: false}`:                     "roleArn needs serviceAccount.create",
		`{existingSecret: "", config: {slack: {channel: c}}}`: "config.slack needs existingSecret",

		`config: {states: ["https://ci:token@gitlab.example/state"]}`:              "must not hold credentials",
		`{existingSecret: "", config: {states: ["hcp://app.terraform.io/acme"]}}`:  "TF_TOKEN_host for an hcp:// source",
		`{existingSecret: "", config: {states: [{source: x, passphrase_env: P}]}}`: "each variable that a source names",

		`shedule: "0 * * * *"`:                       "shedule",
		`cronjob: {shard: 2}`:                        "shard",
		`config: {memroy: x}`:                        "memroy",
		`config: {slack: {routes: [{chanel: x}]}}`:   "chanel",
		`config: {states: [{source: x, regoin: y}]}`: "regoin",
		`resources: {limit: {memory: 1Gi}}`:          "limit",
		`securityContext: {runAsNonroot: true}`:      "runAsNonroot",
		`mode: deamon`:                               "/mode",
		`confirmAfter: 60`:                           "/confirmAfter",

		// By the time the chart sees an unquoted ID, its leading zero is gone.
		`config: {accounts: [{id: 012345678901}]}`:   "/config/accounts/0/id",
		`config: {only: {accounts: [123456789012]}}`: "/config/only/accounts/0",
	} {
		_, err := output(helmTemplate(t, modeValues(t, "cronjob", values)...))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: want %q, got: %v", values, want, err)
		}
	}
}

func TestAccountIDsStayStrings(t *testing.T) {
	t.Parallel()
	const values = `
config:
  states: [{source: "s3://states/", account: "012345678901"}]
  only: {accounts: ["000000000007", "012345670123", "123456789012", "100000000000"]}
  accounts: [{id: "098765432109", external_id: "1e3"}]
  networks: [{cidr: 10.0.0.0/16, vpc: vpc-0a1b2c3d, account: "000000000089"}]
  ignore: [{account: "001122334455", expires: "2030-01-01"}]
  slack: {routes: [{accounts: ["000000000000"], channel: "#network"}]}
`
	got := decode[map[string]any](t, field[string](t, render(t, "cronjob", values), "ConfigMap", "data", "config.yaml"))
	for key, want := range decode[struct{ Config map[string]any }](t, values).Config {
		if diff := cmp.Diff(want, got[key]); diff != "" {
			t.Errorf("%s (-values +rendered):\n%s", key, diff)
		}
	}
}

func TestFailedAuditIsNotRetried(t *testing.T) {
	t.Parallel()
	for mode, limit := range map[string]string{"cronjob": "backoffLimit", "shards": "backoffLimitPerIndex"} {
		m := render(t, mode)
		if n := field[int](t, m, "CronJob", "spec", "jobTemplate", "spec", limit); n != 0 {
			t.Errorf("%s: %s = %d", mode, limit, n)
		}
		if policy := field[string](t, m, "CronJob", "spec", "concurrencyPolicy"); policy != "Forbid" {
			t.Errorf("%s: concurrencyPolicy = %s", mode, policy)
		}
	}
}

func TestDaemonRestartsOnNewConfig(t *testing.T) {
	t.Parallel()
	template := func(values string) any {
		return field[any](t, render(t, "daemon", values), "Deployment", "spec", "template")
	}
	if cmp.Equal(template("config: {role_name: a}"), template("config: {role_name: b}")) {
		t.Error("the pod template ignores the configuration")
	}
}

type schema struct {
	Properties map[string]schema
	Items      *schema
	Additional any `yaml:"additionalProperties"`
}

// A key that the schema lacks could not be set through the chart at all.
func TestSchemaHasEveryConfigKey(t *testing.T) {
	t.Parallel()
	var compare func(path string, typ reflect.Type, s schema)
	compare = func(path string, typ reflect.Type, s schema) {
		if typ.Kind() == reflect.Slice && s.Items != nil {
			typ, s = typ.Elem(), *s.Items
		}
		if typ.Kind() != reflect.Struct {
			return
		}
		if s.Additional != false {
			t.Errorf("%s admits unknown keys", path)
		}
		var keys []string
		for _, f := range reflect.VisibleFields(typ) {
			if key, _, _ := strings.Cut(f.Tag.Get("yaml"), ","); key != "" && key != "-" {
				keys = append(keys, key)
				compare(path+"."+key, f.Type, s.Properties[key])
			}
		}
		slices.Sort(keys)
		if diff := cmp.Diff(keys, slices.Sorted(maps.Keys(s.Properties))); diff != "" {
			t.Errorf("%s (-Go +values.schema.json):\n%s", path, diff)
		}
	}
	root := decode[schema](t, readFile(t, chartDir+"/values.schema.json"))
	compare("config", reflect.TypeFor[config.Config](), root.Properties["config"])
}

func TestKustomizationMatchesChart(t *testing.T) {
	t.Parallel()
	chart := manifests(mustOutput(t, helmTemplate(t, `
image: {repository: YOUR-REGISTRY/YOUR-IMAGE, tag: YOUR-TAG}
existingSecret: enidrift
config:
  states: ["s3://YOUR-STATE-BUCKET/"]
  memory: s3://YOUR-MEMORY-BUCKET/enidrift/memory.json
`)))
	normalise := func(m manifests) map[string]map[string]any {
		objects := m.byKind(t)
		for _, object := range objects {
			labels, _ := object["metadata"].(map[string]any)["labels"].(map[string]any)
			delete(labels, "app.kubernetes.io/managed-by")
			delete(labels, "helm.sh/chart")
		}
		objects["ConfigMap"]["data"] = decode[any](t, field[string](t, m, "ConfigMap", "data", "config.yaml"))
		return objects
	}
	if diff := cmp.Diff(normalise(chart), normalise(kustomize(t))); diff != "" {
		t.Errorf("bring deploy/kustomize in step (-chart +kustomize):\n%s", diff)
	}
}
