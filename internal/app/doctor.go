package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/enidrift/enidrift/config"
	"github.com/enidrift/enidrift/internal/awsread"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/report"
	"github.com/enidrift/enidrift/reconcile"
)

func (c *cli) doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check credentials, buckets, roles, permissions, memory and Slack",
		Long: `Check everything that an audit with the same flags needs, and say how to mend what fails.
It posts nothing and changes nothing. It exits 1 if a check fails.`,
		Example: "  enidrift doctor --config enidrift.yaml\n  enidrift doctor --state s3://bucket/prefix/ --role-name enidrift",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := c.settings(cmd)
			if err != nil {
				return err
			}
			ctx, cancel := context.WithTimeout(cmd.Context(), cfg.Timeout)
			defer cancel()
			cfg.DryRun = false
			d := &doctor{cli: c, cfg: cfg, session: awsread.New(awsOptions(cfg)).Session()}
			d.examine(ctx)
			return nil
		},
	}
	addFlags(cmd)
	return cmd
}

type doctor struct {
	*cli
	cfg     config.Config
	session *awsread.Session
	failed  int
	// said holds the causes given so far, so that one fault is explained once.
	said []string
}

func (d *doctor) line(mark, subject, detail string) {
	_, _ = fmt.Fprintf(d.Stdout, "%-4s  %s: %s\n", mark, report.Printable(subject), report.Printable(detail))
}

// check prints a verdict: detail if err is nil, and otherwise the cause.
func (d *doctor) check(subject, detail string, err error) {
	if err == nil {
		d.line("ok", subject, detail)
		return
	}
	cause := err.Error()
	if slices.Contains(d.said, cause) {
		cause = "the same cause as above"
	}
	d.failed, d.said = d.failed+1, append(d.said, cause)
	d.line("FAIL", subject, cause)
}

// checkGaps fails for each gap that lasts and that the configuration does not accept.
func (d *doctor) checkGaps(subject, detail string, gaps []inventory.Gap) {
	var draft reconcile.Report
	for _, gap := range gaps {
		if !gap.Transient {
			draft.Gaps = append(draft.Gaps, reconcile.Gap(gap))
		}
	}
	left := reconcile.Compose(draft, reconcileOptions(d.cfg, time.Now())).Gaps
	for _, gap := range left {
		d.check(cmp.Or(gap.State, subject), "", errors.New(gap.Message))
	}
	switch {
	case len(draft.Gaps) == 0:
		d.check(subject, detail, nil)
	case len(left) == 0:
		d.line("skip", subject, "its gaps are accepted in the config")
	}
}

func (d *doctor) examine(ctx context.Context) {
	caller, err := d.session.Caller(ctx)
	d.check("credentials", caller, err)
	if d.cfg.Schedule != "" {
		_, err := parseSchedule(d.cfg.Schedule)
		d.check("schedule", d.cfg.Schedule, err)
	}
	scopes := d.examineStates(ctx)
	if err == nil || len(d.cfg.Accounts) > 0 {
		d.examineAccounts(ctx, scopes, inventory.ScopeOfARN(caller).Account)
	}
	d.examineAlerts(ctx)

	if d.failed > 0 {
		d.exit = exitFailed
		_, _ = fmt.Fprintf(d.Stdout, "\nChecks that failed: %d.\n", d.failed)
	} else {
		_, _ = fmt.Fprintln(d.Stdout, "\nEvery check passed.")
	}
}

// examineStates reads the sources, and returns the scopes that an audit of them would visit.
func (d *doctor) examineStates(ctx context.Context) []inventory.Scope {
	if len(d.cfg.States) == 0 {
		d.line("skip", "states", "none is given; pass --state or --config to check buckets and the accounts that they lead to")
		return nil
	}
	snapshot, err := d.readStates(ctx, d.cfg)
	if err != nil {
		d.check("states", "", err)
		return nil
	}
	facts := inventory.Open(snapshot)
	gaps := facts.Gaps
	for _, source := range d.cfg.States {
		bucket, _, inS3 := splitS3(source.Source)
		var own []inventory.Gap
		gaps = slices.DeleteFunc(gaps, func(gap inventory.Gap) bool {
			other, _, otherInS3 := splitS3(gap.State)
			mine := gap.State == source.Source || inS3 == otherInS3 && (!inS3 || bucket == other) &&
				!slices.ContainsFunc(d.cfg.States, func(s config.State) bool { return s.Source == gap.State })
			if mine {
				own = append(own, gap)
			}
			return mine
		})
		d.checkGaps(source.Source, "listed and read", own)
	}
	d.line("", "states found", fmt.Sprint(len(facts.States)))

	var scopes []inventory.Scope
	for _, q := range reconcile.Needs(snapshot).Open {
		scopes = inventory.AppendNew(scopes, q.Scope)
	}
	for _, notice := range reconcile.Audit(snapshot, reconcile.Options{}).Notices {
		if notice.Reason == "nothing-selected" {
			d.check("accounts and regions", "", errors.New(notice.Message))
		}
	}
	return scopes
}

// examineAccounts tries each permission in each scope, and in the configured accounts that no state leads to.
func (d *doctor) examineAccounts(ctx context.Context, scopes []inventory.Scope, own string) {
	region := cmp.Or(d.Env("AWS_REGION"), d.Env("AWS_DEFAULT_REGION"), "us-east-1")
	if len(d.cfg.Only.Regions) > 0 {
		region = d.cfg.Only.Regions[0]
	}
	accounts := slices.Clone(d.cfg.Only.Accounts)
	for _, account := range d.cfg.Accounts {
		if len(d.cfg.Only.Accounts) == 0 {
			accounts = append(accounts, account.ID)
		}
	}
	if len(scopes)+len(accounts) == 0 {
		accounts = append(accounts, own)
	}
	for _, account := range accounts {
		if !slices.ContainsFunc(scopes, func(s inventory.Scope) bool { return s.Account == account }) {
			scopes = append(scopes, inventory.Scope{Account: account, Region: region})
		}
	}
	slices.SortFunc(scopes, inventory.Scope.Compare)

	type probe struct {
		scope inventory.Scope
		gaps  []inventory.Gap
	}
	var probes []*probe
	for _, scope := range scopes {
		probes = append(probes, &probe{scope: scope})
	}
	awsread.Parallel(8, probes, func(p *probe) { p.gaps = d.session.Probe(ctx, p.scope) })
	for _, p := range probes {
		d.checkGaps(fmt.Sprintf("account %s in %s", p.scope.Account, p.scope.Region),
			fmt.Sprintf("reached, with all %d permissions", len(awsread.Actions())), p.gaps)
	}
}

func (d *doctor) examineAlerts(ctx context.Context) {
	alerts, err := newAlerter(d.cfg, d.Env, openMemory(d.cfg, awsOptions(d.cfg)), d.Stdout, d.newLogger(d.cfg))
	if err != nil {
		d.check("Slack", "", err)
		return
	}
	for _, check := range alerts.check(ctx) {
		d.check(check.Label, "works", check.Err)
	}
	switch {
	case len(alerts.router.destinations) == 0:
		d.line("skip", "Slack", "not set up; set SLACK_WEBHOOK_URL, or SLACK_BOT_TOKEN and --slack-channel")
	case alerts.store == nil:
		d.line("skip", "alert memory", "not set up, so every run posts all that it finds; pass --memory")
	}
}
