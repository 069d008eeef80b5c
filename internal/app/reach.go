package app

import (
	"cmp"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/enidrift/enidrift/internal/explain"
	"github.com/enidrift/enidrift/internal/present"
	"github.com/enidrift/enidrift/internal/report"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
)

var reachFormats = []string{"text", "json"}

func (c *cli) reachCommand() *cobra.Command {
	var port int
	var protocol string
	cmd := &cobra.Command{
		Use:   "reach FROM TO...",
		Short: "Say whether traffic gets from one place to another, and what stops it",
		Long: `Follow a connection through security groups, network ACLs, routes, gateways and load balancers, there and back.
FROM is an address, or the ID of an ENI, instance or subnet. TO is an address, an ID, a DNS name or a URL, and may carry a port.
It reads the states and AWS's settings. It sends no packet, and posts and stores nothing.
It exits 0 if every destination is ok, 2 if any is degraded or broken, and otherwise 3 if any is unknown.`,
		Example: `  enidrift reach i-0123456789abcdef0 https://api.corp.internal --state s3://bucket/prefix/
  enidrift reach subnet-0123456789abcdef0 10.2.0.7:5432 10.2.1.7:5432 --config enidrift.yaml`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) < 2 {
				return errors.New("reach takes a source and at least one destination, as in `enidrift reach 10.1.0.7 api.corp.internal:443 --state s3://bucket/`")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			probe, err := explain.ParseProbe(args[0], args[1:], protocol, port)
			if err != nil {
				return err
			}
			return c.runReach(cmd, probe)
		},
	}
	addViewFlags(cmd, reachFormats)
	hideFlags(cmd, "shard", "confirm-after", "fail-on")
	cmd.Flags().IntVar(&port, "port", 0, "the port of each destination that names none (default 443, or 80 for an http URL)")
	cmd.Flags().StringVar(&protocol, "protocol", "tcp", "tcp, udp or icmp")
	return cmd
}

func (c *cli) runReach(cmd *cobra.Command, probe explain.Probe) error {
	viewer, err := c.newViewer(cmd, reachFormats)
	if err != nil {
		return err
	}
	var result *present.Reachability
	var failure error
	_, err = viewer.explore(cmd.Context(), func(ask topology.Asker) {
		result, failure = explain.Reach(probe, reconcileOptions(viewer.cfg, time.Now()), ask)
	})
	if err = cmp.Or(err, failure); err != nil {
		return err
	}
	for _, r := range result.Results {
		if r.Status.Rank() >= results.StatusDegraded.Rank() {
			c.exit = exitFindings
		} else if r.Status == results.StatusUnknown && c.exit == exitClean {
			c.exit = exitGaps
		}
	}
	return report.WriteReachability(c.Stdout, result, c.reportOptions(viewer.cfg.Format))
}
