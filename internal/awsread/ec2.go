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

const (
	// maxFilterValues stays under EC2's limit of 200 for a whole call.
	maxFilterValues = 190
	pageSize        = 1000
	// smallPageSize is the most that route tables and prefix list entries come in.
	smallPageSize = 100
)

type answers = map[string]inventory.Answer

func filter(name string, values ...string) types.Filter {
	return types.Filter{Name: &name, Values: values}
}

// lister lists what matches the filters, through all pages, into found.
type lister func(filters []types.Filter, found answers) error

// byFilter asks through an ID filter, which omits what is gone where an ID list would fail.
func (b *batch) byFilter(name string, list lister) {
	Parallel(callsPerBatch, slices.Collect(slices.Chunk(b.questions, maxFilterValues)), func(chunk []inventory.Question) {
		found := answers{}
		err := list([]types.Filter{filter(name, keys(chunk)...)}, found)
		b.settle(chunk, found, err)
	})
}

// ec2Pages runs an EC2 operation page by page. visit returns the next page's token.
func ec2Pages[In, Out any](ctx context.Context, s *scoped, action string, operation func(context.Context, In, ...func(*ec2.Options)) (Out, error),
	input func(token *string) In, visit func(Out) *string) error {
	req := s.request(action, ec2Bucket)
	req.large = action == describeENIs || action == describeInstances || action == describeSecurityGroups
	return pages(action, func(token *string) (*string, error) {
		out, err := invoke(ctx, s.Session, req, operation, input(token))
		if err != nil {
			return nil, err
		}
		return visit(out), nil
	})
}

func (b *batch) endpoints(ctx context.Context) {
	list := func(in ec2.DescribeVpcEndpointsInput, found answers) error {
		return ec2Pages(ctx, b.scoped, describeEndpoints, b.ec2.DescribeVpcEndpoints,
			func(token *string) *ec2.DescribeVpcEndpointsInput { in.NextToken = token; return &in },
			func(out *ec2.DescribeVpcEndpointsOutput) *string {
				for i := range out.VpcEndpoints {
					endpoint := liveEndpoint(&out.VpcEndpoints[i])
					found[endpoint.ID] = inventory.Endpoints.Found(endpoint)
				}
				return out.NextToken
			})
	}
	b.byFilter("vpc-endpoint-id", func(filters []types.Filter, found answers) error {
		if err := list(ec2.DescribeVpcEndpointsInput{Filters: filters, MaxResults: aws.Int32(pageSize)}, found); err != nil {
			return err
		}
		// The filter has been known to miss gateway endpoints, so a miss is confirmed by ID.
		for _, id := range filters[0].Values {
			if _, ok := found[id]; ok {
				continue
			}
			if err := list(ec2.DescribeVpcEndpointsInput{VpcEndpointIds: []string{id}}, found); err != nil && !AsFailure(err).NotFound() {
				return err
			}
		}
		return nil
	})
}

func liveEndpoint(e *types.VpcEndpoint) *inventory.LiveEndpoint {
	live := &inventory.LiveEndpoint{
		ID: aws.ToString(e.VpcEndpointId), VPC: aws.ToString(e.VpcId), Service: aws.ToString(e.ServiceName), State: lower(e.State),
		Gateway:   lower(e.VpcEndpointType) == "gateway" || e.VpcEndpointType == "" && len(e.SubnetIds) == 0,
		Balancing: lower(e.VpcEndpointType) == "gatewayloadbalancer",
		Subnets:   inventory.Sorted(e.SubnetIds), ENIs: inventory.Sorted(e.NetworkInterfaceIds),
		SecurityGroups: securityGroupIDs(e.Groups, func(g types.SecurityGroupIdentifier) *string { return g.GroupId }),
		RouteTables:    inventory.Sorted(e.RouteTableIds), PrivateDNS: aws.ToBool(e.PrivateDnsEnabled), Policy: inventory.PolicyDigest(aws.ToString(e.PolicyDocument))}
	for _, entry := range e.DnsEntries {
		live.DNSNames = append(live.DNSNames, inventory.DNSName(aws.ToString(entry.DnsName)))
	}
	// A private name can come first among them.
	if i := slices.IndexFunc(live.DNSNames, func(name string) bool { return strings.HasPrefix(name, "vpce-") }); i > 0 {
		live.DNSNames[0], live.DNSNames[i] = live.DNSNames[i], live.DNSNames[0]
	}
	return live
}

func (b *batch) endpointServices(ctx context.Context) {
	b.byFilter("service-id", func(filters []types.Filter, found answers) error {
		return ec2Pages(ctx, b.scoped, describeServices, b.ec2.DescribeVpcEndpointServiceConfigurations,
			func(token *string) *ec2.DescribeVpcEndpointServiceConfigurationsInput {
				return &ec2.DescribeVpcEndpointServiceConfigurationsInput{Filters: filters, MaxResults: aws.Int32(pageSize), NextToken: token}
			},
			func(out *ec2.DescribeVpcEndpointServiceConfigurationsOutput) *string {
				for _, s := range out.ServiceConfigurations {
					if !deleted(s.ServiceState) {
						found[aws.ToString(s.ServiceId)] = inventory.EndpointServices.Found(&inventory.LiveEndpointService{
							ID: aws.ToString(s.ServiceId), Name: aws.ToString(s.ServiceName), State: lower(s.ServiceState),
							Balancers: inventory.Sorted(slices.Concat(s.NetworkLoadBalancerArns, s.GatewayLoadBalancerArns))})
					}
				}
				return out.NextToken
			})
	})
}

