package rules_test

import (
	"fmt"
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestSubnetMismatch(t *testing.T) {
	all := Cases{
		"attributes that the state lacks": func(w *World) {
			w.Store("network", w.A.Record("aws_subnet.a").Without("vpc_id", "cidr_block", "ipv6_cidr_block", "availability_zone_id",
				"map_public_ip_on_launch", "assign_ipv6_address_on_creation"))
			w.EnableIPv6()
			w.A.Set(func(s *fakeaws.SubnetSettings) { s.MapPublicIPOnLaunch, s.AssignIPv6OnCreation = true, true })
			w.Quiet()
		},
		"a participant's name for the zone": func(w *World) {
			participant := w.Other()
			w.VPC.Share(participant)
			w.Store("network", w.A.Record("aws_subnet.a"))
			w.Store("app", w.A.RecordAs(participant, "data.aws_subnet.a").With("availability_zone", "us-east-1f"))
			w.Quiet()
		},
		"an IPv6 block was added": func(w *World) {
			w.Store("network", w.A.Record("aws_subnet.a"))
			w.EnableIPv6()
			f := w.Expect(Warning("subnet-mismatch", w.A.ID)).Findings[0]
			w.Equal("expected and actual", []string{f.Expected, f.Actual}, []string{"ipv6_cidr_block = none", "ipv6_cidr_block = 2001:db8:0:1::/64"})
		},
	}
	for attribute, value := range map[string]any{"vpc_id": "vpc-0123456789abcdef0", "cidr_block": "10.0.99.0/24", "ipv6_cidr_block": "2001:db8::/64",
		"availability_zone_id": "use1-az9", "map_public_ip_on_launch": true, "assign_ipv6_address_on_creation": true} {
		all[attribute] = func(w *World) {
			w.Store("network", w.A.Record("aws_subnet.a").With(attribute, value))
			w.Equal("expected", w.Expect(Warning("subnet-mismatch", w.A.ID)).Findings[0].Expected, fmt.Sprintf("%s = %v", attribute, value))
		}
	}
	all.Run(t)
}
