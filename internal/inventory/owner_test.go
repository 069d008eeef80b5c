package inventory

import "testing"

func TestOwnerOfENI(t *testing.T) {
	const cluster = "arn:aws:kafka:eu-west-1:111122223333:cluster/events/64-2"
	for _, c := range []struct {
		traits ENITraits
		want   string
		moves  bool
	}{
		{ENITraits{Description: "VPC Endpoint Interface vpce-1"}, "endpoint vpce-1", false},
		{ENITraits{InterfaceType: "gateway_load_balancer_endpoint"}, "an endpoint", false},
		{ENITraits{Description: "ELB app/web/50dc", Requester: "amazon-elb"}, "load balancer app/web/50dc", true},
		{ENITraits{Description: "ELB classic", Requester: "amazon-elb"}, "a load balancer", true},
		{ENITraits{Description: "RDSNetworkInterface"}, "a database", true},
		{ENITraits{Description: "DO NOT DELETE - Amazon MSK network interface for cluster " + cluster + "."}, "broker " + cluster, true},
		{ENITraits{Description: "Amazon MSK network interface"}, "a broker", true},
		{ENITraits{Description: "Amazon MQ network interface for broker b-03a6-8f4f"}, "broker b-03a6-8f4f", true},
		{ENITraits{Description: "ElastiCache sessions-002"}, "a cache", true},
		{ENITraits{Description: "EFS mount target for fs-0a (fsmt-0b)"}, "file system fs-0a", false},
		{ENITraits{Description: "Route 53 Resolver: rslvr-in-0a:rni-0b"}, "Resolver endpoint rslvr-in-0a", false},
		{ENITraits{Description: "Interface for NAT Gateway nat-0a"}, "NAT gateway nat-0a", false},
		{ENITraits{Description: "arn:aws:ecs:eu-west-1:111122223333:attachment/1", Instance: "i-1"}, "an ECS task", false},
		{ENITraits{Description: "my own words", Instance: "i-1"}, "instance i-1", false},
		{ENITraits{Description: "a service we do not know", RequesterManaged: true}, "an AWS service", false},
		{ENITraits{Description: "ELB health checker"}, "", false},
	} {
		if got := OwnerOfENI(c.traits); got.String() != c.want || got.Kind.Moves() != c.moves {
			t.Errorf("OwnerOfENI(%+v) = %q, moves %t; want %q, %t", c.traits, got, got.Kind.Moves(), c.want, c.moves)
		}
	}
}
