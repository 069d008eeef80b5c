package config

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"
)

// Validate reports every value that is out of place, a line for each, by key and
// flag. It does not require states, and does not check rule IDs, gap reasons,
// mentions or the schedule, which other packages define.
func (c Config) Validate() error { return c.check().asError() }

// ShardOf returns which shard this run is, from 0, and how many there are. It
// returns 0 and 1 if Shard is empty or not valid.
func (c Config) ShardOf() (index, count int) {
	index, count, _ = parseShard(c.Shard)
	return index, count
}

type checker struct{ problems }

func (k *checker) fail(key, format string, args ...any) {
	k.problems = append(k.problems, problem{key: key, message: fmt.Sprintf(format, args...)})
}

// value checks a value, even an empty one, and reports whether it is valid.
func (k *checker) value(key, value string, f form) bool {
	wrong := f(value)
	if wrong != "" {
		k.fail(key, "%s", cmp.Or(secretAdvice(value), wrong))
	}
	return wrong == ""
}

// optional reports whether a value is both set and valid.
func (k *checker) optional(key, value string, f form) bool {
	return value != "" && k.value(key, value, f)
}

func (k *checker) required(key, value string, f form) bool {
	if strings.TrimSpace(value) == "" {
		k.fail(key, "needs a value")
		return false
	}
	return k.value(key, value, f)
}

func (k *checker) each(key string, values []string, f form) {
	for i, value := range values {
		k.required(index(key, i), value, f)
	}
}

func (k *checker) duration(key string, d time.Duration) {
	if d < 0 {
		k.fail(key, "cannot be negative")
	}
}

// unique refuses a value that seen, which maps values to their keys, already holds.
func (k *checker) unique(key, value string, seen map[string]string) {
	if first, found := seen[value]; found {
		k.fail(key, "%s is already given in %s: keep one entry", show(value), first)
	} else {
		seen[value] = key
	}
}

func (k *checker) place(key, account, region string) {
	k.optional(key+".account", account, accountID)
	k.optional(key+".region", region, regionName)
}

func (c Config) check() problems {
	var k checker
	k.sources(c)
	k.identities(c)
	k.run(c)
	for check, mode := range c.Checks.All() {
		k.optional("checks."+check, mode, oneOf("auto", "required", "off"))
	}
	k.each("managed_groups", c.ManagedGroups, glob)
	k.networks(c.Networks)
	for i, ignore := range c.Ignore {
		k.ignore(index("ignore", i), ignore)
	}
	k.roots(c.Terraform)
	k.alerts(c)
	return k.problems
}

func (k *checker) sources(c Config) {
	// Sources may repeat or overlap, as long as they agree on the defaults.
	first := map[string]State{}
	for i, state := range c.States {
		key := index("states", i)
		if strings.TrimSpace(state.Source) == "" {
			k.fail(key, "needs a source, such as s3://bucket/prefix/, a file or a folder")
		} else if other, found := first[state.Source]; found && other != state {
			k.fail(key, "%s is given twice, with different settings: keep one entry", show(state.Source))
		}
		first[state.Source] = state
		k.place(key, state.Account, state.Region)
		k.optional(key+".passphrase_env", state.PassphraseEnv, secretVariable)
		k.optional(key+".kms_key_arn", state.KMSKeyARN, kmsKeyARN)
		k.optional(key+".username_env", state.UsernameEnv, secretVariable)
		k.optional(key+".password_env", state.PasswordEnv, secretVariable)
	}
	k.each("exclude", c.Exclude, glob)
	k.each("only.accounts", c.Only.Accounts, accountID)
	k.each("only.regions", c.Only.Regions, regionName)
}

func (k *checker) identities(c Config) {
	k.optional("role_name", c.RoleName, roleName)
	k.optional("external_id", c.ExternalID, externalID)

	ids := map[string]string{}
	for i, account := range c.Accounts {
		key := index("accounts", i)
		owner := k.access(key, account.Access)
		if !k.required(key+".id", account.ID, accountID) {
			continue
		}
		k.unique(key+".id", account.ID, ids)
		if owner != "" && owner != account.ID {
			k.fail(key+".role_arn", "this role is in account %s, so it cannot read account %s", owner, account.ID)
		}
	}

	names := map[string]string{}
	for i, bucket := range c.Buckets {
		key := index("buckets", i)
		if k.required(key+".name", bucket.Name, bucketName) {
			k.unique(key+".name", bucket.Name, names)
		}
		k.access(key, bucket.Access)
		k.optional(key+".region", bucket.Region, regionName)
		k.optional(key+".lock_table", bucket.LockTable, lockTable)
		k.optional(key+".kms_key_arn", bucket.KMSKeyARN, kmsKeyARN)
		if k.optional(key+".lock_table_kms_key_arn", bucket.LockTableKMSKeyARN, kmsKeyARN) && bucket.LockTable == "" {
			k.fail(key+".lock_table_kms_key_arn", "needs a lock_table beside it")
		}
		if prefix := bucket.WorkspaceKeyPrefix; prefix != nil && strings.Trim(*prefix, "/") != *prefix {
			k.fail(key+".workspace_key_prefix", "cannot start or end with a slash, as in Terraform's backend")
		}
	}
}

