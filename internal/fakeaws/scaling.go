package fakeaws

import (
	"slices"
	"strconv"
)

const (
	scalingNamespace   = "http://autoscaling.amazonaws.com/doc/2011-01-01/"
	defaultScalingPage = 50
	maxScalingPage     = 100
)

// ScalingGroup is an Auto Scaling group. Its ID is its name. It launches no instances and registers no targets.
type ScalingGroup struct {
	Meta
	Name string

	size   int
	groups []*TargetGroup
}

// ScalingGroup creates a group whose minimum, maximum and desired capacity are all size.
func (g *Region) ScalingGroup(name string, size int) *ScalingGroup {
	defer g.cloud.lock()()
	if g.scalingGroups.byID[name] != nil {
		misuse("there is already a scaling group %s", name)
	}
	seq := g.cloud.nextPart()
	arn := g.arn(serviceScaling, "autoScalingGroup:"+uuid(strconv.Itoa(seq))+":autoScalingGroupName/"+name)
	s := &ScalingGroup{Meta: Meta{ID: name, ARN: arn, Owner: g, seq: seq}, Name: name, size: size}
	g.scalingGroups.add(s)
	return s
}

// Attach attaches a target group.
func (s *ScalingGroup) Attach(tg *TargetGroup) *ScalingGroup {
	defer s.lock()()
	s.groups = append(without(s.groups, tg), tg)
	return s
}

// Detach undoes Attach.
func (s *ScalingGroup) Detach(tg *TargetGroup) *ScalingGroup {
	defer s.lock()()
	s.groups = without(s.groups, tg)
	return s
}

// Delete removes the group.
func (s *ScalingGroup) Delete() {
	defer s.lock()()
	s.Owner.scalingGroups.remove(s)
}

// serveScaling pages a listing by name too, and passes over a name that no group has.
func (g *Region) serveScaling(r *request) reply {
	if r.Action != "DescribeAutoScalingGroups" {
		return r.unknownAction()
	}
	limit, names := defaultScalingPage, r.list("AutoScalingGroupNames.member")
	if r.Params.Has("MaxRecords") {
		limit, _ = strconv.Atoi(r.Params.Get("MaxRecords")) // What is no number is out of range.
	}
	switch {
	case limit < 1 || limit > maxScalingPage:
		return r.fail(badRequest("ValidationError", "MaxRecords must be between 1 and %d", maxScalingPage))
	case len(names) > max(limit, defaultScalingPage):
		return r.fail(badRequest("ValidationError", "The number of group names that may be passed in is limited to %d", max(limit, defaultScalingPage)))
	}
	found, next, ok := page(r, g.scalingGroups.all, limit, func(s *ScalingGroup) bool { return len(names) == 0 || slices.Contains(names, s.Name) })
	if !ok {
		return r.fail(badRequest("InvalidNextToken", "The token is not valid"))
	}
	return r.queryReply(scalingNamespace, func(d *document) {
		each(d, "AutoScalingGroups", "member", found, d.scalingGroup)
		d.optional("NextToken", next)
	})
}

func (d *document) scalingGroup(s *ScalingGroup) {
	d.text("AutoScalingGroupName", s.Name)
	d.text("AutoScalingGroupARN", s.ARN)
	d.number("MinSize", s.size)
	d.number("MaxSize", s.size)
	d.number("DesiredCapacity", s.size)
	d.texts("TargetGroupARNs", "member", idsOf(s.groups))
	each(d, "TrafficSources", "member", idsOf(s.groups), func(arn string) {
		d.text("Identifier", arn)
		d.text("Type", "elbv2")
	})
}

// Record snapshots an aws_autoscaling_group, with its target groups inline.
func (s *ScalingGroup) Record(address string) Resource {
	defer s.rlock()()
	r, _ := s.Owner.newRecord(address, s.Name, "aws_autoscaling_group")
	r.set(fields{"arn": s.ARN, "name": s.Name, "min_size": s.size, "max_size": s.size, "desired_capacity": s.size,
		"target_group_arns": idsOf(s.groups), "traffic_source": recordedSources(s.groups...)})
	return r
}

// RecordAttachment records an aws_autoscaling_attachment or an
// aws_autoscaling_traffic_source_attachment, whether or not AWS has it.
func (s *ScalingGroup) RecordAttachment(address string, tg *TargetGroup) Resource {
	const bySource = "aws_autoscaling_traffic_source_attachment"
	r, _ := s.Owner.newRecord(address, s.Name+"-"+uuid(tg.ARN)[:8], "aws_autoscaling_attachment", bySource)
	r.set(fields{"autoscaling_group_name": s.Name})
	if parseAddress(address).Type == bySource {
		r.set(fields{"id": s.Name + ",elbv2," + tg.ARN, "traffic_source": recordedSources(tg)})
	} else {
		r.set(fields{"lb_target_group_arn": tg.ARN, "elb": nil})
	}
	return r
}

func recordedSources(groups ...*TargetGroup) []fields {
	sources := []fields{}
	for _, arn := range idsOf(groups) {
		sources = append(sources, fields{"identifier": arn, "type": "elbv2"})
	}
	return sources
}
