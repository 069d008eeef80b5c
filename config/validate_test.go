package config

import (
	"math"
	"strings"
	"testing"
)

func TestLoadChecksValues(t *testing.T) {
	const role = "arn:aws:iam::111111111111:role/a"
	cases := map[string]string{
		"format: yaml":                                `format: takes text, json, markdown, html or sarif, not "yaml"`,
		"fail_on: error":                              "fail_on: takes info, warning, critical or never",
		"log_format: xml":                             "log_format: takes text or json",
		"api_budget: 0":                               "api_budget: takes a fraction",
		"api_budget: 50":                              "api_budget: takes a fraction",
		"alerts: {grace: -1m}":                        "alerts.grace: cannot be negative",
		"checks: {dns: on}":                           `checks.dns: takes auto, required or off, not "on"`,
		"shard: 3/3":                                  `shard: "3/3" is not I/N`,
		"report_url: https://a:b@example.com":         `report_url: must not hold a user name or password`,
		"report_url: example.com":                     `report_url: takes a URL`,
		"listen: 8080":                                `listen: "8080" is not an address with a port`,
		"pushgateway: gateway:9091":                   "pushgateway: takes a URL",
		"memory: s3://bucket":                         "memory: takes one object",
		"memory: s3://bucket/prefix/":                 "memory: takes one object",
		"memory: gs://bucket/key":                     `memory: "gs://bucket/key" is not s3://bucket/key or a file`,
		"states: [{region: eu-west-1}]":               "states[0]: needs a source",
		"states: [{source: a, region: eu-west-1a}]":   `states[0].region: "eu-west-1a" is not a region`,
		"states: [a, {source: a, region: us-east-1}]": `states[1]: "a" is given twice`,
		"exclude: ['a[']":                             `exclude[0]: "a[" is not a valid glob`,
		"managed_groups: ['{a']":                      `managed_groups[0]: "{a" is not a valid glob`,
		"only: {accounts: [12345678901]}":             `only.accounts[0]: "12345678901" is not an account ID`,
		"only: {accounts: [1.11111111111e+11]}":       `only.accounts[0]: "1.11111111111e+11" is not an account ID, which has 12 digits; if a tool`,
		"role_name: " + role:                          "role_name: takes the role's name",
		"role_name: my role":                          `role_name: "my role" is not a role name`,
		"external_id: a b":                            "external_id: takes 2 to 1,224",
		"accounts: [{profile: a}]":                    "accounts[0].id: needs a value",
		"accounts: [{id: 111111111111, role_arn: a}]": `accounts[0].role_arn: "a" is not a role's ARN`,
		"accounts: [{id: 222222222222, role_arn: '" + role + "'}]":                   "accounts[0].role_arn: this role is in account 111111111111",
		"accounts: [{id: 111111111111}, {id: '111111111111'}]":                       `accounts[1].id: "111111111111" is already given in accounts[0].id`,
		"buckets: [{name: 's3://a'}]":                                                `buckets[0].name: "s3://a" is not a bucket name`,
		"buckets: [{name: a}, {name: a}]":                                            `buckets[1].name: "a" is already given`,
		"buckets: [{name: a, kms_key_arn: alias/a}]":                                 `buckets[0].kms_key_arn: "alias/a" is not a key's ARN`,
		"buckets: [{name: a, workspace_key_prefix: env/}]":                           "buckets[0].workspace_key_prefix: cannot start or end with a slash",
		"networks: [{cidr: 10.0.0.0, vpc: vpc-1}]":                                   `networks[0].cidr: "10.0.0.0" is not a CIDR`,
		"networks: [{cidr: 10.0.0.0/8, vpc: vpc-1, on_premises: true}]":              `networks[0].on_premises: cannot go with vpc`,
		"networks: [{cidr: 10.0.0.0/8, on_premises: false}]":                         `networks[0].vpc`,
		"networks: [{cidr: 10.0.0.0/8, vpc: main}]":                                  `networks[0].vpc: "main" is not a VPC ID`,
		"networks: [{cidr: 10.0.0.0/8, vpc: vpc-1}, {cidr: 10.1.0.0/8, vpc: vpc-2}]": `networks[1].cidr: "10.0.0.0/8" is already given`,
		"ignore: [{rule: a}]":                                                        "ignore[0]: needs a reason",
		"ignore: [{reason: a}]":                                                      "ignore[0]: would hide every finding",
		"ignore: [{reason: a, gap: b, address: c}]":                                  "ignore[0].gap: cannot go with incident, rule, address or resource",
		"ignore: [{reason: a, rule: b, expires: 2027-02-30}]":                        `ignore[0].expires: "2027-02-30" is not a date`,
		"terraform: [{dir: a}]":                                                      "terraform[0].state: needs a value",
		"terraform: [{state: a, command: pulumi}]":                                   "terraform[0].command: takes terraform, tofu or terragrunt",
		"slack: {min_severity: never}":                                               "slack.min_severity: takes info, warning or critical",
		"slack: {routes: [{rules: [a]}]}":                                            "slack.routes[0]: needs either a channel or a webhook_env",
		"slack: {routes: [{channel: a, webhook_env: B}]}":                            "slack.routes[0]: needs either a channel or a webhook_env",
		"slack: {routes: [{webhook_env: $HOOK}]}":                                    "slack.routes[0].webhook_env: takes the name of an environment variable",
	}
	onSecondLine := map[string]string{}
	for text, want := range cases {
		onSecondLine["\n"+text] = "line 2: " + want
	}
	wantErrors(t, onSecondLine)
}

func TestValidateNamesKeyAndFlag(t *testing.T) {
	if err := Default().Validate(); err != nil {
		t.Fatal(err)
	}
	for want, spoil := range map[string]func(*Config){
		"fail_on (--fail-on): takes":                      func(c *Config) { c.FailOn = "" },
		"api_budget (--api-budget): takes":                func(c *Config) { c.APIBudget = math.NaN() },
		`only.regions (--region): "EU" is`:                func(c *Config) { c.Only.Regions = []string{"EU"} },
		"states (--state): needs a source":                func(c *Config) { c.States = []State{{}} },
		"heartbeat_url (--heartbeat-url): takes a URL":    func(c *Config) { c.HeartbeatURL = "SECRET" },
		"slack.channel (--slack-channel): " + tokenAdvice: func(c *Config) { c.Slack.Channel = "xoxb-SECRET" },
	} {
		cfg := Default()
		spoil(&cfg)
		if err := cfg.Validate(); err == nil || !strings.HasPrefix(err.Error(), want) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestShardOf(t *testing.T) {
	for shard, want := range map[string][2]int{"": {0, 1}, "0/1": {0, 1}, "2/3": {2, 3}, "3/3": {0, 1}, "0/0": {0, 1}} {
		if index, count := (Config{Shard: shard}).ShardOf(); [2]int{index, count} != want {
			t.Errorf("%q gives %d of %d", shard, index, count)
		}
	}
}
