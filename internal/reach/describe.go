package reach

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/words"
)

// Name gives what the step passes, as in "network ACL acl-1 of subnet-2".
func (s Step) Name() string {
	id := s.IDs[0]
	noun := map[Kind]string{SecurityGroup: "security group", NetworkACL: "network ACL", Route: "route table",
		Attachment: "attachment", TransitRoute: "transit gateway route table", Zone: "load balancer"}[s.Kind]
	switch topic, isGateway := inventory.GatewayTopic(id); {
	case isGateway:
		noun = string(topic.Kind)
	case strings.HasPrefix(id, "tgw-") && s.Kind == Gateway:
		noun = "transit gateway"
	case s.Kind == Zone:
		id = inventory.BalancerName(id)
	case s.Kind == SecurityGroup && len(s.IDs) > 1:
		return "security groups " + words.Series(s.IDs)
	case len(s.IDs) > 1:
		id += " of " + s.IDs[1]
	case strings.HasPrefix(id, "subnet-"):
		id = "of " + id
	}
	return words.Join(" ", noun, id)
}

// Outcome says in a few words what the step does to the traffic. peer names the other side, or is "" to give its range.
func (s Step) Outcome(peer string) string {
	direction, preposition := inventory.Direction(s.Traffic.Egress)
	traffic := s.Traffic.String()
	if s.Reply {
		traffic = "replies"
	}
	traffic = words.Join(" ", traffic, preposition, cmp.Or(peer, s.Traffic.Peer.String()))
	switch {
	case s.Verdict == Unknown:
		return "not checked"
	case s.Fault != "":
		return s.Fault
	case s.Verdict == All && s.Entry == nil:
		return "passes it on"
	case s.Verdict == All:
		return "by its " + s.Entry.String()
	}
	if entry, ok := s.Entry.(*inventory.ACLEntry); ok && entry.Deny {
		return fmt.Sprintf("denies %s by %s entry %d", traffic, direction, entry.Number)
	}
	noun, verb := "rule", "has"
	if s.Kind == NetworkACL {
		noun = "entry"
	} else if len(s.IDs) > 1 {
		verb = "have"
	}
	if s.Verdict == Some {
		return fmt.Sprintf("%s no %s %s for part of %s", verb, direction, noun, traffic)
	}
	return fmt.Sprintf("%s no %s %s for %s", verb, direction, noun, traffic)
}

// String names the clients, as in "the internet" or "10.0.0.0/16 and members of sg-1".
func (c Clients) String() string {
	var names []string
	const wide = 4
	prefixes := c.Addresses.Prefixes()
	if slices.ContainsFunc(prefixes, func(p netip.Prefix) bool { return p.Bits() <= wide }) {
		return "the internet and other networks"
	}
	for _, p := range prefixes {
		names = append(names, p.String())
	}
	for _, group := range c.Groups {
		if strings.HasPrefix(group, "sg-") {
			names = append(names, "members of "+group)
		} else {
			names = append(names, "consumers of "+group)
		}
	}
	return words.Few(names)
}
