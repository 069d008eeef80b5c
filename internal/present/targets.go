package present

import (
	"cmp"
	"net"

	"github.com/enidrift/enidrift/internal/results"
)

// Targets returns at most limit rows of the table of targets, in their order, and
// how many it left out. Rows that are not broken are the first to go.
func (in Incident) Targets(limit int) (shown []results.Hop, leftOut int) {
	roomForSound := limit
	for _, hop := range in.Path {
		if hop.Broken {
			roomForSound--
		}
	}
	for _, hop := range in.Path {
		if !hop.Broken {
			roomForSound--
		}
		if len(shown) < limit && (hop.Broken || roomForSound >= 0) {
			shown = append(shown, hop)
		}
	}
	return shown, len(in.Path) - len(shown)
}

// Side is a target's ENI according to one source.
type Side struct {
	// Source is "Terraform", "AWS", or "both" if they agree.
	Source string
	results.Interface
}

// Sides returns a target's ENI as Terraform recorded it and as AWS has it now. It returns
// one side if they agree or only one is known, and none if neither is.
func Sides(hop results.Hop) []Side {
	recorded, live := Side{"Terraform", hop.Recorded}, Side{"AWS", hop.Live}
	var none results.Interface
	switch {
	case hop.Recorded == none && hop.Live == none:
		return nil
	case hop.Recorded == none:
		return []Side{live}
	case hop.Live == none:
		return []Side{recorded}
	case recorded.ENI == live.ENI && cmp.Or(recorded.Subnet, live.Subnet) == live.Subnet && cmp.Or(recorded.Zone, live.Zone) == live.Zone:
		return []Side{{"both", hop.Live}}
	}
	return []Side{recorded, live}
}

// brokenNames returns the addresses and IDs in the broken rows of a table.
func brokenNames(hops []results.Hop) map[string]bool {
	names := map[string]bool{}
	for _, hop := range hops {
		if !hop.Broken {
			continue
		}
		// A target without a port gives "".
		host, _, _ := net.SplitHostPort(hop.Target)
		for _, name := range []string{hop.Target, host, hop.Recorded.ENI, hop.Live.ENI} {
			names[name] = name != ""
		}
	}
	return names
}