func (b *batch) vpcs(ctx context.Context) {
	b.byFilter("vpc-id", func(filters []types.Filter, found answers) error {
		return ec2Pages(ctx, b.scoped, describeVPCs, b.ec2.DescribeVpcs,
			func(token *string) *ec2.DescribeVpcsInput {
				return &ec2.DescribeVpcsInput{Filters: filters, MaxResults: aws.Int32(pageSize), NextToken: token}
			},
			func(out *ec2.DescribeVpcsOutput) *string {
				for _, v := range out.Vpcs {
					found[aws.ToString(v.VpcId)] = inventory.VPCs.Found(liveVPC(v))
				}
				return out.NextToken
			})
	})
}

func liveVPC(v types.Vpc) *inventory.LiveVPC {
	vpc := &inventory.LiveVPC{Owner: aws.ToString(v.OwnerId), CIDRs: []netip.Prefix{prefix(v.CidrBlock)}}
	for _, block := range v.CidrBlockAssociationSet {
		if block.CidrBlockState == nil || lower(block.CidrBlockState.State) == "associated" {
			vpc.CIDRs = append(vpc.CIDRs, prefix(block.CidrBlock))
		}
	}
	for _, block := range v.Ipv6CidrBlockAssociationSet {
		if block.Ipv6CidrBlockState == nil || lower(block.Ipv6CidrBlockState.State) == "associated" {
			vpc.CIDRs = append(vpc.CIDRs, prefix(block.Ipv6CidrBlock))
		}
	}
	return vpc
}

func (b *batch) instances(ctx context.Context) {
	b.byFilter("instance-id", func(filters []types.Filter, found answers) error {
		return ec2Pages(ctx, b.scoped, describeInstances, b.ec2.DescribeInstances,
			func(token *string) *ec2.DescribeInstancesInput {
				return &ec2.DescribeInstancesInput{Filters: filters, MaxResults: aws.Int32(pageSize), NextToken: token, IncludeManagedResources: aws.Bool(true)}
			},
			func(out *ec2.DescribeInstancesOutput) *string {
				for _, reservation := range out.Reservations {
					for _, i := range reservation.Instances {
						live := liveInstance(&i)
						// A terminated instance stays listed for about an hour.
						if live.State != "terminated" && live.State != "shutting-down" {
							found[aws.ToString(i.InstanceId)] = inventory.Instances.Found(live)
						}
					}
				}
				return out.NextToken
			})
	})
}

func liveInstance(i *types.Instance) *inventory.LiveInstance {
	groupID := func(g types.GroupIdentifier) *string { return g.GroupId }
	live := &inventory.LiveInstance{VPC: aws.ToString(i.VpcId), Subnet: aws.ToString(i.SubnetId), Address: address(i.PrivateIpAddress),
		SecurityGroups: securityGroupIDs(i.SecurityGroups, groupID), Public: aws.ToString(i.PublicIpAddress) != ""}
	if i.State != nil {
		live.State = lower(i.State.Name)
	}
	for _, eni := range i.NetworkInterfaces {
		if eni.Attachment != nil && aws.ToInt32(eni.Attachment.DeviceIndex) == 0 {
			if live.ENI = aws.ToString(eni.NetworkInterfaceId); len(eni.Groups) > 0 && len(i.NetworkInterfaces) > 1 {
				live.SecurityGroups = securityGroupIDs(eni.Groups, groupID)
			}
		}
	}
	return live
}

// lower folds an enum, since the wire's casing is not always the SDK's.
func lower[S ~string](s S) string { return strings.ToLower(string(s)) }

func prefix(s *string) netip.Prefix {
	p, _ := netip.ParsePrefix(aws.ToString(s))
	return p.Masked()
}

func address(s *string) netip.Addr {
	a, _ := netip.ParseAddr(aws.ToString(s))
	return a
}

// listsBy answers a topic whose values are the lists of what has a key. It answers only
// from a listing that ran to its end, since part of a list would pass for all of it.
func listsBy[V any](b *batch, topic inventory.Topic[[]V], filterName string, list func(filters []types.Filter, add func(key string, value V)) error) {
	b.byFilter(filterName, func(filters []types.Filter, found answers) error {
		lists := map[string][]V{}
		if err := list(filters, func(key string, value V) { lists[key] = append(lists[key], value) }); err != nil {
			return err
		}
		for key, values := range lists {
			found[key] = topic.Found(values)
		}
		return nil
	})
}
