package awsread

import (
	"context"
	"net/netip"
	"slices"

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

// holderSearch looks for the ENIs that hold some addresses.
type holderSearch struct {
	// open holds the questions without a holder so far, by VPC.
	open  map[string][]inventory.Question
	addrs map[inventory.Question]netip.Addr
	found map[inventory.Question]*inventory.LiveENI
}

func (h *holderSearch) visit(eni *inventory.LiveENI) {
	h.open[eni.VPC] = slices.DeleteFunc(h.open[eni.VPC], func(q inventory.Question) bool {
		if eni.Holds(h.addrs[q]) {
			h.found[q] = eni
		}
		return h.found[q] != nil
	})
}

// holders asks by address first. No filter matches an address within a
// delegated prefix, so before one is called absent, its subnet is listed.
func (b *batch) holders(ctx context.Context) {
	// Half of the filter values go to addresses, and half to their VPCs.
	Parallel(callsPerBatch, slices.Collect(slices.Chunk(b.questions, maxFilterValues/2)), func(chunk []inventory.Question) {
		h := &holderSearch{map[string][]inventory.Question{}, map[inventory.Question]netip.Addr{}, map[inventory.Question]*inventory.LiveENI{}}
		var vpcs, ipv4 []string
		for _, q := range chunk {
			h.open[q.Within], h.addrs[q] = append(h.open[q.Within], q), address(&q.Key)
			vpcs = inventory.AppendNew(vpcs, q.Within)
			if h.addrs[q].Is4() {
				ipv4 = inventory.AppendNew(ipv4, q.Key)
			}
		}

		var err error
		if len(ipv4) > 0 {
			err = b.listENIs(ctx, []types.Filter{filter("vpc-id", vpcs...), filter("addresses.private-ip-address", ipv4...)}, h.visit)
		}
		if err == nil {
			err = b.searchSubnets(ctx, h)
		}
		for _, q := range chunk {
			found := answers{}
			if eni := h.found[q]; eni != nil {
				found[q.Key] = inventory.Holders.Found(eni)
			}
			b.settle([]inventory.Question{q}, found, err)
		}
	})
}

func (b *batch) searchSubnets(ctx context.Context, h *holderSearch) error {
	var vpcs, subnets []string
	for vpc, open := range h.open {
		if len(open) > 0 {
			vpcs = append(vpcs, vpc)
		}
	}
	if len(vpcs) == 0 {
		return nil
	}
	err := b.listSubnets(ctx, []types.Filter{filter("vpc-id", vpcs...)}, func(s *types.Subnet) {
		live := liveSubnet(s)
		if slices.ContainsFunc(h.open[live.VPC], func(q inventory.Question) bool {
			return live.CIDR.Contains(h.addrs[q]) || live.IPv6CIDR.Contains(h.addrs[q])
		}) {
			subnets = append(subnets, live.ID)
		}
	})
	if err != nil || len(subnets) == 0 {
		return err
	}
	return b.listENIs(ctx, []types.Filter{filter("subnet-id", subnets...)}, h.visit)
}
