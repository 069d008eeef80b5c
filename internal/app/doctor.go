package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/enidrift/enidrift/config"
	"github.com/enidrift/enidrift/internal/alerting"
	"github.com/enidrift/enidrift/internal/awsread"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/report"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
)

func (c *cli) doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check credentials, sources, keys, roles, permissions, memory and Slack",
		Long: `Check everything that an audit with the same flags needs, and say how to fix what fails.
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
	hideFlags(cmd, reportFlags...)
	return cmd
}

type doctor struct {
	*cli
	cfg     config.Config
	session *awsread.Session
	// failed and skipped count checks.
	failed, skipped int
	// said holds the causes given so far, so that one fault is explained once.
	said []string
}

func (d *doctor) line(mark, subject, detail string) {
	_, _ = fmt.Fprintf(d.Stdout, "%-4s  %s: %s\n", mark, report.Printable(subject), report.Printable(detail))
}

func (d *doctor) skip(subject, why string) {
	d.skipped++
	d.line("skip", subject, why)
}

// check prints a verdict: detail if err is nil, and otherwise the cause.
func (d *doctor) check(subject, detail string, err error) {
	if err == nil {
		d.line("ok", subject, detail)
		return
	}
	// The line names the subject already, and some errors start with it too.
	cause := strings.TrimPrefix(err.Error(), subject+" ")
	if slices.Contains(d.said, cause) {
		cause = "the same cause as above"
	}
	d.failed, d.said = d.failed+1, append(d.said, cause)
	d.line("FAIL", subject, cause)
}

// checkGaps fails for each gap that is neither transient nor ignored in the configuration.
func (d *doctor) checkGaps(subject, detail string, gaps []results.Gap) {
	var draft results.Report
	for _, gap := range gaps {
		if !gap.Transient {
			draft.Gaps = append(draft.Gaps, gap)
		}
	}
	left := judge.Compose(draft, reconcileOptions(d.cfg, time.Now())).Gaps
	for _, gap := range left {
		d.check(cmp.Or(gap.State, subject), "", errors.New(gap.Message))
	}
	switch {
	case len(draft.Gaps) == 0:
		d.check(subject, detail, nil)
	case len(left) == 0:
		d.skip(subject, "its gaps are accepted in the config")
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

	switch {
	case d.failed > 0:
		d.exit = exitFailed
		_, _ = fmt.Fprintf(d.Stdout, "\nChecks that failed: %d.\n", d.failed)
	case d.skipped > 0:
		_, _ = fmt.Fprintf(d.Stdout, "\nNo check failed. Checks that were skipped: %d.\n", d.skipped)
	default:
		_, _ = fmt.Fprintln(d.Stdout, "\nEvery check passed.")
	}
}

// examineStates reads the sources, and returns the scopes that an audit of them would visit.
func (d *doctor) examineStates(ctx context.Context) []inventory.Scope {
	if len(d.cfg.States) == 0 {
		d.skip("states", "none is given; pass --state or --config to check sources and the accounts that they lead to")
		return nil
	}
	snapshot, err := d.readStates(ctx, d.cfg)
	if err != nil {
		d.check("states", "", err)
		return nil
	}
	facts := snapshot.Facts
	for _, source := range facts.Sources {
		d.examineSource(facts, source)
	}
	d.examineLockTables(ctx, facts)

	var scopes []inventory.Scope
	view := topology.NewView(snapshot)
	judge.Examine(view)
	for q := range view.AWS.Open {
		scopes = inventory.AppendNew(scopes, q.Scope)
	}
	for _, notice := range judge.Audit(snapshot, judge.Options{}).Notices {
		if notice.Reason == results.NoticeNothingSelected {
			d.check("accounts and regions", "", errors.New(notice.Message))
		}
	}
	return scopes
}

func (d *doctor) examineSource(facts *inventory.Facts, source inventory.Source) {
	own := map[string]bool{}
	for name := range facts.States {
		if source.Covers(name) {
			own[name] = true
		}
	}
	gaps := slices.DeleteFunc(slices.Clone(facts.Gaps), func(gap results.Gap) bool { return gap.State != source.Name && !own[gap.State] })
	d.checkGaps(source.Name, fmt.Sprintf("listed and read; states: %d", len(own)), gaps)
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
		scope  inventory.Scope
		failed []awsread.FailedProbe
	}
	var probes []*probe
	for _, scope := range scopes {
		probes = append(probes, &probe{scope: scope})
	}
	checks := inventory.ChecksOf(d.cfg.Checks.All())
	awsread.Parallel(8, probes, func(p *probe) { p.failed = d.session.Probe(ctx, p.scope, checks) })
	for _, p := range probes {
		d.checkPermissions(fmt.Sprintf("account %s in %s", p.scope.Account, p.scope.Region), checks, p.failed)
	}
}

// checkPermissions fails where an audit would have a gap.
func (d *doctor) checkPermissions(subject string, checks inventory.Checks, failed []awsread.FailedProbe) {
	var gaps []results.Gap
	for _, probe := range failed {
		if probe.Check == inventory.CheckChanges && checks.Mode(probe.Check) == inventory.Auto {
			// No failure of this check is a gap in an audit.
			d.skip(subject, "the changes check will not run here: "+probe.Message)
		} else {
			gaps = append(gaps, probe.Gap)
		}
	}
	all := len(awsread.Actions(checks))
	detail := fmt.Sprintf("reached, with all %d permissions", all)
	if len(failed) > 0 {
		detail = fmt.Sprintf("reached, with %d of %d permissions", all-len(failed), all)
	}
	d.checkGaps(subject, detail, gaps)
}

func (d *doctor) examineAlerts(ctx context.Context) {
	alerts, err := alerting.New(d.cfg, d.Env, openMemory(d.cfg, awsOptions(d.cfg)), d.Stdout, d.newLogger(d.cfg))
	if err != nil {
		d.check("Slack", "", err)
		return
	}
	for _, check := range alerts.Check(ctx) {
		if check.Optional && check.Err != nil {
			d.skip(check.Label, check.Err.Error())
		} else {
			d.check(check.Label, "works", check.Err)
		}
	}
	switch {
	case !alerts.HasDestination():
		d.skip("Slack", "not set up; set SLACK_WEBHOOK_URL, or SLACK_BOT_TOKEN and --slack-channel")
	case !alerts.HasMemory():
		d.skip("alert memory", "not set up, so every run posts all that it finds; pass --memory")
	}
}
