package awsread

import (
	"cmp"
	"context"
	"net/netip"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/enidrift/enidrift/internal/inventory"
)

func (b *batch) securityGroups(ctx context.Context) {
	b.byFilter("group-id", func(filters []types.Filter, found answers) error {
		return ec2Pages(ctx, b.scoped, describeSecurityGroups, b.ec2.DescribeSecurityGroups,
			func(token *string) *ec2.DescribeSecurityGroupsInput {
				return &ec2.DescribeSecurityGroupsInput{Filters: filters, MaxResults: aws.Int32(pageSize), NextToken: token}
			},
			func(out *ec2.DescribeSecurityGroupsOutput) *string {
				for _, g := range out.SecurityGroups {
					found[aws.ToString(g.GroupId)] = inventory.SecurityGroups.Found(&inventory.LiveSecurityGroup{
						ID: aws.ToString(g.GroupId), Name: aws.ToString(g.GroupName), VPC: aws.ToString(g.VpcId),
						Rules: append(groupRules(g.IpPermissions, false), groupRules(g.IpPermissionsEgress, true)...)})
				}
				return out.NextToken
			})
	})
}

// groupRules makes one rule of each peer, where AWS groups the peers of a port range.
func groupRules(permissions []types.IpPermission, egress bool) (rules []inventory.GroupRule) {
	for _, p := range permissions {
		service := inventory.NewService(aws.ToString(p.IpProtocol), orAll(p.FromPort), orAll(p.ToPort))
		add := func(rule inventory.GroupRule) {
			rule.Egress, rule.Service = egress, service
			rules = append(rules, rule)
		}
		for _, peer := range p.IpRanges {
			add(inventory.GroupRule{CIDR: prefix(peer.CidrIp)})
		}
		for _, peer := range p.Ipv6Ranges {
			add(inventory.GroupRule{CIDR: prefix(peer.CidrIpv6)})
		}
		for _, peer := range p.UserIdGroupPairs {
			add(inventory.GroupRule{SecurityGroup: aws.ToString(peer.GroupId)})
		}
		for _, peer := range p.PrefixListIds {
			add(inventory.GroupRule{PrefixList: aws.ToString(peer.PrefixListId)})
		}
	}
	return rules
}

func (b *batch) prefixLists(ctx context.Context) {
	oneByOne(b, inventory.PrefixLists, func(id string) (entries []netip.Prefix, err error) {
		err = ec2Pages(ctx, b.scoped, getPrefixListEntries, b.ec2.GetManagedPrefixListEntries,
			func(token *string) *ec2.GetManagedPrefixListEntriesInput {
				return &ec2.GetManagedPrefixListEntriesInput{PrefixListId: &id, MaxResults: aws.Int32(smallPageSize), NextToken: token}
			},
			func(out *ec2.GetManagedPrefixListEntriesOutput) *string {
				for _, entry := range out.Entries {
					entries = append(entries, prefix(entry.Cidr))
				}
				return out.NextToken
			})
		return entries, err
	})
}

func securityGroupIDs[G any](groups []G, id func(G) *string) []string {
	var ids []string
	for _, g := range groups {
		ids = append(ids, aws.ToString(id(g)))
	}
	return inventory.Sorted(ids)
}

// orAll returns a port or an ICMP type, or -1 if none is given.
func orAll(n *int32) int { return int(*cmp.Or(n, aws.Int32(-1))) }

func (b *batch) listNetworkACLs(ctx context.Context, in ec2.DescribeNetworkAclsInput, visit func(*inventory.LiveNetworkACL)) error {
	return ec2Pages(ctx, b.scoped, describeNetworkACLs, b.ec2.DescribeNetworkAcls,
		func(token *string) *ec2.DescribeNetworkAclsInput { in.NextToken = token; return &in },
		func(out *ec2.DescribeNetworkAclsOutput) *string {
			for i := range out.NetworkAcls {
				visit(liveNetworkACL(&out.NetworkAcls[i]))
			}
			return out.NextToken
		})
}

// networkACLs names the IDs, since moto has no filter for them.
func (b *batch) networkACLs(ctx context.Context) {
	b.byARN(b.questions, func(ids []string, found answers) error {
		return b.listNetworkACLs(ctx, ec2.DescribeNetworkAclsInput{NetworkAclIds: ids}, func(acl *inventory.LiveNetworkACL) { found[acl.ID] = inventory.NetworkACLs.Found(acl) })
	})
}

func (b *batch) networkACLsOfVPC(ctx context.Context) {
	listsBy(b, inventory.NetworkACLsOfVPC, "vpc-id", func(filters []types.Filter, add func(string, *inventory.LiveNetworkACL)) error {
		return b.listNetworkACLs(ctx, ec2.DescribeNetworkAclsInput{Filters: filters, MaxResults: aws.Int32(pageSize)}, func(acl *inventory.LiveNetworkACL) { add(acl.VPC, acl) })
	})
}

func liveNetworkACL(acl *types.NetworkAcl) *inventory.LiveNetworkACL {
	live := &inventory.LiveNetworkACL{ID: aws.ToString(acl.NetworkAclId), VPC: aws.ToString(acl.VpcId), Default: aws.ToBool(acl.IsDefault)}
	for _, a := range acl.Associations {
		live.Subnets = append(live.Subnets, aws.ToString(a.SubnetId))
	}
	live.Subnets = inventory.Sorted(live.Subnets)
	for _, e := range acl.Entries {
		ports := cmp.Or(e.PortRange, &types.PortRange{})
		entry := inventory.ACLEntry{Number: int(aws.ToInt32(e.RuleNumber)), Egress: aws.ToBool(e.Egress), Deny: lower(e.RuleAction) == "deny",
			CIDR: cmp.Or(prefix(e.CidrBlock), prefix(e.Ipv6CidrBlock)), Service: inventory.NewService(aws.ToString(e.Protocol), orAll(ports.From), orAll(ports.To))}
		if strings.HasPrefix(entry.Protocol, "icmp") {
			entry.Service = inventory.NewService(entry.Protocol, orAll(cmp.Or(e.IcmpTypeCode, &types.IcmpTypeCode{}).Type), -1)
		}
		if entry.Number <= inventory.LastACLNumber {
			live.Entries = append(live.Entries, entry)
		}
	}
	slices.SortStableFunc(live.Entries, func(a, b inventory.ACLEntry) int { return cmp.Compare(a.Number, b.Number) })
	return live
}
