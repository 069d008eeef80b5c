package awsread

import (
	"context"
	"net/netip"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"

	"github.com/enidrift/enidrift/internal/inventory"
)

const (
	maxARNs     = 20
	elbPageSize = 400
)

// byARN asks about twenty ARNs at a time. One that is gone fails the whole
// call without being named, so a failed call is halved until it stands alone.
func (b *batch) byARN(questions []inventory.Question, describe func(arns []string, found answers) error) {
	var ask func([]inventory.Question)
	ask = func(chunk []inventory.Question) {
		found := answers{}
		err := describe(keys(chunk), found)
		if AsFailure(err).NotFound() {
			if half := len(chunk) / 2; half > 0 {
				ask(chunk[:half])
				ask(chunk[half:])
				return
			}
			err = nil
		}
		b.settle(chunk, found, err)
	}
	Parallel(callsPerBatch, slices.Collect(slices.Chunk(questions, maxARNs)), ask)
}

// groups lists the region's groups when that takes fewer calls than naming
// them. A listing can shift between pages, so what it misses is asked by ARN.
func (b *batch) groups(ctx context.Context) {
	req := b.request(describeGroups, elbBucket)
	open := b.questions
	describe := func(in elb.DescribeTargetGroupsInput, found answers, enough func() bool) error {
		return pages(describeGroups, func(marker *string) (*string, error) {
			in.Marker = marker
			out, err := invoke(ctx, b.Session, req, b.elb.DescribeTargetGroups, &in)
			if err != nil {
				return nil, err
			}
			for _, g := range out.TargetGroups {
				found[aws.ToString(g.TargetGroupArn)] = inventory.TargetGroups.Found(&inventory.LiveTargetGroup{
					ARN: aws.ToString(g.TargetGroupArn), VPC: aws.ToString(g.VpcId), Type: lower(g.TargetType), Port: int(aws.ToInt32(g.Port)),
					IPv6: lower(g.IpAddressType) == "ipv6", HealthChecks: g.HealthCheckEnabled == nil || *g.HealthCheckEnabled,
					Balancers: inventory.Sorted(g.LoadBalancerArns)})
			}
			if enough() {
				return nil, nil
			}
			return out.NextMarker, nil
		})
	}

	if len(open) > maxARNs {
		listed := answers{}
		err := describe(elb.DescribeTargetGroupsInput{PageSize: aws.Int32(elbPageSize)}, listed, func() bool {
			open = slices.DeleteFunc(open, func(q inventory.Question) bool {
				answer, ok := listed[q.Key]
				if ok {
					b.record(q, answer)
				}
				return ok
			})
			return len(open) == 0
		})
		if err != nil {
			b.fail(open, err)
			return
		}
	}
	b.byARN(open, func(arns []string, found answers) error {
		return describe(elb.DescribeTargetGroupsInput{TargetGroupArns: arns}, found, func() bool { return len(found) == len(arns) })
	})
}

// health names no targets in its calls, since only then does AWS list the ones that nobody declared.
func (b *batch) health(ctx context.Context) {
	req := b.request(describeHealth, elbBucket)
	Parallel(callsPerBatch, b.questions, func(q inventory.Question) {
		found := answers{}
		out, err := invoke(ctx, b.Session, req, b.elb.DescribeTargetHealth, &elb.DescribeTargetHealthInput{TargetGroupArn: &q.Key})
		if AsFailure(err).NotFound() {
			err = nil
		} else if err == nil {
			found[q.Key] = inventory.Health.Found(liveTargets(out))
		}
		b.settle([]inventory.Question{q}, found, err)
	})
}

func liveTargets(out *elb.DescribeTargetHealthOutput) []inventory.LiveTarget {
	var targets []inventory.LiveTarget
	for _, row := range out.TargetHealthDescriptions {
		if row.Target == nil || row.TargetHealth != nil && row.TargetHealth.Reason == "Target.NotRegistered" {
			continue
		}
		target := inventory.LiveTarget{ID: aws.ToString(row.Target.Id), Port: int(aws.ToInt32(row.Target.Port)), State: "unavailable"}
		if addr, err := netip.ParseAddr(target.ID); err == nil {
			target.ID = addr.String()
		}
		if row.TargetHealth != nil {
			target.State = lower(row.TargetHealth.State)
		}
		targets = append(targets, target)
	}
	return targets
}

func (b *batch) tagKeys(ctx context.Context) {
	req := b.request(describeTags, elbBucket)
	b.byARN(b.questions, func(arns []string, found answers) error {
		out, err := invoke(ctx, b.Session, req, b.elb.DescribeTags, &elb.DescribeTagsInput{ResourceArns: arns})
		if err != nil {
			return err
		}
		for _, description := range out.TagDescriptions {
			var tagKeys []string
			for _, tag := range description.Tags {
				tagKeys = append(tagKeys, aws.ToString(tag.Key))
			}
			found[aws.ToString(description.ResourceArn)] = inventory.TagKeys.Found(tagKeys)
		}
		return nil
	})
}

func (b *batch) balancerZones(ctx context.Context) {
	req := b.request(describeBalancers, elbBucket)
	b.byARN(b.questions, func(arns []string, found answers) error {
		return pages(describeBalancers, func(marker *string) (*string, error) {
			out, err := invoke(ctx, b.Session, req, b.elb.DescribeLoadBalancers, &elb.DescribeLoadBalancersInput{LoadBalancerArns: arns, Marker: marker})
			if err != nil {
				return nil, err
			}
			for _, lb := range out.LoadBalancers {
				var zones []inventory.BalancerZone
				for _, zone := range lb.AvailabilityZones {
					zones = append(zones, inventory.BalancerZone{Name: aws.ToString(zone.ZoneName), Subnet: aws.ToString(zone.SubnetId)})
				}
				found[aws.ToString(lb.LoadBalancerArn)] = inventory.BalancerZones.Found(zones)
			}
			return out.NextMarker, nil
		})
	})
}
