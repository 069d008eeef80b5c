// Package config reads and validates enidrift's YAML configuration.
package config

import (
	"iter"
	"maps"
	"slices"
	"time"
)

// Config mirrors the configuration file. Start from Default.
type Config struct {
	States  []State  `yaml:"states"`
	Exclude []string `yaml:"exclude"`
	// Only narrows the audit to some accounts and regions.
	Only Only `yaml:"only"`

	RoleName   string    `yaml:"role_name"`
	ExternalID string    `yaml:"external_id"`
	Accounts   []Account `yaml:"accounts"`
	Buckets    []Bucket  `yaml:"buckets"`

	Format       string        `yaml:"format"`
	FailOn       string        `yaml:"fail_on"`
	ConfirmAfter time.Duration `yaml:"confirm_after"`
	Timeout      time.Duration `yaml:"timeout"`
	CallTimeout  time.Duration `yaml:"call_timeout"`
	APIBudget    float64       `yaml:"api_budget"`
	LockMaxAge   time.Duration `yaml:"lock_max_age"`
	Shard        string        `yaml:"shard"`

	Checks Checks `yaml:"checks"`

	// ManagedGroups holds globs over the names or ARNs of target groups that a controller fills.
	ManagedGroups []string    `yaml:"managed_groups"`
	Networks      []Network   `yaml:"networks"`
	Ignore        []Ignore    `yaml:"ignore"`
	Terraform     []Terraform `yaml:"terraform"`

	Memory string `yaml:"memory"`
	Alerts Alerts `yaml:"alerts"`
	Slack  Slack  `yaml:"slack"`
	DryRun bool   `yaml:"dry_run"`

	Schedule string `yaml:"schedule"`
	Listen   string `yaml:"listen"`
	// ServeReport makes the daemon show its latest report to anyone who can reach Listen.
	ServeReport bool `yaml:"serve_report"`
	// ReportURL is where people can open that report. Slack messages link to it.
	ReportURL string `yaml:"report_url"`
	// Pushgateway is the base URL of a Prometheus Pushgateway.
	Pushgateway string `yaml:"pushgateway"`
	// PushgatewayJob keeps apart the metrics of audits that share a Pushgateway; empty means "enidrift".
	PushgatewayJob string `yaml:"pushgateway_job"`
	// HeartbeatURL is fetched after each audit that ran to its end.
	HeartbeatURL string `yaml:"heartbeat_url"`
	LogFormat    string `yaml:"log_format"`
	LogLevel     string `yaml:"log_level"`
}

// State is a place to find states. In YAML it is a mapping, or just its source.
type State struct {
	Source string `yaml:"source"`
	// Account and Region place resources that their state does not.
	Account string `yaml:"account"`
	Region  string `yaml:"region"`
	// PassphraseEnv names the variable that holds the passphrase of encrypted states; empty means ENIDRIFT_STATE_PASSPHRASE.
	PassphraseEnv string `yaml:"passphrase_env"`
	// KMSKeyARN is the key of OpenTofu's aws_kms key provider. It gives the region to ask, and `enidrift iam-policy` grants it.
	KMSKeyARN string `yaml:"kms_key_arn"`
	// UsernameEnv and PasswordEnv name the variables that hold the credentials of an http backend.
	UsernameEnv string `yaml:"username_env"`
	PasswordEnv string `yaml:"password_env"`
}

// Only lists the accounts and regions to audit. An empty list means all.
type Only struct {
	Accounts []string `yaml:"accounts"`
	Regions  []string `yaml:"regions"`
}

// Access says which identity to use in place of the caller's.
type Access struct {
	RoleARN    string `yaml:"role_arn"`
	ExternalID string `yaml:"external_id"`
	// Profile names the AWS profile to start from, as another partition needs.
	Profile string `yaml:"profile"`
}

// Account says how to reach one account.
type Account struct {
	ID     string `yaml:"id"`
	Access `yaml:",inline"`
}

// Bucket says how to read one S3 bucket, and how its backend is set up.
type Bucket struct {
	Name   string `yaml:"name"`
	Access `yaml:",inline"`
	// Region saves one redirect, and is needed for a bucket in another partition.
	Region string `yaml:"region"`
	// LockTable is the backend's dynamodb_table.
	LockTable string `yaml:"lock_table"`
	// WorkspaceKeyPrefix is the backend's workspace_key_prefix; nil means "env:".
	WorkspaceKeyPrefix *string `yaml:"workspace_key_prefix"`
	// KMSKeyARN is the key that encrypts the bucket's objects, for `enidrift iam-policy`.
	KMSKeyARN string `yaml:"kms_key_arn"`
	// LockTableKMSKeyARN is the customer managed key that encrypts LockTable, for `enidrift iam-policy`.
	LockTableKMSKeyARN string `yaml:"lock_table_kms_key_arn"`
}

