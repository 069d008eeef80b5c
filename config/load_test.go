package config

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

func mustLoad(t *testing.T, text string) Config {
	t.Helper()
	cfg, err := Load(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func fullFile(t testing.TB) string {
	t.Helper()
	text, err := os.ReadFile("testdata/full.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestLoadReadsEveryKey(t *testing.T) {
	want := Config{
		States: []State{{Source: "s3://tf-states/prod/"}, {Source: "./states", Account: "012345678901", Region: "eu-west-1"},
			{Source: "https://gitlab.example/state", PassphraseEnv: "PASSPHRASE", KMSKeyARN: "arn:aws:kms:eu-west-1:012345678901:key/k", UsernameEnv: "USER", PasswordEnv: "TOKEN"}},
		Exclude:  []string{"**/sandbox/**"},
		Only:     Only{[]string{"111111111111", "222222222222"}, []string{"eu-west-1", "us-gov-west-1"}},
		RoleName: "audit/enidrift", ExternalID: "shared-id",
		Accounts: []Account{{"000000000017", Access{"arn:aws:iam::000000000017:role/ops/enidrift", "12345", "gov"}}},
		Buckets: []Bucket{{"tf-states", Access{"arn:aws:iam::111111111111:role/states", "bucket-id", "ops"},
			"eu-west-1", "tf-locks", new(""), "arn:aws:kms:eu-west-1:111111111111:key/1234abcd", "arn:aws:kms:eu-west-1:111111111111:key/5678abcd"}},
		Checks: Checks{"required", "off", "required", "off", "required", "off"},
		Format: "json", FailOn: "never", ConfirmAfter: 90 * time.Second, Timeout: 5 * time.Minute, CallTimeout: 20 * time.Second,
		APIBudget: 1, LockMaxAge: time.Hour, Shard: "1/3",
		ManagedGroups: []string{"k8s-*"},
		Networks:      []Network{{"10.20.0.0/16", "vpc-0abc", "222222222222", "eu-west-1", false}, {CIDR: "192.168.0.0/16", OnPremises: true}},
		Ignore: []Ignore{
			{Rule: "target-unmanaged", State: "s3://tf-states/prod/**", Address: `module.api["blue"]`, Resource: "api",
				Account: "111111111111", Region: "eu-west-1", Reason: "Café migration", Expires: "2027-03-01"},
			{Gap: "*", Account: "222222222222", Reason: "Being closed"}},
		Terraform: []Terraform{{"**/network.tfstate", "stacks/network", "prod", "tofu"}},
		Memory:    "s3://tf-states/enidrift/memory.json", Alerts: Alerts{Grace: 5 * time.Minute, FlapWindow: 2 * time.Hour},
		Slack: Slack{"#network", "info", []string{"here"}, []Route{
			{States: []string{"s3://tf-states/payments/**"}, Accounts: []string{"222222222222"}, Rules: []string{"tgw-*"}, Channel: "#payments", Mentions: []string{}},
			{MinSeverity: "critical", WebhookEnv: "PAGER_WEBHOOK_URL"}}},
		DryRun: true, Schedule: "*/15 * * * *", Listen: ":8080", ServeReport: true, ReportURL: "https://enidrift.example.com/",
		Pushgateway: "http://pushgateway:9091", PushgatewayJob: "payments",
		HeartbeatURL: "https://heartbeat.example/ping/abc", LogFormat: "json", LogLevel: "debug",
	}

	text := fullFile(t)
	utf16 := func(order unicode.Endianness) string {
		encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
		if err != nil {
			t.Fatal(err)
		}
		return encoded
	}
	for name, saved := range map[string]string{
		"UTF-8": text, "byte-order mark": "\ufeff" + text, "CRLF": strings.ReplaceAll(text, "\n", "\r\n"),
		"UTF-16LE": utf16(unicode.LittleEndian), "UTF-16BE": utf16(unicode.BigEndian),
		"between empty documents": "---\n# header\n---\n" + text + "---\n",
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(want, mustLoad(t, saved)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestLoadKeepsDefaults(t *testing.T) {
	for _, text := range []string{"", "\ufeff", "# nothing\n", "---\n", "{}", "slack:\nalerts: {}\ntimeout:\nstates:\n", "slack:\n  channel: # none yet\n"} {
		if diff := cmp.Diff(Default(), mustLoad(t, text)); diff != "" {
			t.Errorf("%q: %s", text, diff)
		}
	}
}

func TestLoadFollowsAnchors(t *testing.T) {
	cfg := mustLoad(t, `
ignore:
  - &base {rule: eni-dangling, reason: known, account: &prod 011111111111}
  - rule: eni-mismatch
    <<: *base
  - &self {<<: [*self, *base]}
only: {accounts: [*prod]}
`)
	base := Ignore{Rule: "eni-dangling", Reason: "known", Account: "011111111111"}
	if diff := cmp.Diff([]Ignore{base, {Rule: "eni-mismatch", Reason: "known", Account: base.Account}, base}, cfg.Ignore); diff != "" {
		t.Error(diff)
	}
	if cfg.Only.Accounts[0] != base.Account {
		t.Errorf("only.accounts is %q", cfg.Only.Accounts)
	}
}

// wantErrors loads each file and checks how its one error starts.
func wantErrors(t *testing.T, cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		_, err := Load(strings.NewReader(text))
		if err == nil || !strings.HasPrefix(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%q:\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestLoadExplainsUnknownKeys(t *testing.T) {
	wantErrors(t, map[string]string{
		"\nstate: [a]":                     `line 2: unknown key "state": did you mean "states"?`,
		"fail-on: info":                    `line 1: unknown key "fail-on": did you mean "fail_on"?`,
		"roleName: a":                      `line 1: unknown key "roleName": did you mean "role_name"?`,
		"heartbeat: a":                     `line 1: unknown key "heartbeat": did you mean "heartbeat_url"?`,
		"slack:\n  routes:\n  - chanel: a": `line 3: slack.routes[0]: unknown key "chanel": did you mean "channel"?`,
		"channel: a":                       `line 1: unknown key "channel": it belongs under slack or slack.routes`,
		"regions: [eu-west-1]":             `line 1: unknown key "regions": it belongs under only`,
		"slack_channel: a":                 `line 1: unknown key "slack_channel": did you mean "channel" under slack?`,
		"alerts:\n  memory: a":             `line 2: alerts: unknown key "memory": it belongs at the top level`,
		"alerts:\n  colour: a":             `line 2: alerts: unknown key "colour": the keys here are flap_window, grace and remind_after`,
		"\"\\e[2J\": a":                    `line 1: unknown key "\x1b[2J"`,
	})
}

func TestLoadExplainsShapes(t *testing.T) {
	wantErrors(t, map[string]string{
		"- a":                           `line 1: the file must hold lines of "key: value"`,
		"states: s3://b/":               `line 1: states: takes a list, not "s3://b/"`,
		"states:\n  -\n":                "line 2: states[0]: this entry is empty",
		"format: [json]":                "line 1: format: takes a single value, not a list",
		"alerts: off":                   `line 1: alerts: takes lines of "key: value", not "off"`,
		"dry_run: maybe":                `line 1: dry_run: takes true or false, not "maybe"`,
		`dry_run: ""`:                   `line 1: dry_run: takes true or false`,
		`dry_run: "#"`:                  `line 1: dry_run: takes true or false`,
		"api_budget: 50%":               `line 1: api_budget: takes a number such as 0.5, not "50%"`,
		"timeout: 30":                   "line 1: timeout: 30 needs a unit: write 30s, 30m or 30h",
		"timeout: 2d":                   "line 1: timeout: takes a duration in s, m or h",
		"format: json\nformat: text":    `line 2: "format" is set twice, first on line 1`,
		"format: json\n---\nshard: a":   "line 2: a second YAML document starts here",
		"slack:\n  channel: #network":   "line 2: slack.channel: YAML reads # as the start of a comment",
		"slack:\n  channel: #a\nshard:": "line 2: slack.channel: YAML reads # as the start of a comment",
	})
}

func TestLoadExplainsSyntax(t *testing.T) {
	wantErrors(t, map[string]string{
		"slack:\n\tchannel: a":                        "line 2: this line is indented with a tab",
		"\nslack:\n  channel: a\n\n\n\tmentions: []":  "line 6: this line is indented with a tab",
		"states:\r\n  - a\r\n\t- b\r\n":               "line 3: this line is indented with a tab",
		"format: json\nschedule: */15 * * * *":        "line 2: a value that starts with * needs quotes",
		"```yaml\nformat: json\n```":                  "line 1: remove the Markdown fence",
		"format:\u00a0json\nshard: 0/1":               "line 1: this line has a no-break space",
		"schedule: @hourly":                           "line 1: a value that starts with @ needs quotes",
		"exclude:\n  - **/old/**":                     "line 2: a value that starts with * needs quotes",
		"exclude: [a, *-old]":                         "line 1: a value that starts with * needs quotes",
		"\nmemory: \"C:\\Users\\memory.json\"":        "line 2: this is not valid YAML: did not find expected hexdecimal number: put a value that holds backslashes in single quotes",
		"format: json\nslack:\n  channel: a\n   b: c": "line 4: this is not valid YAML",
		"role_name: caf\xe9 a":                        "the file is not UTF-8 text",
		strings.Repeat("#", maxFileSize+1):            "the file is larger than 16 MiB",
	})
}

func TestLoadReportsMistakesInOrderUpToACap(t *testing.T) {
	_, err := Load(strings.NewReader("log_level: loud\nonly:\n  regions:\n" + strings.Repeat("  - moon\n", 11)))
	lines := strings.Split(err.Error(), "\n")
	if len(lines) != 11 || !strings.HasPrefix(lines[0], "line 1: ") || lines[10] != "and 2 more" {
		t.Error(err)
	}
}

func TestErrorsNeverShowSecrets(t *testing.T) {
	const token, webhook, other = "xoxb-1-SECRET", "https://hooks.slack.com/services/T0/B0/SECRET", "https://ping.example/SECRET"
	for _, secret := range []string{token, webhook, other} {
		for _, shape := range []string{"%", "%: a", "%: a\n%: b", "- %", "token: %", "slack: %", "slack: {webhook_url: '%'}", "states: %", "format: %",
			"timeout: %", "dry_run: %", "api_budget: %", "memory: %", "listen: %", "shard: %", "slack: {channel: '%'}", "a: *%", "a: !% b", "a: \"%",
			"slack: {routes: [{webhook_env: '%'}]}", "heartbeat_url: ['%']", "heartbeat: %", "heartbeat_url:%", "pushgateway: ftp%", "pushgateway: ' %'"} {
			text := strings.ReplaceAll(shape, "%", secret)
			if _, err := Load(strings.NewReader(text)); err == nil || strings.Contains(err.Error(), "SECRET") {
				t.Errorf("%q: %v", text, err)
			}
		}
	}
	wantErrors(t, map[string]string{
		"slack:\n  token: anything":                      `line 2: slack: unknown key "token": ` + tokenAdvice,
		"slack:\n  channel: " + token:                    "line 2: slack.channel: " + tokenAdvice,
		"slack:\n  hook: " + webhook:                     `line 2: slack: unknown key "hook": ` + webhookAdvice,
		"slack:\n  routes:\n  - webhook_env: " + webhook: "line 3: slack.routes[0].webhook_env: " + webhookAdvice,
		"slack:\n  routes:\n  - webhook: PAGER_URL":      `line 3: slack.routes[0]: unknown key "webhook": ` + webhookAdvice,
		"aws_secret_access_key: a":                       `line 1: unknown key "aws_secret_access_key": ` + credentialAdvice,
	})
}

func TestNamesThatResembleTokensLoad(t *testing.T) {
	mustLoad(t, "states: [s3://states/xapp-prod/, xoxo-shop.tfstate]")
}

func FuzzLoad(f *testing.F) {
	f.Add(fullFile(f))
	f.Add("ignore: [&a {<<: *a}]\nstates: &b [*b]")
	f.Fuzz(func(t *testing.T, text string) {
		if cfg, err := Load(strings.NewReader(text)); err == nil && cfg.Validate() != nil {
			t.Errorf("Load took what Validate refuses: %v", cfg.Validate())
		}
	})
}
