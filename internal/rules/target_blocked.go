package rules

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
	"github.com/enidrift/enidrift/internal/words"
)

var targetBlocked = Rule{
	ID:       "target-blocked",
	Severity: results.Warning,
	Fires: "Declared targets, or an endpoint's ENIs, already fail their health checks, and no security group rule lets those checks " +
		"out of the load balancer or into the targets. It names the security groups and the missing rule.",
	Quiet: "Healthy targets; a rule that covers only part of the load balancer's subnets; a rule that names the other side's security group; " +
		"a prefix list or security group that cannot be read.",
	Fix:    "Add the rule that it names. If Terraform manages that rule, apply its state.",
	Impact: "The load balancer's health checks cannot reach these targets.",
	check:  checkTargetBlocked,
}

// blockedTargets is the targets of one group that the same security groups stop on the same port.
type blockedTargets struct {
	*topology.Block
	targets []*topology.Target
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
			block := p.Groups.BlockOf(g, t)
			if block == nil {
				continue
			}
			i := slices.IndexFunc(all, func(b *blockedTargets) bool {
				return b.Egress == block.Egress && b.Port == block.Port && slices.Equal(b.SecurityGroups, block.SecurityGroups)
			})
			if i < 0 {
				i, all = len(all), append(all, &blockedTargets{Block: block})
			}
			all[i].targets, all[i].Peers = append(all[i].targets, t), inventory.AppendNew(all[i].Peers, block.Peers...)
		}
		for _, b := range all {
			p.Report(b.verdict(g))
		}
	})
}

func (b *blockedTargets) verdict(g *topology.TargetGroup) Verdict {
	direction, missing := "inbound", fmt.Sprintf("TCP port %d from %s", b.Port, words.Series(b.Peers))
	if b.Egress {
		direction, missing = "outbound", fmt.Sprintf("TCP port %d to %s", b.Port, words.Series(b.Peers))
	}
	groups := "security group " + b.SecurityGroups[0]
	if len(b.SecurityGroups) > 1 {
		groups = "security groups " + words.Series(b.SecurityGroups)
	}

	v := aboutGroup(g)
	v.Stages = targetStages(g, b.targets, (*topology.Target).Failing)
	v.Identity, v.Related = append([]string{direction, strconv.Itoa(b.Port)}, b.SecurityGroups...), slices.Clone(b.SecurityGroups)
	if endpoint := b.targets[0].Endpoint().ID; endpoint != "" && !b.Egress {
		v.Related = append(v.Related, endpoint)
	}
	v.Title = fmt.Sprintf("A security group blocks the health checks of %s", g.Name)
	v.Message = fmt.Sprintf("Load balancer %s cannot reach %s in %s: no %s rule of %s allows %s.",
		b.Balancer.Name, words.Series(b.targets), g.Name, direction, groups, missing)
	v.Expected, v.Actual = "an "+direction+" rule for "+missing, "no such rule"
	v.BlocksTargets = true
	v.Advice = fmt.Sprintf("Add an %s rule for %s to %s. If Terraform manages such a rule, apply its state instead", direction, missing, words.Quote(b.SecurityGroups[0]))
	if b.Scope == g.Scope {
		v.Command = append([]string{"ec2", "describe-security-groups", "--group-ids"}, b.SecurityGroups...)
	} else {
		v.Advice += fmt.Sprintf(". That security group is in account %s, region %s", b.Scope.Account, b.Scope.Region)
	}
	return v
}
