package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/enidrift/enidrift/config"
	"github.com/enidrift/enidrift/internal/collect"
	"github.com/enidrift/enidrift/internal/preflight"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/tfstate"
	"github.com/enidrift/enidrift/internal/topology"
)

const (
	showPlan        = "terraform show -json PLAN | enidrift plan -"
	deadAddressFlag = "dead-address"
)

func (c *cli) planCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plan FILE|-",
		Short: "Check a Terraform plan before the apply",
		Long: `Check the output of "terraform show -json PLAN" for changes that break a private network path
or fail in the apply. Give other states with --state to see what the plan would break in them.
It needs no credentials, except to read those states.`,
		Example: `  terraform plan -out=plan.out; terraform show -json plan.out | enidrift plan -
  enidrift plan plan.json --state s3://bucket/prefix/ --format markdown`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("plan takes one file, or - for standard input, as in `" + showPlan + "`")
			}
			return nil
		},
		RunE: c.checkPlan,
	}
	addFlags(cmd, "state", "config", "exclude", "format", "fail-on", "timeout")
	cmd.Flags().StringArray(deadAddressFlag, nil, "fail a plan that registers or keeps a target at this `IP` address (repeatable)")
	return cmd
}

func (c *cli) checkPlan(cmd *cobra.Command, args []string) error {
	cfg, err := c.settings(cmd)
	if err != nil {
		return err
	}
	// A shared config or environment must not make a plan check need credentials.
	if !cmd.Flags().Changed("state") {
		cfg.States = nil
	}
	in := preflight.Input{Name: args[0]}
	if in.DeadAddresses, err = deadAddresses(cmd); err != nil {
		return err
	}
	in.Networks = collect.OptionsFrom(cfg).Networks
	if in.Name == "-" && readsStdin(cfg) {
		return errors.New("the plan and a state cannot both come from standard input; save one to a file")
	}
	if in.Plan, err = c.readPlan(in.Name); err != nil {
		return err
	}
	if len(cfg.States) > 0 {
		if err := c.addStates(cmd.Context(), cfg, &in); err != nil {
			return err
		}
	}
	result := preflight.Check(in, reconcileOptions(cfg, time.Now()))
	c.exit = exitCode(result, cfg.FailOn)
	return c.writeReport(result, cfg.Format, true)
}

func deadAddresses(cmd *cobra.Command) ([]netip.Addr, error) {
	values, err := cmd.Flags().GetStringArray(deadAddressFlag)
	if err != nil {
		return nil, err
	}
	addresses := make([]netip.Addr, len(values))
	for i, value := range values {
		if addresses[i], err = netip.ParseAddr(value); err != nil {
			return nil, fmt.Errorf("--%s takes one IP address without a port, such as 10.0.1.5, and %q is none", deadAddressFlag, value)
		}
	}
	return addresses, nil
}

func (c *cli) readPlan(name string) (*tfstate.Plan, error) {
	source := c.Stdin
	if name == "-" {
		if c.interactive {
			return nil, errors.New("no plan was piped in; run `" + showPlan + "`")
		}
		name = "standard input"
	} else {
		file, err := os.Open(name)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%s does not exist; write it with `terraform show -json PLAN > FILE`", name)
		} else if err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }()
		source = file
	}
	plan, err := tfstate.DecodePlan(source)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return plan, nil
}

// addStates reads the other states that the plan could break.
func (c *cli) addStates(ctx context.Context, cfg config.Config, in *preflight.Input) error {
	ctx, cancel := context.WithTimeout(ctx, cfg.Timeout)
	defer cancel()
	snapshot, err := c.readStates(ctx, cfg)
	if err != nil {
		return err
	}
	facts := snapshot.Facts
	in.States = &facts.Records
	in.Summary = results.Summary{States: len(facts.States), APICalls: facts.APICalls, StatesExcluded: facts.StatesExcluded, PassedOver: facts.PassedOver}
	for _, state := range facts.States {
		if state.Audited {
			in.Summary.StatesAudited++
		}
	}
	for _, gap := range facts.Gaps {
		// A plan is compared by ID, wherever in AWS that lives.
		if gap.Reason != results.GapUnplaced {
			in.Gaps = append(in.Gaps, gap)
		}
	}
	return nil
}

// readStates reads the configured states, as one run that is not sharded.
func (c *cli) readStates(ctx context.Context, cfg config.Config) (*topology.Index, error) {
	cfg.Shard = ""
	states, err := collect.New(c.collectorOptions(cfg, awsOptions(cfg)))
	if err != nil {
		return nil, err
	}
	return states.States(ctx)
}
