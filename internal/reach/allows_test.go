package reach

import (
	"net/netip"
	"testing"

	"github.com/enidrift/enidrift/internal/inventory"
)

func TestAllows(t *testing.T) {
	entry := func(deny bool, protocol string, from, to int, cidr string) inventory.ACLEntry {
		return inventory.ACLEntry{Deny: deny, Service: inventory.NewService(protocol, from, to), CIDR: netip.MustParsePrefix(cidr)}
	}
	all, https, replies := entry(false, "-1", 0, 0, "0.0.0.0/0"), inventory.Port("tcp", 443), repliesTo(&Host{Managed: true}, inventory.Port("tcp", 443))
	for name, c := range map[string]struct {
		entries []inventory.ACLEntry
		service inventory.Service
		want    Verdict
		// decider is the number of the entry that decides, counted from 1, or 0 for none.
		decider int
	}{
		"no entry":                         {nil, https, None, 0},
		"all traffic":                      {[]inventory.ACLEntry{all}, https, All, 1},
		"the first match decides":          {[]inventory.ACLEntry{entry(true, "6", 443, 443, "10.0.0.0/8"), all}, https, None, 1},
		"a later denial does not":          {[]inventory.ACLEntry{all, entry(true, "6", 443, 443, "10.0.0.0/8")}, https, All, 1},
		"another protocol or family":       {[]inventory.ACLEntry{entry(false, "17", 443, 443, "0.0.0.0/0"), entry(false, "-1", 0, 0, "::/0")}, https, None, 0},
		"two halves make a whole":          {[]inventory.ACLEntry{entry(false, "6", 443, 443, "10.0.1.128/25"), entry(false, "6", 0, 1000, "10.0.1.0/25")}, https, All, 1},
		"one address is denied":            {[]inventory.ACLEntry{entry(true, "-1", 0, 0, "10.0.1.7/32"), all}, https, Some, 1},
		"half of the ports for replies":    {[]inventory.ACLEntry{entry(false, "6", 32768, 65535, "0.0.0.0/0")}, replies, Some, 0},
		"one port among those for replies": {[]inventory.ACLEntry{entry(true, "6", 3389, 3389, "0.0.0.0/0"), all}, replies, All, 2},
		"an echo request, by its type":     {[]inventory.ACLEntry{entry(false, "1", 0, -1, "0.0.0.0/0"), entry(false, "1", 8, -1, "0.0.0.0/0")}, inventory.Port("icmp", 8), All, 2},
	} {
		for i := range c.entries {
			c.entries[i].Number = i + 1
		}
		got := Allows(ACLRules(&inventory.LiveNetworkACL{Entries: c.entries}), Traffic{Service: c.service, Peer: netip.MustParsePrefix("10.0.1.0/24")})
		decider := 0
		if e, ok := got.Entry.(*inventory.ACLEntry); ok {
			decider = e.Number
		}
		if got.Verdict != c.want || decider != c.decider {
			t.Errorf("%s: got verdict %d by entry %d, want %d by %d", name, got.Verdict, decider, c.want, c.decider)
		}
	}
	if got := Allows(ACLRules(nil), Traffic{Service: https, Peer: netip.MustParsePrefix("10.0.1.0/24")}); got.Verdict != Unknown {
		t.Errorf("an ACL that could not be read gives verdict %d", got.Verdict)
	}
}
