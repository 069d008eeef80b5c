package tfstate

import (
	"cmp"
	"regexp"

	"github.com/enidrift/enidrift/internal/inventory"
)

// deploymentGroup records the target groups that CodeDeploy fills and swaps.
func (r *recording) deploymentGroup() bool {
	add := func(name, twin string) {
		keep(&r.state.NamedGroups, inventory.NamedGroup{Origin: r.origin, Name: name, Twin: twin}, name)
	}
	nameOf := func(group object) string { return groupName.FindString(group.text("name")) }
	for _, info := range r.blocks("load_balancer_info") {
		for _, group := range info.blocks("target_group_info") {
			add(nameOf(group), "")
		}
		for _, pair := range info.blocks("target_group_pair_info") {
			groups := pair.blocks("target_group")
			for i, group := range groups {
				add(nameOf(group), nameOf(groups[len(groups)-1-i]))
			}
			for _, route := range pair.blocks("test_traffic_route") {
				r.state.Fillers = append(r.state.Fillers, inventory.Filler{Origin: r.origin, Tests: route.list("listener_arns", inventory.IsListenerARN)})
			}
		}
	}
	return true
}

func (r *recording) ecsService() bool {
	for _, block := range r.blocks("load_balancer") {
		f := inventory.Filler{Origin: r.origin, Idle: r.number("desired_count", -1) == 0 && r.text("scheduling_strategy") != "DAEMON",
			Groups: []string{r.intern(block.shaped("target_group_arn", inventory.IsTargetGroupARN))}}
		for _, advanced := range block.blocks("advanced_configuration") {
			if twin := advanced.shaped("alternate_target_group_arn", inventory.IsTargetGroupARN); twin != "" {
				f.Groups, f.Twins = append(f.Groups, r.intern(twin)), true
			}
			if test := advanced.text("test_listener_rule"); inventory.IsListenerRuleARN(test) || inventory.IsListenerARN(test) {
				f.Tests = append(f.Tests, test)
			}
		}
		keep(&r.state.Fillers, f, f.Groups[0])
	}
	return true
}

var scalingGroupName = regexp.MustCompile(`^[ -9;-~]{1,255}$`)

func (r *recording) scalingGroupName(attribute string) string {
	if r.in.holdsSensitive(attribute) {
		return ""
	}
	return scalingGroupName.FindString(r.text(attribute))
}

func (r *recording) scalingGroup() bool {
	f := inventory.Filler{Origin: r.origin, Name: r.scalingGroupName("name"), Idle: r.number("desired_capacity", -1) == 0,
		Groups: r.internAll(r.list("target_group_arns", inventory.IsTargetGroupARN))}
	return keep(&r.state.Fillers, f, f.Name)
}

// scalingAttachment records either kind of attachment of an Auto Scaling group to a target group.
func (r *recording) scalingAttachment() bool {
	group := cmp.Or(r.text("lb_target_group_arn"), r.text("alb_target_group_arn"))
	for _, source := range r.blocks("traffic_source") {
		group = source.text("identifier")
	}
	name := r.scalingGroupName("autoscaling_group_name")
	e := inventory.Entries[string]{Origin: r.placedBy(group), Parent: r.intern(group), Values: []string{name}}
	return inventory.IsTargetGroupARN(group) && keep(&r.state.ScalingAttachments, e, name)
}
