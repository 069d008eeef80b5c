package app

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/enidrift/enidrift/config"
	"github.com/enidrift/enidrift/internal/report"
)

func (c *cli) pathsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "paths",
		Short: "List every path that is audited, healthy or not",
		Long: `Audit once, and list every path with its status and the states that record it, the broken
ones first. The list ends with what was not checked. Nothing is posted or stored.

The exit codes are the audit's.`,
		Example: "  enidrift paths --state s3://bucket/prefix/\n  enidrift paths --config enidrift.yaml --format html > paths.html",
		Args:    noStrayArguments,
		RunE:    c.listPaths,
	}
	addViewFlags(cmd, pathsFormats)
	return cmd
}

var pathsFormats = []string{"text", "json", "markdown", "html"}

func (c *cli) listPaths(cmd *cobra.Command, _ []string) error {
	viewer, err := c.newViewer(cmd, pathsFormats)
	if err != nil {
		return err
	}
	result, err := viewer.audit(cmd.Context(), time.Now(), true)
	if err != nil {
		return err
	}
	c.exit = exitCode(&result.Report, viewer.cfg.FailOn)
	return report.WritePaths(c.Stdout, &result.Report, c.reportOptions(viewer.cfg.Format))
}

// deliveryFlags have no effect on a command that only looks.
var deliveryFlags = []string{"once", "schedule", "slack-channel", "dry-run", "listen", "serve-report", "pushgateway", "pushgateway-job", "heartbeat-url"}

// addViewFlags gives a command all the audit's flags, so that an audit's command line
// can be reused, and leaves those without effect out of its help.
func addViewFlags(cmd *cobra.Command, formats []string) {
	addFlags(cmd)
	hideFlags(cmd, deliveryFlags...)
	cmd.Flags().Lookup("format").Usage = "output `format`: " + strings.Join(formats, ", ")
	cmd.Flags().Lookup("memory").Usage = "read who had each address before from the alert memory at this `location`"
}

// newViewer returns an auditor that has nowhere to post, so it needs no Slack secret.
func (c *cli) newViewer(cmd *cobra.Command, formats []string) (*auditor, error) {
	cfg, err := c.settings(cmd)
	switch {
	case err != nil:
		return nil, err
	case len(cfg.States) == 0:
		return nil, errNoState
	case slices.Contains(formats, cfg.Format):
	case cmd.Flags().Changed("format"):
		return nil, fmt.Errorf("%s has no format %s; use one of %s", cmd.Name(), cfg.Format, strings.Join(formats, ", "))
	default:
		// That format was set for the audits that share this configuration.
		cfg.Format = "text"
	}
	cfg.Slack, cfg.Schedule, cfg.DryRun = config.Default().Slack, "", true
	c.Env = withoutSlack(c.Env)
	return c.newAuditor(cfg, awsOptions(cfg))
}

func withoutSlack(env func(string) string) func(string) string {
	return func(name string) string {
		if strings.HasPrefix(name, "SLACK_") {
			return ""
		}
		return env(name)
	}
}
