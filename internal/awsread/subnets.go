package awsread

import (
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/enidrift/enidrift/internal/inventory"
)

func (s *scoped) listSubnets(ctx context.Context, filters []types.Filter, visit func(*types.Subnet)) error {
	return ec2Pages(ctx, s, describeSubnets, s.ec2.DescribeSubnets,
		func(token *string) *ec2.DescribeSubnetsInput {
			return &ec2.DescribeSubnetsInput{Filters: filters, MaxResults: aws.Int32(pageSize), NextToken: token}
		},
		func(out *ec2.DescribeSubnetsOutput) *string {
			for i := range out.Subnets {
				visit(&out.Subnets[i])
			}
			return out.NextToken
		})
}

func liveSubnet(s *types.Subnet) *inventory.LiveSubnet {
	live := &inventory.LiveSubnet{ID: aws.ToString(s.SubnetId), VPC: aws.ToString(s.VpcId), Owner: aws.ToString(s.OwnerId),
		Zone: aws.ToString(s.AvailabilityZone), ZoneID: aws.ToString(s.AvailabilityZoneId), CIDR: prefix(s.CidrBlock),
		PublicIP: aws.ToBool(s.MapPublicIpOnLaunch), AssignIPv6: aws.ToBool(s.AssignIpv6AddressOnCreation)}
	for _, block := range s.Ipv6CidrBlockAssociationSet {
		if block.Ipv6CidrBlockState == nil || lower(block.Ipv6CidrBlockState.State) == "associated" {
			live.IPv6CIDR = prefix(block.Ipv6CidrBlock)
		}
	}
	return live
}

func (b *batch) subnets(ctx context.Context) {
	b.byFilter("subnet-id", func(filters []types.Filter, found answers) error {
		return b.listSubnets(ctx, filters, func(s *types.Subnet) { found[aws.ToString(s.SubnetId)] = inventory.Subnets.Found(liveSubnet(s)) })
	})
}

func (b *batch) subnetsOfVPC(ctx context.Context) {
	listsBy(b, inventory.SubnetsOfVPC, "vpc-id", func(filters []types.Filter, add func(string, *inventory.LiveSubnet)) error {
		return b.listSubnets(ctx, filters, func(s *types.Subnet) { add(aws.ToString(s.VpcId), liveSubnet(s)) })
	})
}

// search is a recorded lookup's question, and the subnets that answer it.
type search struct {
	question inventory.Question
	filters  []inventory.Filter
	ids      []string
}

// subnetSearches answers the common lookups, exact matches within one VPC,
// from one listing of their VPCs. Any other is put to AWS as it stands.
func (b *batch) subnetSearches(ctx context.Context) {
	plain := map[string][]*search{}
	var vpcs []string
	var others []*search
	for _, q := range b.questions {
		filters, err := inventory.SearchFilters(q.Key)
		if err != nil {
			b.fail([]inventory.Question{q}, err)
		} else if vpc := plainVPC(filters); vpc != "" {
			plain[vpc] = append(plain[vpc], &search{question: q, filters: filters})
			vpcs = append(vpcs, vpc)
		} else {
			others = append(others, &search{question: q, filters: filters})
		}
	}

	for chunk := range slices.Chunk(inventory.Sorted(vpcs), maxFilterValues) {
		err := b.listSubnets(ctx, []types.Filter{filter("vpc-id", chunk...)}, func(subnet *types.Subnet) {
			for _, s := range plain[aws.ToString(subnet.VpcId)] {
				if matchesAll(subnet, s.filters) {
					s.ids = append(s.ids, aws.ToString(subnet.SubnetId))
				}
			}
		})
		for _, vpc := range chunk {
			for _, s := range plain[vpc] {
				b.settleSearch(s, err)
			}
		}
	}

	Parallel(callsPerBatch, others, func(s *search) {
		var filters []types.Filter
		for _, f := range s.filters {
			filters = append(filters, filter(f.Name, f.Values...))
		}
		err := b.listSubnets(ctx, filters, func(subnet *types.Subnet) { s.ids = append(s.ids, aws.ToString(subnet.SubnetId)) })
		b.settleSearch(s, err)
	})
}

func (b *batch) settleSearch(s *search, err error) {
	if err != nil {
		b.fail([]inventory.Question{s.question}, err)
		return
	}
	b.record(s.question, inventory.SubnetSearches.Found(inventory.Sorted(s.ids)))
}

// plainVPC returns the one VPC that filters name, provided that matchesAll can apply them as AWS would.
func plainVPC(filters []inventory.Filter) (vpc string) {
	var names []string
	for _, f := range filters {
		_, known := subnetField(&types.Subnet{}, f.Name)
		wild := slices.ContainsFunc(f.Values, func(v string) bool { return v == "" || strings.ContainsAny(v, `*?\`) })
		if !known || wild || strings.ContainsAny(f.Name, `*?\`) || slices.Contains(names, f.Name) {
			return ""
		}
		if names = append(names, f.Name); f.Name == "vpc-id" && len(f.Values) == 1 {
			vpc = f.Values[0]
		}
	}
	return vpc
}

func matchesAll(subnet *types.Subnet, filters []inventory.Filter) bool {
	return !slices.ContainsFunc(filters, func(f inventory.Filter) bool {
		value, _ := subnetField(subnet, f.Name)
		return !slices.Contains(f.Values, aws.ToString(value))
	})
}

// subnetField returns the value that a filter of this name is compared with.
func subnetField(s *types.Subnet, name string) (value *string, known bool) {
	if key, ok := strings.CutPrefix(name, "tag:"); ok {
		if i := slices.IndexFunc(s.Tags, func(t types.Tag) bool { return aws.ToString(t.Key) == key }); i >= 0 {
			return s.Tags[i].Value, true
		}
		return nil, true
	}
	switch name {
	case "vpc-id":
		return s.VpcId, true
	case "subnet-id":
		return s.SubnetId, true
	case "cidr-block":
		return s.CidrBlock, true
	case "availability-zone":
		return s.AvailabilityZone, true
	case "availability-zone-id":
		return s.AvailabilityZoneId, true
	}
	return nil, false
}