// access returns the account of the role, if a valid one is given.
func (k *checker) access(key string, a Access) string {
	k.optional(key+".external_id", a.ExternalID, externalID)
	if !k.optional(key+".role_arn", a.RoleARN, roleARN) {
		return ""
	}
	return strings.Split(a.RoleARN, ":")[4]
}

// sharedURL checks a URL that is shown to everyone in a channel.
func sharedURL(value string) string {
	if u, err := url.Parse(value); err == nil && u.User != nil {
		return "must not hold a user name or password, since Slack messages show it"
	}
	return webURL(value)
}

func (k *checker) run(c Config) {
	k.value("format", c.Format, oneOf("text", "json", "markdown", "html", "sarif"))
	k.value("fail_on", c.FailOn, oneOf("info", "warning", "critical", "never"))
	k.duration("confirm_after", c.ConfirmAfter)
	k.duration("timeout", c.Timeout)
	k.duration("call_timeout", c.CallTimeout)
	k.duration("lock_max_age", c.LockMaxAge)
	if inRange := c.APIBudget > 0 && c.APIBudget <= 1; !inRange {
		k.fail("api_budget", "takes a fraction above 0 and up to 1, such as 0.5 for half of AWS's rate limits, not %v", c.APIBudget)
	}
	k.optional("shard", c.Shard, shard)
	k.optional("listen", c.Listen, listenAddress)
	k.optional("report_url", c.ReportURL, sharedURL)
	k.optional("pushgateway", c.Pushgateway, webURL)
	k.optional("heartbeat_url", c.HeartbeatURL, webURL)
	k.value("log_format", c.LogFormat, oneOf("text", "json"))
	k.value("log_level", c.LogLevel, oneOf("debug", "info", "warn", "error"))
}

func (k *checker) networks(networks []Network) {
	prefixes := map[string]string{}
	for i, network := range networks {
		key := index("networks", i)
		if k.required(key+".cidr", network.CIDR, cidr) {
			k.unique(key+".cidr", netip.MustParsePrefix(network.CIDR).Masked().String(), prefixes)
		}
		if !network.OnPremises {
			k.required(key+".vpc", network.VPC, vpcID)
			k.place(key, network.Account, network.Region)
		} else if cmp.Or(network.VPC, network.Account, network.Region) != "" {
			k.fail(key+".on_premises", "cannot go with vpc, account or region, which place the range in AWS")
		}
	}
}

func (k *checker) ignore(key string, ignore Ignore) {
	ofFindings := cmp.Or(ignore.Incident, ignore.Rule, ignore.Address, ignore.Resource) != ""
	switch {
	case ofFindings && ignore.Gap != "":
		k.fail(key+".gap", "cannot go with incident, rule, address or resource, which select findings: write two entries")
	case !ofFindings && cmp.Or(ignore.Gap, ignore.State, ignore.Account, ignore.Region) == "":
		k.fail(key, "would hide every finding: give it an incident, rule, gap, state, address, resource, account or region")
	}
	if strings.TrimSpace(ignore.Reason) == "" {
		k.fail(key, "needs a reason, so that the next reader knows why this is accepted")
	}
	k.optional(key+".incident", ignore.Incident, incidentID)
	k.optional(key+".state", ignore.State, glob)
	k.place(key, ignore.Account, ignore.Region)
	k.optional(key+".expires", ignore.Expires, expiry)
}

func (k *checker) roots(roots []Terraform) {
	globs := map[string]string{}
	for i, root := range roots {
		key := index("terraform", i)
		if k.required(key+".state", root.State, glob) {
			k.unique(key+".state", root.State, globs)
		}
		k.optional(key+".command", root.Command, oneOf("terraform", "tofu", "terragrunt"))
	}
}

func (k *checker) alerts(c Config) {
	k.optional("memory", c.Memory, memoryPlace)
	k.duration("alerts.remind_after", c.Alerts.RemindAfter)
	k.duration("alerts.grace", c.Alerts.Grace)
	k.duration("alerts.flap_window", c.Alerts.FlapWindow)
	k.optional("slack.channel", c.Slack.Channel, channel)
	k.optional("slack.min_severity", c.Slack.MinSeverity, severity)
	k.each("slack.mentions", c.Slack.Mentions, anything)
	for i, route := range c.Slack.Routes {
		key := index("slack.routes", i)
		if (route.Channel == "") == (route.WebhookEnv == "") {
			k.fail(key, "needs either a channel or a webhook_env, and not both")
		}
		k.optional(key+".channel", route.Channel, channel)
		k.optional(key+".webhook_env", route.WebhookEnv, variableName)
		k.optional(key+".min_severity", route.MinSeverity, severity)
		k.each(key+".states", route.States, glob)
		k.each(key+".accounts", route.Accounts, accountID)
		k.each(key+".rules", route.Rules, glob)
		k.each(key+".mentions", route.Mentions, anything)
		k.tags(key+".tags", route.Tags)
	}
}

func (k *checker) tags(key string, tags map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(tags)) {
		if strings.TrimSpace(name) == "" {
			k.fail(key, "has a tag with no key")
		} else {
			k.required(child(key, name), tags[name], anything)
		}
	}
}
