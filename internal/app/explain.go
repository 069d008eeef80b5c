package app

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/enidrift/enidrift/internal/collect"
	"github.com/enidrift/enidrift/internal/explain"
	"github.com/enidrift/enidrift/internal/present"
	"github.com/enidrift/enidrift/internal/report"
	"github.com/enidrift/enidrift/internal/topology"
)

var explainFormats = []string{"text", "json", "markdown"}

func (c *cli) explainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain ADDRESS|ID|ARN|NAME",
		Short: "Say what an address, ID or name is, and what holds it",
		Long: `Say what has an address, ID, ARN or DNS name now, what had it before, which paths pass through it,
and every state and Terraform address that holds it. An address gets one answer for each VPC.

It reads all the states, but only as much of AWS as the answer needs. Nothing is posted or stored.
It exits 0, or 3 if something could not be read.`,
		Example: `  enidrift explain 10.1.0.7 --state s3://bucket/prefix/
  enidrift explain api.corp.internal --config enidrift.yaml
  enidrift explain eni-0123456789abcdef0 --config enidrift.yaml --format json`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("explain takes one address, ID, ARN or name, as in `enidrift explain 10.1.0.7 --state s3://bucket/`")
			}
			return nil
		},
		RunE: c.runExplain,
	}
	addViewFlags(cmd, explainFormats)
	hideFlags(cmd, "shard", "confirm-after", "fail-on")
	return cmd
}

func (c *cli) runExplain(cmd *cobra.Command, args []string) error {
	query, err := explain.Parse(args[0])
	if err != nil {
		return err
	}
	viewer, err := c.newViewer(cmd, explainFormats)
	if err != nil {
		return err
	}
	var result *present.Explanation
	calls, err := viewer.explore(cmd.Context(), func(ask topology.Asker) {
		result = explain.Explain(query, reconcileOptions(viewer.cfg, time.Now()), ask)
	})
	if err != nil {
		return err
	}
	result.APICalls = calls
	if len(result.Gaps) > 0 && viewer.cfg.FailOn != "never" {
		c.exit = exitGaps
	}
	return report.WriteExplanation(c.Stdout, result, c.reportOptions(viewer.cfg.Format))
}

// explore reads the states, and lets a question ask AWS for what it needs. It returns the number of calls.
func (a *auditor) explore(ctx context.Context, question func(topology.Asker)) (int, error) {
	defer a.progress.clear()
	remembered := a.alerts.Addresses(ctx)
	limited, cancel := context.WithTimeout(ctx, a.cfg.Timeout)
	defer cancel()
	// What is asked about can lie in any shard.
	options := a.options
	options.Shard, options.Shards = 0, 0
	states, err := collect.New(options)
	if err != nil {
		return 0, err
	}
	calls, err := states.Explore(limited, remembered, question)
	if ctx.Err() != nil {
		return 0, errInterrupted
	}
	return calls, err
}
