package fakeaws_test

import (
	"fmt"
	"regexp"
	"slices"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/enidrift/enidrift/internal/fakeaws"
)

type (
	eniQuery      = ec2.DescribeNetworkInterfacesInput
	subnetQuery   = ec2.DescribeSubnetsInput
	endpointQuery = ec2.DescribeVpcEndpointsInput
)

func TestIDsAreDeterministic(t *testing.T) {
	first, second := start(t), start(t)
	equal(t, "ID", first.a.ID, second.a.ID)
	if !regexp.MustCompile(`^subnet-[0-9a-f]{17}$`).MatchString(first.a.ID) {
		t.Errorf("malformed ID %s", first.a.ID)
	}
}

func TestEndpointMove(t *testing.T) {
	e := start(t)
	ep := e.vpc.Endpoint("execute-api", e.a, e.b)
	kept, lost := ep.ENI(e.a), ep.ENI(e.b)
	ep.Move(e.a, e.c).SetState("pendingAcceptance")
	e.b.ENI(lost.IP)

	got := must(e.ec2.DescribeVpcEndpoints(t.Context(), nil)).VpcEndpoints[0]
	equal(t, "state", got.State, "pendingAcceptance")
	equal(t, "type", got.VpcEndpointType, types.VpcEndpointTypeInterface)
	equal(t, "service", *got.ServiceName, "com.amazonaws.us-east-1.execute-api")
	sameSet(t, "subnets", got.SubnetIds, e.a.ID, e.c.ID)
	sameSet(t, "ENIs", got.NetworkInterfaceIds, kept.ID, ep.ENI(e.c).ID)

	eni := must(e.ec2.DescribeNetworkInterfaces(t.Context(), &eniQuery{NetworkInterfaceIds: []string{kept.ID}})).NetworkInterfaces[0]
	equal(t, "ENI", []any{*eni.Description, string(eni.InterfaceType), *eni.RequesterManaged, *eni.PrivateIpAddress, string(eni.Status)},
		[]any{"VPC Endpoint Interface " + ep.ID, "vpc_endpoint", true, "10.0.0.4", "in-use"})

	ep.SetIP(e.a, "10.0.0.99")
	equal(t, "addresses", ep.IPs(), []string{"10.0.2.4", "10.0.0.99"})
	ep.Delete()
	sameSet(t, "ENIs left", eniIDs(t, e.ec2, &eniQuery{Filters: filter("interface-type", "vpc_endpoint")}))
}

func TestFilterCanMissGatewayEndpoints(t *testing.T) {
	e := start(t)
	ids := []string{e.vpc.GatewayEndpoint("s3").ID, e.vpc.Endpoint("sts", e.a).ID}
	count := func(in *endpointQuery) int {
		return len(must(e.ec2.DescribeVpcEndpoints(t.Context(), in)).VpcEndpoints)
	}
	equal(t, "by filter", count(&endpointQuery{Filters: filter("vpc-endpoint-id", ids...)}), 2)
	e.Set(func(s *fakeaws.Settings) { s.FilterMissesGateways = true })
	equal(t, "by faulty filter", count(&endpointQuery{Filters: filter("vpc-endpoint-id", ids...)}), 1)
	equal(t, "by ID", count(&endpointQuery{VpcEndpointIds: ids}), 2)
}

