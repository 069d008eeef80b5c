package rules

import (
	"fmt"
	"net/netip"
	"slices"
	"strconv"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/reach"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
	"github.com/enidrift/enidrift/internal/words"
)

var targetBlocked = Rule{
	ID:       "target-blocked",
	Severity: results.Warning,
	Fires: "Declared targets, or an endpoint's ENIs, already fail their health checks, and a security group, network ACL or route " +
		"that no difference from the states accounts for stops those checks. It names the obstacle.",
	Quiet: "Healthy targets; a rule that covers the load balancer's real addresses; a prefix list or security group that cannot be read; " +
		"an obstacle that another rule reports as drift.",
	Fix:    "Add the rule, entry or route that it names.",
	Impact: "The load balancer's health checks cannot reach these targets.",
	check:  checkTargetBlocked,
}

// blockedTargets is the targets of one group that the same obstacle stops on the same port.
type blockedTargets struct {
	reach.Step
	targets []*topology.Target
	// peers holds the ranges on the obstacle's other side.
	peers []netip.Prefix
}

func checkTargetBlocked(p *Pass) {
	p.eachGroup(func(g *topology.TargetGroup) {
		if g.Locked {
			return
		}
		var all []*blockedTargets
		for _, t := range g.Targets {
			if !t.Failing() || t.Misdirected() || len(t.Declarations) == 0 && t.Endpoint().ID == "" {
				continue
			}
			obstacles := p.Net.ChecksBlocked(g, t)
			if len(obstacles) == 0 {
				continue
			}
			o := obstacles[0]
			i := slices.IndexFunc(all, func(b *blockedTargets) bool {
				return b.Traffic.Egress == o.Traffic.Egress && b.Traffic.Service == o.Traffic.Service && slices.Equal(b.IDs, o.IDs)
			})
			if i < 0 {
				i, all = len(all), append(all, &blockedTargets{Step: o})
			}
			all[i].targets = append(all[i].targets, t)
			for _, o := range obstacles {
				all[i].peers = inventory.AppendNew(all[i].peers, o.Traffic.Peer)
			}
		}
		for _, b := range all {
			p.Report(b.verdict(g))
		}
	})
}

func (b *blockedTargets) verdict(g *topology.TargetGroup) Verdict {
	slices.SortFunc(b.peers, netip.Prefix.Compare)
	direction, _ := inventory.Direction(b.Traffic.Egress)
	obstacle := b.Name() + " " + b.Outcome(words.Few(b.peers))

	v := aboutGroup(g)
	v.Stages = targetStages(g, b.targets, (*topology.Target).Failing)
	v.Identity, v.Related = append([]string{direction, strconv.Itoa(b.Traffic.FromPort)}, b.IDs...), slices.Clone(b.IDs)
	if endpoint := b.targets[0].Endpoint().ID; endpoint != "" && !b.Traffic.Egress {
		v.Related = append(v.Related, endpoint)
	}
	v.Title = fmt.Sprintf("%s blocks the health checks of %s", words.Capitalised(b.Name()), g.Name)
	v.Message = fmt.Sprintf("Load balancer %s cannot reach %s in %s: %s.", inventory.BalancerName(g.Live.Balancers[0]), words.Few(b.targets), g.Name, obstacle)
	v.Expected, v.Actual = "a way for its health checks", obstacle
	v.BlocksTargets = true
	v.Clue = clueToObstacle(b.Step)
	if t := b.targets[0]; !b.Traffic.Egress && t.ENI != nil && t.Now != nil {
		v.Clue.Account, v.Clue.Aliases = t.Now.Scope.Account, []string{t.ENI.ID, t.ENI.Instance, t.Endpoint().ID}
	} else if b.Traffic.Egress {
		v.Clue.Aliases = g.Live.Balancers
	}
	v.Advice = "Open the way for the health checks, since " + obstacle
	if owner := b.targets[0].Now; b.Kind == reach.SecurityGroup && !b.Traffic.Egress && owner != nil && owner.Scope.Or(g.Scope) != g.Scope {
		v.Advice += fmt.Sprintf(". That security group is in account %s, region %s", owner.Scope.Account, owner.Scope.Region)
	} else if b.Kind == reach.SecurityGroup {
		v.Command = append([]string{"ec2", "describe-security-groups", "--group-ids"}, b.IDs...)
	}
	return v
}
