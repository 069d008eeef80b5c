package awsread

import (
	"cmp"
	"context"
	"net/netip"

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
						Ingress: firewallRules(g.IpPermissions), Egress: firewallRules(g.IpPermissionsEgress)})
				}
				return out.NextToken
			})
	})
}

var protocolNames = map[string]string{"6": "tcp", "17": "udp"}

// firewallRules makes one rule of each peer, where AWS groups the peers of a port range.
func firewallRules(permissions []types.IpPermission) []inventory.LiveFirewallRule {
	var rules []inventory.LiveFirewallRule
	for _, p := range permissions {
		protocol := lower(aws.ToString(p.IpProtocol))
		add := func(rule inventory.LiveFirewallRule) {
			rule.Protocol, rule.FromPort, rule.ToPort = cmp.Or(protocolNames[protocol], protocol), int(aws.ToInt32(p.FromPort)), int(aws.ToInt32(p.ToPort))
			rules = append(rules, rule)
		}
		for _, peer := range p.IpRanges {
			add(inventory.LiveFirewallRule{CIDR: prefix(peer.CidrIp)})
		}
		for _, peer := range p.Ipv6Ranges {
			add(inventory.LiveFirewallRule{CIDR: prefix(peer.CidrIpv6)})
		}
		for _, peer := range p.UserIdGroupPairs {
			add(inventory.LiveFirewallRule{SecurityGroup: aws.ToString(peer.GroupId)})
		}
		for _, peer := range p.PrefixListIds {
			add(inventory.LiveFirewallRule{PrefixList: aws.ToString(peer.PrefixListId)})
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