func TestEC2Refusals(t *testing.T) {
	e, ctx := start(t), t.Context()
	gone := []string{"x-00000000"}
	for name, c := range map[string][2]string{
		"subnet":         {code(e.ec2.DescribeSubnets(ctx, &subnetQuery{SubnetIds: []string{e.a.ID, "subnet-0"}})), "InvalidSubnetID.NotFound"},
		"ENI":            {code(e.ec2.DescribeNetworkInterfaces(ctx, &eniQuery{NetworkInterfaceIds: gone})), "InvalidNetworkInterfaceID.NotFound"},
		"endpoint":       {code(e.ec2.DescribeVpcEndpoints(ctx, &endpointQuery{VpcEndpointIds: gone})), "InvalidVpcEndpointId.NotFound"},
		"VPC":            {code(e.ec2.DescribeVpcs(ctx, &ec2.DescribeVpcsInput{VpcIds: gone})), "InvalidVpcID.NotFound"},
		"instance":       {code(e.ec2.DescribeInstances(ctx, &ec2.DescribeInstancesInput{InstanceIds: gone})), "InvalidInstanceID.NotFound"},
		"gateway":        {code(e.ec2.DescribeTransitGateways(ctx, &ec2.DescribeTransitGatewaysInput{TransitGatewayIds: gone})), "InvalidTransitGatewayID.NotFound"},
		"route table":    {code(e.ec2.DescribeTransitGatewayRouteTables(ctx, &ec2.DescribeTransitGatewayRouteTablesInput{TransitGatewayRouteTableIds: gone})), "InvalidRouteTableID.NotFound"},
		"attachment":     {code(e.ec2.DescribeTransitGatewayAttachments(ctx, &ec2.DescribeTransitGatewayAttachmentsInput{TransitGatewayAttachmentIds: gone})), "InvalidTransitGatewayAttachmentID.NotFound"},
		"VPC attachment": {code(e.ec2.DescribeTransitGatewayVpcAttachments(ctx, &ec2.DescribeTransitGatewayVpcAttachmentsInput{TransitGatewayAttachmentIds: gone})), "InvalidTransitGatewayAttachmentID.NotFound"},
		"small page":     {code(e.ec2.DescribeSubnets(ctx, &subnetQuery{MaxResults: aws.Int32(4)})), "InvalidParameterValue"},
		"large page":     {code(e.ec2.DescribeSubnets(ctx, &subnetQuery{MaxResults: aws.Int32(1001)})), "InvalidParameterValue"},
		"clamped page":   {code(e.ec2.DescribeVpcEndpoints(ctx, &endpointQuery{MaxResults: aws.Int32(5000)})), ""},
		"IDs and a page": {code(e.ec2.DescribeSubnets(ctx, &subnetQuery{SubnetIds: []string{e.a.ID}, MaxResults: aws.Int32(5)})), "InvalidParameterCombination"},
		"200 values":     {code(e.ec2.DescribeSubnets(ctx, &subnetQuery{Filters: filter("subnet-id", slices.Repeat(gone, 200)...)})), ""},
		"201 values":     {code(e.ec2.DescribeSubnets(ctx, &subnetQuery{Filters: filter("subnet-id", slices.Repeat(gone, 201)...)})), "FilterLimitExceeded"},
		"unknown filter": {code(e.ec2.DescribeSubnets(ctx, &subnetQuery{Filters: filter("colour", "red")})), "InvalidParameterValue"},
		"foreign token":  {code(e.ec2.DescribeSubnets(ctx, &subnetQuery{NextToken: aws.String("?")})), "InvalidPaginationToken"},
		"a write":        {code(e.ec2.DeleteSubnet(ctx, &ec2.DeleteSubnetInput{SubnetId: &e.a.ID})), "InvalidAction"},
	} {
		equal(t, name, c[0], c[1])
	}
}

func TestPagingSurvivesChange(t *testing.T) {
	for _, empty := range []bool{false, true} {
		e := start(t)
		e.Set(func(s *fakeaws.Settings) { s.PageSize, s.EmptyPages = 2, empty })
		var (
			enis      []*fakeaws.ENI
			want, got []string
			sizes     []int
		)
		for i := range 5 {
			enis = append(enis, e.a.ENI())
			want = append(want, enis[i].ID)
		}
		for pages := ec2.NewDescribeNetworkInterfacesPaginator(e.ec2, nil); pages.HasMorePages(); {
			page := must(pages.NextPage(t.Context())).NetworkInterfaces
			sizes = append(sizes, len(page))
			for _, eni := range page {
				got = append(got, *eni.NetworkInterfaceId)
				enis[0].Delete()
			}
		}
		equal(t, "IDs", got, want)
		equal(t, "page sizes", sizes, map[bool][]int{false: {2, 2, 1}, true: {0, 2, 0, 2, 0, 1}}[empty])
	}
}

