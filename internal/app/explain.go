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
	result, err := viewer.explain(cmd.Context(), query)
	if cmd.Context().Err() != nil {
		return errInterrupted
	} else if err != nil {
		return err
	}
	if len(result.Gaps) > 0 && viewer.cfg.FailOn != "never" {
		c.exit = exitGaps
	}
	return report.WriteExplanation(c.Stdout, result, c.reportOptions(viewer.cfg.Format))
}

func (a *auditor) explain(ctx context.Context, query explain.Query) (*present.Explanation, error) {
	defer a.progress.clear()
	remembered := a.alerts.Addresses(ctx)
	ctx, cancel := context.WithTimeout(ctx, a.cfg.Timeout)
	defer cancel()

	// What is asked about can lie in any shard.
	options := a.options
	options.Shard, options.Shards = 0, 0
	states, err := collect.New(options)
	if err != nil {
		return nil, err
	}
	var result *present.Explanation
	calls, err := states.Explore(ctx, remembered, func(ask topology.Asker) { result = explain.Explain(query, reconcileOptions(a.cfg, time.Now()), ask) })
	if err != nil {
		return nil, err
	}
	result.APICalls = calls
	return result, nil
}
