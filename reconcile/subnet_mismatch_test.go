package reconcile_test

import (
	"fmt"
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
)

func TestSubnetMismatch(t *testing.T) {
	all := cases{
		"attributes that the state lacks": func(w *world) {
			w.store("network", w.a.Record("aws_subnet.a").Without("vpc_id", "cidr_block", "ipv6_cidr_block", "availability_zone_id",
				"map_public_ip_on_launch", "assign_ipv6_address_on_creation"))
			w.enableIPv6()
			w.a.Set(func(s *fakeaws.SubnetSettings) { s.MapPublicIPOnLaunch, s.AssignIPv6OnCreation = true, true })
			w.quiet()
		},
		"a participant's name for the zone": func(w *world) {
			participant := w.other()
			w.vpc.Share(participant)
			w.store("network", w.a.Record("aws_subnet.a"))
			w.store("app", w.a.RecordAs(participant, "data.aws_subnet.a").With("availability_zone", "us-east-1f"))
			w.quiet()
		},
		"an IPv6 block was added": func(w *world) {
			w.store("network", w.a.Record("aws_subnet.a"))
			w.enableIPv6()
			f := w.expect(warning("subnet-mismatch", w.a.ID)).Findings[0]
			w.equal("expected and actual", []string{f.Expected, f.Actual}, []string{"ipv6_cidr_block = none", "ipv6_cidr_block = 2001:db8:0:1::/64"})
		},
	}
	for attribute, value := range map[string]any{"vpc_id": "vpc-0123456789abcdef0", "cidr_block": "10.0.99.0/24", "ipv6_cidr_block": "2001:db8::/64",
		"availability_zone_id": "use1-az9", "map_public_ip_on_launch": true, "assign_ipv6_address_on_creation": true} {
		all[attribute] = func(w *world) {
			w.store("network", w.a.Record("aws_subnet.a").With(attribute, value))
			w.equal("expected", w.expect(warning("subnet-mismatch", w.a.ID)).Findings[0].Expected, fmt.Sprintf("%s = %v", attribute, value))
		}
	}
	all.run(t)
}