func TestENIs(t *testing.T) {
	e := start(t)
	e.a.Set(func(s *fakeaws.SubnetSettings) { s.IPv6CIDR = "2001:db8::/64" })
	instance := e.a.Instance()
	eni := e.a.ENI("10.0.0.10", "10.0.0.11", "2001:db8::10").AddPrefix("10.0.0.32/28").AddPrefix("2001:db8:0:0:1::/80").Attach(instance, 2)
	eni.SetDescription("<a & b>").Tag("Name", "x")
	other := e.b.ENI()
	managed := e.c.ENI().SetVisibility(fakeaws.Managed)
	e.c.ENI().SetVisibility(fakeaws.Hidden)

	for _, c := range []struct {
		filters []types.Filter
		want    []string
	}{
		{filter("network-interface-id", eni.ID, eni.ID, "eni-0", managed.ID), []string{eni.ID}},
		{filter("addresses.private-ip-address", "10.0.0.10", "10.0.0.11", other.IP), []string{eni.ID, other.ID}},
		{filter("addresses.private-ip-address", "10.0.0.11"), []string{eni.ID}},
		{filter("addresses.private-ip-address", "10.0.0.33", "10.0.0.32/28", "2001:db8::10"), nil},
		{filter("addresses.private-ip-address", "10.0.1.*"), []string{other.ID}},
		{filter("ipv6-addresses.ipv6-address", "2001:db8::10"), []string{eni.ID}},
		{append(filter("vpc-id", e.vpc.ID), filter("subnet-id", e.b.ID)...), []string{other.ID}},
		{filter("network-interface-id"), []string{instance.ENI.ID, eni.ID, other.ID}},
	} {
		sameSet(t, fmt.Sprint(*c.filters[0].Name, c.filters[0].Values), eniIDs(t, e.ec2, &eniQuery{Filters: c.filters}), c.want...)
	}
	sameSet(t, "managed", eniIDs(t, e.ec2, &eniQuery{Filters: filter("subnet-id", e.c.ID), IncludeManagedResources: aws.Bool(true)}), managed.ID)

	got := must(e.ec2.DescribeNetworkInterfaces(t.Context(), &eniQuery{NetworkInterfaceIds: []string{eni.ID}})).NetworkInterfaces[0]
	equal(t, "addresses",
		[]any{*got.PrivateIpAddresses[0].Primary, *got.PrivateIpAddresses[1].PrivateIpAddress, *got.Ipv6Addresses[0].Ipv6Address, *got.Ipv4Prefixes[0].Ipv4Prefix, *got.Ipv6Prefixes[0].Ipv6Prefix},
		[]any{true, "10.0.0.11", "2001:db8::10", "10.0.0.32/28", "2001:db8:0:0:1::/80"})
	equal(t, "attachment", []any{*got.Attachment.InstanceId, int(*got.Attachment.DeviceIndex), string(got.Attachment.Status)}, []any{instance.ID, 2, "attached"})
	equal(t, "the rest", []string{*got.AvailabilityZone, *got.AvailabilityZoneId, *got.Description, *got.TagSet[0].Value, *got.OwnerId},
		[]string{"us-east-1a", "use1-az1", "<a & b>", "x", owner})

	eni.RemoveIP("10.0.0.11")
	sameSet(t, "released", eniIDs(t, e.ec2, &eniQuery{Filters: filter("addresses.private-ip-address", "10.0.0.11")}))
}

func TestSubnetsAndVPCs(t *testing.T) {
	e := start(t)
	e.vpc.AddCIDR("100.64.0.0/16").AddCIDR("2001:db8::/56")
	e.a.Tag("Name", "app-1")
	e.b.Tag("Name", "app-*")
	e.c.Set(func(s *fakeaws.SubnetSettings) {
		*s = fakeaws.SubnetSettings{IPv6CIDR: "2001:db8::/64", MapPublicIPOnLaunch: true, AssignIPv6OnCreation: true, DefaultForAZ: true}
	})
	a, b, c := e.a.ID, e.b.ID, e.c.ID
	for f, want := range map[[2]string][]string{
		{"subnet-id", a}:                     {a},
		{"vpc-id", e.vpc.ID}:                 {a, b, c},
		{"cidr-block", "10.0.1.0/24"}:        {b},
		{"availability-zone", "us-east-1c"}:  {c},
		{"availability-zone-id", "use1-az2"}: {b},
		{"state", "pending"}:                 nil,
		{"default-for-az", "true"}:           {c},
		{"map-public-ip-on-launch", "false"}: {a, b},
		{"tag-key", "Name"}:                  {a, b},
		{"tag:Name", "*"}:                    {a, b},
		{"tag:Name", "a?p-1"}:                {a},
		{"tag:Name", `app-\*`}:               {b},
		{"tag:Name", "App-1"}:                nil,
	} {
		out := must(e.ec2.DescribeSubnets(t.Context(), &subnetQuery{Filters: filter(f[0], f[1])}))
		sameSet(t, fmt.Sprint(f), pluck(out.Subnets, func(s types.Subnet) *string { return s.SubnetId }), want...)
	}

	s := must(e.ec2.DescribeSubnets(t.Context(), &subnetQuery{SubnetIds: []string{c}})).Subnets[0]
	v6 := s.Ipv6CidrBlockAssociationSet[0]
	equal(t, "subnet", []any{*v6.Ipv6CidrBlock, string(v6.Ipv6CidrBlockState.State), *s.MapPublicIpOnLaunch, *s.AssignIpv6AddressOnCreation, *s.EnableDns64},
		[]any{"2001:db8::/64", "associated", true, true, false})
	v := must(e.ec2.DescribeVpcs(t.Context(), nil)).Vpcs[0]
	equal(t, "VPC", []string{*v.OwnerId, *v.CidrBlockAssociationSet[1].CidrBlock, string(v.CidrBlockAssociationSet[1].CidrBlockState.State), *v.Ipv6CidrBlockAssociationSet[0].Ipv6CidrBlock},
		[]string{owner, "100.64.0.0/16", "associated", "2001:db8::/56"})

	e.vpc.Endpoint("sts", e.a)
	e.b.Instance()
	e.vpc.Delete()
	equal(t, "subnets left", len(must(e.ec2.DescribeSubnets(t.Context(), nil)).Subnets), 0)
	sameSet(t, "ENIs left", eniIDs(t, e.ec2, nil))
}

