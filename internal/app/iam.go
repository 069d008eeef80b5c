package app

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/enidrift/enidrift/internal/iampolicy"
)

func (c *cli) iamCommand() *cobra.Command {
	var podIdentity bool
	cmd := &cobra.Command{
		Use:   "iam-policy [NAME]",
		Short: "Print the least-privilege IAM policies for a configuration",
		Long: `Print the IAM policies that a configuration needs, as one JSON object, or with NAME just that policy:

  runner             for the identity that enidrift starts with
  audit-role         for the role in each other account
  audit-role-trust   that role's trust policy; put the runner's ARN in it
  a role's ARN       for a bucket's own role, and "profile:NAME" for a profile's identity`,
		Example: "  enidrift iam-policy --config enidrift.yaml\n  enidrift iam-policy runner --state s3://bucket/prefix/ --role-name enidrift",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			cfg, err := c.settings(cmd)
			if err != nil {
				return err
			}
			all := iampolicy.For(cfg, iampolicy.Options{Region: cmp.Or(c.Env("AWS_REGION"), c.Env("AWS_DEFAULT_REGION")), PodIdentity: podIdentity})
			if len(args) == 0 {
				return c.writeJSON(all)
			}
			if all[args[0]] == nil {
				return fmt.Errorf("this configuration has no policy %q, only %s", args[0], strings.Join(slices.Sorted(maps.Keys(all)), ", "))
			}
			return c.writeJSON(all[args[0]])
		},
	}
	cmd.Flags().BoolVar(&podIdentity, "pod-identity", false, "add what EKS Pod Identity needs to assume other roles")
	addFlags(cmd)
	hideFlags(cmd, reportFlags...)
	hideFlags(cmd, deliveryFlags...)
	return cmd
}
