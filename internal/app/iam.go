package app

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/enidrift/enidrift/config"
	"github.com/enidrift/enidrift/internal/awsread"
	"github.com/enidrift/enidrift/internal/inventory"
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
			all := policiesFor(cfg, cmp.Or(c.Env("AWS_REGION"), c.Env("AWS_DEFAULT_REGION")))
			if podIdentity {
				all.passSessionTags()
			}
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
	return cmd
}

type policy struct {
	Version   string
	Statement []*statement
}

type statement struct {
	Sid       string
	Effect    string
	Principal map[string]string `json:",omitempty"`
	Action    []string
	Resource  []string                       `json:",omitempty"`
	Condition map[string]map[string][]string `json:",omitempty"`
}

// policies holds a policy for each identity.
type policies map[string]*policy

// allow adds resources to the identity's statement of that name, and returns the statement.
func (p policies) allow(identity, sid string, actions []string, resources ...string) *statement {
	if p[identity] == nil {
		p[identity] = &policy{Version: "2012-10-17"}
	}
	own := p[identity]
	i := slices.IndexFunc(own.Statement, func(s *statement) bool { return s.Sid == sid })
	if i < 0 {
		i, own.Statement = len(own.Statement), append(own.Statement, &statement{Sid: sid, Effect: "Allow", Action: actions})
	}
	own.Statement[i].Resource = inventory.AppendNew(own.Statement[i].Resource, resources...)
	return own.Statement[i]
}

// passSessionTags allows for Pod Identity, whose session tags follow the pod into every role that it assumes.
func (p policies) passSessionTags() {
	for _, own := range p {
		for _, s := range own.Statement {
			if slices.Contains(s.Action, "sts:AssumeRole") {
				s.Action = append(s.Action, "sts:TagSession")
			}
		}
	}
}

// starter names the identity that an access starts from.
func starter(access awsread.Access) string {
	if access.Profile != "" {
		return "profile:" + access.Profile
	}
	return "runner"
}

// via returns the identity that an access ends up with, and lets its starter assume it.
func (p policies) via(access awsread.Access) string {
	if access.RoleARN == "" {
		return starter(access)
	}
	p.allow(starter(access), "AssumeRoles", []string{"sts:AssumeRole"}, access.RoleARN)
	return access.RoleARN
}

func policiesFor(cfg config.Config, region string) policies {
	p := policies{}
	// The describe actions do not support resource-level permissions.
	for _, identity := range []string{"runner", "audit-role"} {
		p.allow(identity, "DescribeNetwork", awsread.Actions(), "*")
	}
	trust := p.allow("audit-role-trust", "TrustRunner", []string{"sts:AssumeRole"})
	trust.Principal = map[string]string{"AWS": "RUNNER_ROLE_ARN"}
	if cfg.ExternalID != "" {
		trust.Condition = map[string]map[string][]string{"StringEquals": {"sts:ExternalId": {cfg.ExternalID}}}
	}

	if cfg.RoleName != "" {
		accounts := cfg.Only.Accounts
		if len(accounts) == 0 {
			accounts = []string{"*"}
		}
		for _, account := range accounts {
			p.via(awsread.Access{RoleARN: awsread.RoleARN(inventory.Scope{Account: account, Region: region}, cfg.RoleName)})
		}
	}
	for _, account := range cfg.Accounts {
		if identity := p.via(awsread.Access(account.Access)); account.RoleARN == "" {
			p.allow(identity, "DescribeNetwork", awsread.Actions(), "*")
		}
	}
	p.addBuckets(cfg, region)
	return p
}

func (p policies) addBuckets(cfg config.Config, region string) {
	buckets := awsOptions(cfg).Buckets
	open := func(name string) (identity, partition string, keys []string) {
		if i := slices.IndexFunc(cfg.Buckets, func(b config.Bucket) bool { return b.Name == name && b.KMSKeyARN != "" }); i >= 0 {
			keys = []string{cfg.Buckets[i].KMSKeyARN}
		}
		return p.via(buckets[name].Access), inventory.Partition(cmp.Or(buckets[name].Region, region)), keys
	}

	var listed []string
	for _, state := range cfg.States {
		name, key, inS3 := splitS3(state.Source)
		if !inS3 {
			continue
		}
		identity, partition, keys := open(name)
		bucket, arn := buckets[name], "arn:"+partition+":s3:::"+name
		if i := strings.IndexAny(key, `*?[{\`); i >= 0 {
			key = key[:i]
		}

		// Each bucket has its own prefixes, and so its own statement.
		listed = inventory.AppendNew(listed, name)
		list := p.allow(identity, fmt.Sprintf("ListStates%d", slices.Index(listed, name)+1), []string{"s3:ListBucket"}, arn)
		if list.Condition == nil {
			list.Condition = map[string]map[string][]string{"StringLike": {}}
		}
		list.Condition["StringLike"]["s3:prefix"] = inventory.AppendNew(list.Condition["StringLike"]["s3:prefix"], key+"*", bucket.WorkspacePrefix())
		p.allow(identity, "ReadStates", []string{"s3:GetObject"}, arn+"/"+key+"*")
		if key != "" {
			p.allow(identity, "ReadStates", nil, arn+"/"+bucket.WorkspacePrefix()+"*/"+key+"*")
		}
		if table := bucket.LockTable; table != "" {
			if !strings.HasPrefix(table, "arn:") {
				table = fmt.Sprintf("arn:%s:dynamodb:%s:*:table/%s", partition, cmp.Or(bucket.Region, "*"), table)
			}
			p.allow(identity, "ReadLocks", []string{"dynamodb:BatchGetItem"}, table)
		}
		if keys != nil {
			p.allow(identity, "DecryptStates", []string{"kms:Decrypt"}, keys...)
		}
	}

	if name, key, inS3 := splitS3(cfg.Memory); inS3 {
		identity, partition, keys := open(name)
		arn := "arn:" + partition + ":s3:::" + name
		p.allow(identity, "KeepMemory", []string{"s3:GetObject", "s3:PutObject"}, arn+"/"+key)
		// Without this, S3 answers 403 for a memory that does not exist yet. It cannot be narrowed to a prefix.
		p.allow(identity, "FindMemory", []string{"s3:ListBucket"}, arn)
		if keys != nil {
			p.allow(identity, "EncryptMemory", []string{"kms:Decrypt", "kms:GenerateDataKey"}, keys...)
		}
	}
}