func TestTerminatedInstanceStaysListed(t *testing.T) {
	e := start(t)
	i := e.a.Instance("10.0.0.9")
	extra := e.a.ENI().Attach(i, 1)
	list := func() []types.Reservation { return must(e.ec2.DescribeInstances(t.Context(), nil)).Reservations }
	got := list()[0].Instances[0]
	equal(t, "running", []any{string(got.State.Name), *got.PrivateIpAddress, len(got.NetworkInterfaces)}, []any{"running", "10.0.0.9", 2})
	i.Terminate()
	got = list()[0].Instances[0]
	equal(t, "terminated", []any{string(got.State.Name), got.PrivateIpAddress == nil}, []any{"terminated", true})
	sameSet(t, "detached", eniIDs(t, e.ec2, &eniQuery{Filters: filter("status", "available")}), extra.ID)
	i.Purge()
	equal(t, "purged", len(list()), 0)
}

func TestSharedVPC(t *testing.T) {
	e, ctx := start(t), t.Context()
	participant := e.Region(guest, region)
	e.vpc.Share(participant)
	e.a.Tag("Name", "secret")
	ownerENI, instance := e.vpc.Endpoint("sts", e.a).ENI(e.a), participant.Instance(e.a)
	client := ec2.NewFromConfig(e.config(guest, region))

	s := must(client.DescribeSubnets(ctx, &subnetQuery{SubnetIds: []string{e.a.ID}})).Subnets[0]
	equal(t, "subnet", []any{*s.OwnerId, *s.AvailabilityZoneId, *s.AvailabilityZone != e.a.Zone, len(s.Tags)}, []any{owner, e.a.ZoneID, true, 0})
	equal(t, "by the owner's tag", len(must(client.DescribeSubnets(ctx, &subnetQuery{Filters: filter("tag-key", "Name")})).Subnets), 0)
	equal(t, "VPC owner", *must(client.DescribeVpcs(ctx, nil)).Vpcs[0].OwnerId, owner)
	equal(t, "endpoints", len(must(client.DescribeVpcEndpoints(ctx, nil)).VpcEndpoints), 0)
	equal(t, "instances the owner sees", len(must(e.ec2.DescribeInstances(ctx, nil)).Reservations), 0)
	both := &eniQuery{Filters: filter("addresses.private-ip-address", ownerENI.IP, instance.IP)}
	sameSet(t, "participant's ENIs", eniIDs(t, client, both), instance.ENI.ID)
	sameSet(t, "owner's ENIs", eniIDs(t, e.ec2, both), instance.ENI.ID, ownerENI.ID)
	sameSet(t, "another region", eniIDs(t, ec2.NewFromConfig(e.config(owner, "eu-west-1")), both))

	e.vpc.Unshare(participant)
	equal(t, "subnets once unshared", len(must(client.DescribeSubnets(ctx, nil)).Subnets), 0)
	sameSet(t, "ENIs once unshared", eniIDs(t, client, nil), instance.ENI.ID)
}

func TestBuildersRefuseTheImpossible(t *testing.T) {
	e := start(t)
	small := e.vpc.Subnet("10.0.9.0/28", "a")
	var last *fakeaws.ENI
	for range 11 {
		last = small.ENI()
	}
	for name, build := range map[string]func(){
		"full subnet":      func() { small.ENI() },
		"taken address":    func() { small.ENI(last.IP) },
		"foreign address":  func() { e.a.ENI("10.9.0.4") },
		"one zone twice":   func() { e.vpc.Endpoint("sts", e.a, small) },
		"unshared subnet":  func() { e.Region(guest, region).ENI(e.a) },
		"wrong type":       func() { e.a.Record("aws_vpc.main") },
		"not an address":   func() { fakeaws.Generic("module.a", nil) },
		"fault of no kind": func() { e.Inject(fakeaws.Fault{}) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() { equal(t, "panicked", recover() != nil, true) }()
			build()
		})
	}
	last.Delete()
	equal(t, "reused address", small.ENI().IP, last.IP)
}

func BenchmarkENIsByAddress(b *testing.B) {
	e := start(b)
	big := e.home.VPC("10.0.0.0/8").Subnet("10.0.0.0/12", "a")
	var ips []string
	for i := range 100_000 {
		if eni := big.ENI(); i%500 == 0 {
			ips = append(ips, eni.IP)
		}
	}
	for b.Loop() {
		must(e.ec2.DescribeNetworkInterfaces(b.Context(), &eniQuery{Filters: filter("addresses.private-ip-address", ips...)}))
	}
}
