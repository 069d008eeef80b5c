package collect

import (
	"net/netip"
	"time"

	"github.com/enidrift/enidrift/config"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
)

// OptionsFrom returns the collector's options for a valid configuration, such
// as config.Load returns. What a file cannot hold, such as Stdin, Progress and
// AWS.Config, is left for the caller to set.
func OptionsFrom(cfg config.Config) Options {
	opts := Options{Exclude: cfg.Exclude, Accounts: cfg.Only.Accounts, Regions: cfg.Only.Regions, AWS: awsFrom(cfg),
		ManagedGroups: cfg.ManagedGroups, TagKeys: cfg.Slack.TagKeys(), LockMaxAge: cfg.LockMaxAge, ConfirmAfter: cfg.ConfirmAfter, Checks: inventory.ChecksOf(cfg.Checks.All())}
	opts.Shard, opts.Shards = cfg.ShardOf()
	for _, state := range cfg.States {
		opts.Sources = append(opts.Sources, Source{Location: state.Source, Account: state.Account, Region: state.Region,
			PassphraseEnv: state.PassphraseEnv, KMSKeyARN: state.KMSKeyARN, UsernameEnv: state.UsernameEnv, PasswordEnv: state.PasswordEnv})
	}
	for _, n := range cfg.Networks {
		// Validate has checked the CIDR.
		cidr, _ := netip.ParsePrefix(n.CIDR)
		opts.Networks = append(opts.Networks, Network{CIDR: cidr, VPC: n.VPC, Account: n.Account, Region: n.Region, OnPremises: n.OnPremises})
	}
	return opts
}

func awsFrom(cfg config.Config) AWS {
	opts := AWS{RoleName: cfg.RoleName, ExternalID: cfg.ExternalID, Budget: cfg.APIBudget, CallTimeout: cfg.CallTimeout,
		Accounts: map[string]Access{}, Buckets: map[string]Bucket{}}
	for _, account := range cfg.Accounts {
		opts.Accounts[account.ID] = Access(account.Access)
	}
	for _, b := range cfg.Buckets {
		opts.Buckets[b.Name] = Bucket{Access: Access(b.Access), Region: b.Region, LockTable: b.LockTable, WorkspaceKeyPrefix: b.WorkspaceKeyPrefix}
	}
	return opts
}

// AuditOptionsFrom returns the options of judge.Audit for a configuration.
// now decides which of its ignore rules have expired.
func AuditOptionsFrom(cfg config.Config, now time.Time) results.Options {
	opts := results.Options{Now: now}
	for _, ignore := range cfg.Ignore {
		opts.Ignores = append(opts.Ignores, results.Ignore(ignore))
	}
	for _, root := range cfg.Terraform {
		opts.Roots = append(opts.Roots, results.Root(root))
	}
	return opts
}
