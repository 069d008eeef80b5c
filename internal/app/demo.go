package app

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/enidrift/enidrift/config"
	"github.com/enidrift/enidrift/internal/awsread"
	"github.com/enidrift/enidrift/internal/collect"
	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/report"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/slack"
)

func (c *cli) demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Audit a small built-in estate, with no AWS account or Slack",
		Long: `Start a fake AWS and Slack on loopback, audit the estate in it through the real clients, and print
the report and the Slack message. Your own AWS, Slack and enidrift settings are ignored.`,
		Example: "  enidrift demo\n  enidrift demo --format html > demo.html",
		Args:    cobra.NoArgs,
		RunE:    c.runDemo,
	}
	addFlags(cmd, "format")
	return cmd
}

func (c *cli) runDemo(cmd *cobra.Command, _ []string) error {
	cfg := config.Default()
	cfg.Format = cmd.Flags().Lookup("format").Value.String()
	cfg.Normalize()
	if err := cfg.Validate(); err != nil {
		return err
	}
	cloud := fakeaws.New()
	if err := cloud.Start(); err != nil {
		return fmt.Errorf("the demo needs a free port on loopback: %w", err)
	}
	defer cloud.Close()
	source := buildDemoEstate(cloud)

	states, err := collect.New(collect.Options{Sources: []collect.Source{{Location: source}},
		AWS: collect.AWS{Config: awsread.Loopback(cloud.URL), RoleName: demoRole}})
	if err != nil {
		return err
	}
	snapshot, err := states.Collect(cmd.Context())
	if err != nil {
		return err
	}
	result := &judge.Audit(snapshot, judge.Options{Options: results.Options{Roots: demoRoots()}}).Report
	findDemoChange(cmd.Context(), states, result)
	options := c.reportOptions(cfg.Format)
	// The demo's output is the same on every run.
	options.Time = time.Time{}
	if err := report.Write(c.Stdout, result, options); err != nil {
		return err
	}

	var preview bytes.Buffer
	poster, err := slack.New(slack.Options{WebhookURL: cloud.Slack().Channel("network").Webhook().URL(), Preview: &preview})
	if err != nil {
		return err
	}
	if err := poster.Post(cmd.Context(), result); err != nil {
		return err
	}
	_, err = fmt.Fprintf(c.previewOutput(cfg.Format), "\n%s", &preview)
	return err
}

// findDemoChange searches CloudTrail for the first incident alone, since the search is paced to one call a second.
func findDemoChange(ctx context.Context, states *collect.Collector, result *results.Report) {
	states.FindChanges(ctx, result, map[string]time.Time{result.Incidents[0].ID: time.Now().Add(-time.Hour)})
	if change := result.Incidents[0].Change; change != nil {
		// The demo's output is the same on every run.
		change.Time = time.Time{}
	}
}
