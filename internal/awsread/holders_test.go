package awsread

import (
	"fmt"
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/inventory"
)

func TestASubnetIsListedOnceForAllItsDeadAddresses(t *testing.T) {
	r := newRig(t)
	r.vpc.Subnet("10.0.0.0/20", "a").ENI().AddPrefix("10.0.9.16/28")
	addresses := []string{"10.0.9.17", "10.0.9.18"}
	for i := range 300 {
		addresses = append(addresses, fmt.Sprintf("10.0.%d.%d", 1+i/200, 1+i%200))
	}
	r.want(r.ask(inventory.Holders.Kind, r.vpc.ID, addresses...), 2, 300, 0)
	r.wantCalls("DescribeSubnets", 1)
	// Four of them ask by address.
	r.wantCalls("DescribeNetworkInterfaces", 5)

	r.Inject(fakeaws.Fault{Kind: fakeaws.Denied, Action: "DescribeSubnets"})
	r.want(r.ask(inventory.Holders.Kind, r.vpc.ID, addresses...), 0, 0, 302)
}

func TestManySubnetsAreListedWithinTheFilterLimit(t *testing.T) {
	r := newRig(t)
	var addresses []string
	for i := range 250 {
		r.vpc.Subnet(fmt.Sprintf("10.0.%d.0/24", i), "a").ENI().AddPrefix(fmt.Sprintf("10.0.%d.32/28", i))
		addresses = append(addresses, fmt.Sprintf("10.0.%d.33", i), fmt.Sprintf("10.0.%d.99", i))
	}
	r.want(r.ask(inventory.Holders.Kind, r.vpc.ID, addresses...), 250, 250, 0)
}
