// Package app is the command line: it wires the other packages into commands.
package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"runtime/debug"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/enidrift/enidrift/config"
	"github.com/enidrift/enidrift/internal/report"
	"github.com/enidrift/enidrift/internal/results"
)

// Process is what a command may use of the process that runs it.
type Process struct {
	Args           []string
	Env            func(string) string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// The exit codes.
const (
	exitClean    = 0
	exitFailed   = 1
	exitFindings = 2
	exitGaps     = 3
)

// cli is one invocation.
type cli struct {
	Process
	// interactive is set if standard input is a terminal.
	interactive bool
	// unset holds the settings that the user left to their defaults, which depend on the run.
	unset struct{ confirmAfter, timeout bool }
	// exit is the exit code if no error is returned.
	exit int
	// jsonLog is set once errors should be logged rather than printed.
	jsonLog *slog.Logger
}

// Main runs a command line and returns its exit code.
func Main(ctx context.Context, p Process) int {
	c := &cli{Process: p, interactive: isTerminal(p.Stdin)}
	c.Stdin = &interruptible{ctx: ctx, source: p.Stdin}
	err := c.rootCommand().ExecuteContext(ctx)
	switch {
	case err == nil:
		return c.exit
	case c.jsonLog != nil:
		c.jsonLog.Error("enidrift failed", "error", err)
	default:
		for line := range strings.Lines(err.Error()) {
			if line = strings.TrimSpace(line); line != "" {
				_, _ = fmt.Fprintln(p.Stderr, "enidrift: "+report.Printable(line))
			}
		}
	}
	return exitFailed
}

const rootExamples = `  enidrift demo                                     try it, with no AWS account
  enidrift --state terraform.tfstate                audit one local state
  enidrift --once --state s3://bucket/prefix/       audit every state under a prefix
  enidrift --state s3://bucket/ --role-name enidrift --format json
  enidrift --config enidrift.yaml --schedule '*/15 * * * *' --listen :9090
  enidrift paths --state s3://bucket/               list every path, healthy or not
  enidrift explain 10.1.0.7 --state s3://bucket/    say what an address is, and what holds it
  terraform show -json plan.out | enidrift plan -   check a plan before the apply`

func (c *cli) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "enidrift",
		Short: "Audit Terraform state against live AWS",
		Long: `enidrift compares Terraform state with live AWS along each private network path: DNS records,
load balancers and their targets, ENIs, VPC endpoints, subnets and routes. It tells Slack which
path is broken and how to fix it, and changes nothing in the accounts that it audits.

Set SLACK_WEBHOOK_URL, or SLACK_BOT_TOKEN and --slack-channel, to post to Slack. Each flag
has a variable, such as ENIDRIFT_FAIL_ON. Flags beat variables, which beat the config file.

Exit codes: 0 no drift found, 1 could not run or deliver, 2 drift found,
3 no drift found, but something could not be read.`,
		Example:       rootExamples,
		Version:       currentVersion(),
		Args:          noStrayArguments,
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE:          c.runAudits,

		SuggestionsMinimumDistance: 2,
	}
	addFlags(root)
	root.AddCommand(c.demoCommand(), c.pathsCommand(), c.explainCommand(), c.reachCommand(), c.planCommand(), c.doctorCommand(), c.rulesCommand(), c.iamCommand(), &cobra.Command{
		Use: "version", Short: "Print the version", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, err := fmt.Fprintln(c.Stdout, "enidrift", currentVersion())
			return err
		},
	})
	root.SetFlagErrorFunc(explainFlagError)
	// Cobra takes nil to mean os.Args.
	root.SetArgs(append([]string{}, c.Args...))
	root.SetIn(c.Stdin)
	root.SetOut(c.Stdout)
	root.SetErr(c.Stderr)
	return root
}

func noStrayArguments(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if similar := cmd.SuggestionsFor(args[0]); len(similar) > 0 {
		return fmt.Errorf("unknown command %q; did you mean `enidrift %s`?", args[0], similar[0])
	}
	return fmt.Errorf("unexpected argument %q: give each state with its own --state, and quote globs; see `enidrift --help`", withoutURL(args[0]))
}

// withoutURL hides a pasted URL, which may be a webhook's.
func withoutURL(text string) string {
	if strings.HasPrefix(text, "http") || strings.HasPrefix(text, "xox") {
		return "(hidden)"
	}
	return text
}

func (c *cli) runAudits(cmd *cobra.Command, _ []string) error {
	cfg, err := c.settings(cmd)
	if err != nil {
		return err
	}
	if len(cfg.States) == 0 {
		return errNoState
	}
	auditor, err := c.newAuditor(cfg, awsOptions(cfg))
	if err != nil {
		return err
	}
	if cfg.Schedule != "" {
		return auditor.serve(cmd.Context())
	}
	if cfg.Listen != "" && cmd.Flags().Changed("listen") {
		auditor.log.Warn("--listen has no effect without --schedule")
	}
	if cfg.ServeReport && cmd.Flags().Changed("serve-report") {
		auditor.log.Warn("--serve-report has no effect without --schedule; --format html writes the page once")
	}
	result, err := auditor.run(cmd.Context())
	if err == nil {
		c.exit = exitCode(&result.Report, cfg.FailOn)
	}
	return err
}

var errNoState = errors.New("no state to audit: pass --state s3://bucket/prefix/, a file or a folder, or try `enidrift demo`")

func exitCode(r *results.Report, failOn string) int {
	switch {
	case failOn == "never":
		return exitClean
	case len(r.Findings) > 0 && r.Findings[0].Severity.Rank() >= results.Severity(failOn).Rank():
		return exitFindings
	case len(r.Gaps) > 0:
		return exitGaps
	}
	return exitClean
}

func (c *cli) newLogger(cfg config.Config) *slog.Logger {
	var level slog.Level
	// Validate has checked the name.
	_ = level.UnmarshalText([]byte(cfg.LogLevel))
	opts := &slog.HandlerOptions{Level: level}
	if cfg.LogFormat == "json" {
		c.jsonLog = slog.New(slog.NewJSONHandler(c.Stderr, opts))
		return c.jsonLog
	}
	return slog.New(slog.NewTextHandler(c.Stderr, opts))
}

func (c *cli) reportOptions(format string) report.Options {
	color := isTerminal(c.Stdout) && c.Env("NO_COLOR") == "" && c.Env("TERM") != "dumb"
	return report.Options{Format: format, Color: color, Version: currentVersion(), Rules: allRules(), Time: time.Now()}
}

func (c *cli) writeReport(r *results.Report, format string, plan bool) error {
	options := c.reportOptions(format)
	options.Plan = plan
	return report.Write(c.Stdout, r, options)
}

// version is set by the linker in a release.
var version string

func currentVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" && info.Main.Version != "" {
		return strings.Trim(info.Main.Version, "()")
	}
	if version == "" {
		return "devel"
	}
	return version
}