// Checks sets each check that needs IAM actions of its own to "auto", "required"
// or "off". What cannot be placed is not verified under auto, and a gap under required.
// An empty mode means auto.
type Checks struct {
	Listeners string `yaml:"listeners"`
	DNS       string `yaml:"dns"`
	Routes    string `yaml:"routes"`
	Services  string `yaml:"services"`
	Firewall  string `yaml:"firewall"`
	Changes   string `yaml:"changes"`
}

func (c *Checks) modes() map[string]*string {
	return map[string]*string{"listeners": &c.Listeners, "dns": &c.DNS, "routes": &c.Routes,
		"services": &c.Services, "firewall": &c.Firewall, "changes": &c.Changes}
}

// All yields each check's key and mode, in the order of the keys.
func (c Checks) All() iter.Seq2[string, string] {
	return func(yield func(check, mode string) bool) {
		modes := c.modes()
		for _, check := range slices.Sorted(maps.Keys(modes)) {
			if !yield(check, *modes[check]) {
				return
			}
		}
	}
}

// Network says where a range of addresses is: in a VPC, or on premises.
type Network struct {
	CIDR    string `yaml:"cidr"`
	VPC     string `yaml:"vpc"`
	Account string `yaml:"account"`
	Region  string `yaml:"region"`
	// OnPremises marks a range that is in no VPC. Its addresses are not judged.
	OnPremises bool `yaml:"on_premises"`
}

// Ignore accepts the findings, or with Gap the gaps, that match all its selectors.
type Ignore struct {
	Incident string `yaml:"incident"`
	Rule     string `yaml:"rule"`
	Gap      string `yaml:"gap"`
	State    string `yaml:"state"`
	Address  string `yaml:"address"`
	Resource string `yaml:"resource"`
	Account  string `yaml:"account"`
	Region   string `yaml:"region"`
	Reason   string `yaml:"reason"`
	// Expires is the last day on which the rule holds, as YYYY-MM-DD in UTC, or the moment at which it ends, in RFC 3339.
	Expires string `yaml:"expires"`
}

// Terraform tells printed fixes where and how the states that match a glob are applied.
type Terraform struct {
	State     string `yaml:"state"`
	Dir       string `yaml:"dir"`
	Workspace string `yaml:"workspace"`
	Command   string `yaml:"command"`
}

// Alerts sets the pace of alerts. Its settings need alert memory.
type Alerts struct {
	// RemindAfter repeats an open incident; 0 never does.
	RemindAfter time.Duration `yaml:"remind_after"`
	// Grace holds back warnings after a related state was written.
	Grace time.Duration `yaml:"grace"`
	// FlapWindow is how long an incident that came back must be clean before it is resolved; 0 resolves it at once.
	FlapWindow time.Duration `yaml:"flap_window"`
}

// Slack says where alerts go. Tokens and webhook URLs come from the environment only.
type Slack struct {
	Channel string `yaml:"channel"`
	// MinSeverity is the least severity that is posted.
	MinSeverity string `yaml:"min_severity"`
	// Mentions are pinged for critical incidents: "here", "channel", or user and user group IDs.
	Mentions []string `yaml:"mentions"`
	Routes   []Route  `yaml:"routes"`
}

// TagKeys returns the keys of the tags that routes select by, sorted.
func (s Slack) TagKeys() []string {
	var keys []string
	for _, route := range s.Routes {
		keys = slices.AppendSeq(keys, maps.Keys(route.Tags))
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Route sends the alerts that match all its selectors to a channel or a webhook.
// An alert goes to every route that matches it, or else to the default destination.
type Route struct {
	States      []string `yaml:"states"`
	Accounts    []string `yaml:"accounts"`
	Rules       []string `yaml:"rules"`
	MinSeverity string   `yaml:"min_severity"`
	// Tags selects an incident if one of its recorded resources has all these tags.
	Tags map[string]string `yaml:"tags"`

	Channel string `yaml:"channel"`
	// WebhookEnv names the environment variable that holds the webhook URL.
	WebhookEnv string   `yaml:"webhook_env"`
	Mentions   []string `yaml:"mentions"`
}

// Default returns the settings that apply where nothing sets others.
func Default() Config {
	return Config{
		Format:      "text",
		FailOn:      "warning",
		Timeout:     10 * time.Minute,
		CallTimeout: 15 * time.Second,
		APIBudget:   0.5,
		LockMaxAge:  2 * time.Hour,
		Checks:      Checks{Listeners: "auto", DNS: "auto", Routes: "auto", Services: "auto", Firewall: "auto", Changes: "auto"},
		Alerts:      Alerts{RemindAfter: 24 * time.Hour, Grace: 10 * time.Minute, FlapWindow: time.Hour},
		Slack:       Slack{MinSeverity: "warning"},
		LogFormat:   "text",
		LogLevel:    "info",
	}
}
