package awsread

import (
	"context"
	"net/netip"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/enidrift/enidrift/internal/inventory"
)

func (s *scoped) listENIs(ctx context.Context, filters []types.Filter, visit func(*inventory.LiveENI)) error {
	return ec2Pages(ctx, s, describeENIs, s.ec2.DescribeNetworkInterfaces,
		func(token *string) *ec2.DescribeNetworkInterfacesInput {
			return &ec2.DescribeNetworkInterfacesInput{Filters: filters, MaxResults: aws.Int32(pageSize), NextToken: token,
				IncludeManagedResources: aws.Bool(true)}
		},
		func(out *ec2.DescribeNetworkInterfacesOutput) *string {
			for i := range out.NetworkInterfaces {
				visit(liveENI(&out.NetworkInterfaces[i]))
			}
			return out.NextToken
		})
}

func liveENI(n *types.NetworkInterface) *inventory.LiveENI {
	eni := &inventory.LiveENI{ID: aws.ToString(n.NetworkInterfaceId), VPC: aws.ToString(n.VpcId), Subnet: aws.ToString(n.SubnetId),
		Zone: aws.ToString(n.AvailabilityZone), Endpoint: inventory.DescribedEndpoint(aws.ToString(n.Description)),
		Primary: address(n.PrivateIpAddress), SourceDestCheck: aws.ToBool(n.SourceDestCheck),
		SecurityGroups: securityGroupIDs(n.Groups, func(g types.GroupIdentifier) *string { return g.GroupId })}

	eni.Public = n.Association != nil && aws.ToString(n.Association.PublicIp) != ""
	eni.IPv4 = append(eni.IPv4, eni.Primary)
	for _, a := range n.PrivateIpAddresses {
		eni.IPv4 = append(eni.IPv4, address(a.PrivateIpAddress))
	}
	eni.IPv6 = append(eni.IPv6, address(n.Ipv6Address))
	for _, a := range n.Ipv6Addresses {
		eni.IPv6 = append(eni.IPv6, address(a.Ipv6Address))
	}
	unset := []netip.Addr{{}}
	eni.IPv4, eni.IPv6 = inventory.SortedAddrs(inventory.Without(eni.IPv4, unset)), inventory.SortedAddrs(inventory.Without(eni.IPv6, unset))

	for _, p := range n.Ipv4Prefixes {
		eni.Prefixes = append(eni.Prefixes, prefix(p.Ipv4Prefix))
	}
	for _, p := range n.Ipv6Prefixes {
		eni.Prefixes = append(eni.Prefixes, prefix(p.Ipv6Prefix))
	}
	if a := n.Attachment; a != nil && lower(a.Status) != "detaching" && lower(a.Status) != "detached" {
		eni.Instance, eni.Device = aws.ToString(a.InstanceId), aws.ToInt32(a.DeviceIndex)
	}
	eni.Owner = inventory.OwnerOfENI(inventory.ENITraits{Description: aws.ToString(n.Description), InterfaceType: string(n.InterfaceType),
		Requester: aws.ToString(n.RequesterId), RequesterManaged: aws.ToBool(n.RequesterManaged), Instance: eni.Instance})
	return eni
}

func (b *batch) enis(ctx context.Context) {
	b.byFilter("network-interface-id", func(filters []types.Filter, found answers) error {
		return b.listENIs(ctx, filters, func(eni *inventory.LiveENI) { found[eni.ID] = inventory.ENIs.Found(eni) })
	})
}

// balancerNodes finds a load balancer's ENIs by their description, which is all that ties them to it.
func (b *batch) balancerNodes(ctx context.Context) {
	oneByOne(b, inventory.BalancerNodes, func(arn string) (nodes []*inventory.LiveENI, err error) {
		_, id, _ := strings.Cut(arn, ":loadbalancer/")
		err = b.listENIs(ctx, []types.Filter{filter("description", "ELB "+id)}, func(eni *inventory.LiveENI) { nodes = append(nodes, eni) })
		slices.SortFunc(nodes, func(a, b *inventory.LiveENI) int { return a.Primary.Compare(b.Primary) })
		return nodes, err
	})
}
