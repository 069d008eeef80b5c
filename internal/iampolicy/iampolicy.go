// Package iampolicy writes the least-privilege IAM policies that a configuration needs.
package iampolicy

import (
	"slices"

	"github.com/enidrift/enidrift/config"
	"github.com/enidrift/enidrift/internal/awsread"
	"github.com/enidrift/enidrift/internal/inventory"
)

// Policy is an IAM policy document.
type Policy struct {
	Version   string
	Statement []*Statement
}

// Statement is one statement of a Policy.
type Statement struct {
	Sid       string
	Effect    string
	Principal map[string]string `json:",omitempty"`
	Action    []string
	Resource  []string                       `json:",omitempty"`
	Condition map[string]map[string][]string `json:",omitempty"`
}

// Policies holds a policy for each identity: "runner", "audit-role", a role's ARN
// or "profile:NAME". The audit role's trust policy is under "audit-role-trust".
type Policies map[string]*Policy

const (
	runner         = "runner"
	auditRole      = "audit-role"
	auditRoleTrust = "audit-role-trust"
)

// Options holds what a configuration does not say.
type Options struct {
	// Region chooses the partition of ARNs; empty means the commercial one.
	Region string
	// PodIdentity allows for EKS Pod Identity, whose session tags follow the pod into every role that it assumes.
	PodIdentity bool
}

// For returns the policies for a valid configuration.
func For(cfg config.Config, opts Options) Policies {
	b := &builder{Options: opts, cfg: cfg, policies: Policies{}}
	b.allowDescribe(runner)
	b.allowDescribe(auditRole)
	b.trustRunner()

	if cfg.RoleName != "" {
		accounts := cfg.Only.Accounts
		if len(accounts) == 0 {
			accounts = []string{"*"}
		}
		for _, account := range accounts {
			b.reach(config.Access{RoleARN: awsread.RoleARN(inventory.Scope{Account: account, Region: opts.Region}, cfg.RoleName)})
		}
	}
	for _, account := range cfg.Accounts {
		if identity := b.reach(account.Access); account.RoleARN == "" {
			b.allowDescribe(identity)
		}
	}
	b.allowStates()
	b.allowMemory()
	return b.policies
}

type builder struct {
	Options
	cfg      config.Config
	policies Policies
}

// allow adds resources to the identity's statement of that name, and returns the statement.
func (b *builder) allow(identity, sid string, actions []string, resources ...string) *Statement {
	if b.policies[identity] == nil {
		b.policies[identity] = &Policy{Version: "2012-10-17"}
	}
	own := b.policies[identity]
	i := slices.IndexFunc(own.Statement, func(s *Statement) bool { return s.Sid == sid })
	if i < 0 {
		i, own.Statement = len(own.Statement), append(own.Statement, &Statement{Sid: sid, Effect: "Allow", Action: actions})
	}
	own.Statement[i].Resource = inventory.AppendNew(own.Statement[i].Resource, resources...)
	return own.Statement[i]
}

// allowDescribe grants the reads of every check that is not off. Most of them take no resource-level permissions.
func (b *builder) allowDescribe(identity string) {
	b.allow(identity, "DescribeNetwork", awsread.Actions(inventory.ChecksOf(b.cfg.Checks.All())), "*")
}

func (b *builder) trustRunner() {
	principal := map[string]string{"AWS": "RUNNER_ROLE_ARN"}
	trust := b.allow(auditRoleTrust, "TrustRunner", []string{"sts:AssumeRole"})
	trust.Principal = principal
	if b.cfg.ExternalID != "" {
		trust.Condition = map[string]map[string][]string{"StringEquals": {"sts:ExternalId": {b.cfg.ExternalID}}}
	}
	if b.PodIdentity {
		// This has its own statement so that the external ID, a condition of
		// sts:AssumeRole, cannot refuse it. Alone, it admits nobody.
		b.allow(auditRoleTrust, "KeepSessionTags", []string{"sts:TagSession"}).Principal = principal
	}
}

// reach returns the identity that an access ends up with. If that is a role, it
// lets the runner, or the access's profile, assume it.
func (b *builder) reach(access config.Access) string {
	from := runner
	if access.Profile != "" {
		from = "profile:" + access.Profile
	}
	if access.RoleARN == "" {
		return from
	}
	actions := []string{"sts:AssumeRole"}
	if b.PodIdentity {
		actions = append(actions, "sts:TagSession")
	}
	b.allow(from, "AssumeRoles", actions, access.RoleARN)
	return access.RoleARN
}
