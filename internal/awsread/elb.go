package awsread

import (
	"cmp"
	"context"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/enidrift/enidrift/internal/inventory"
)

const (
	maxARNs     = 20
	elbPageSize = 400
)

// byARN asks about twenty ARNs at a time. One that is gone fails the whole
// call, and AWS does not say which, so a failed call is split until that ARN is alone.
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

// describer describes the resources with these ARNs, or all of the region's if
// there are none, into found. It stops after a page when enough says so.
type describer func(arns []string, found answers, enough func() bool) error

// listOrName lists the region when that takes fewer calls than naming each ARN.
// A listing can shift between pages, so what it misses is asked for by ARN.
func (b *batch) listOrName(describe describer) {
	open := b.questions
	if len(open) > maxARNs {
		listed := answers{}
		err := describe(nil, listed, func() bool {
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
		return describe(arns, found, func() bool { return len(found) == len(arns) })
	})
}

// pageSizeFor sets a page size only for a listing, since a call that names ARNs takes none.
func pageSizeFor(arns []string) *int32 {
	if len(arns) > 0 {
		return nil
	}
	return aws.Int32(elbPageSize)
}

func (b *batch) groups(ctx context.Context) {
	req := b.request(describeGroups, elbBucket)
	b.listOrName(func(arns []string, found answers, enough func() bool) error {
		return pages(describeGroups, func(marker *string) (*string, error) {
			out, err := invoke(ctx, b.Session, req, b.elb.DescribeTargetGroups,
				&elb.DescribeTargetGroupsInput{TargetGroupArns: arns, PageSize: pageSizeFor(arns), Marker: marker})
			if err != nil {
				return nil, err
			}
			for i := range out.TargetGroups {
				group := liveTargetGroup(&out.TargetGroups[i])
				found[group.ARN] = inventory.TargetGroups.Found(group)
			}
			if enough() {
				return nil, nil
			}
			return out.NextMarker, nil
		})
	})
}

func liveTargetGroup(g *types.TargetGroup) *inventory.LiveTargetGroup {
	check := inventory.HealthCheck{Protocol: lower(g.HealthCheckProtocol), Port: lower(aws.ToString(g.HealthCheckPort))}
	if strings.HasPrefix(check.Protocol, "http") {
		// A query can hold a token.
		check.Path, _, _ = strings.Cut(aws.ToString(g.HealthCheckPath), "?")
		if g.Matcher != nil {
			check.Matcher = aws.ToString(cmp.Or(g.Matcher.GrpcCode, g.Matcher.HttpCode))
		}
	}
	return &inventory.LiveTargetGroup{
		ARN: aws.ToString(g.TargetGroupArn), VPC: aws.ToString(g.VpcId), Type: lower(g.TargetType), Port: int(aws.ToInt32(g.Port)),
		IPv6: lower(g.IpAddressType) == "ipv6", HealthChecks: g.HealthCheckEnabled == nil || *g.HealthCheckEnabled,
		Balancers: inventory.Sorted(g.LoadBalancerArns),
		Protocol:  lower(g.Protocol), HealthCheck: check}
}

func (b *batch) groupAttributes(ctx context.Context) {
	req := b.request(describeGroupAttributes, elbBucket)
	oneByOne(b, inventory.TargetGroupAttributes, func(arn string) (*inventory.LiveTargetGroupAttributes, error) {
		out, err := invoke(ctx, b.Session, req, b.elb.DescribeTargetGroupAttributes, &elb.DescribeTargetGroupAttributesInput{TargetGroupArn: &arn})
		if err != nil {
			return nil, err
		}
		live := &inventory.LiveTargetGroupAttributes{}
		for _, a := range out.Attributes {
			switch on, err := strconv.ParseBool(aws.ToString(a.Value)); {
			case err != nil:
			case aws.ToString(a.Key) == "preserve_client_ip.enabled":
				live.PreserveClientIP = on
			case aws.ToString(a.Key) == crossZoneKey:
				live.CrossZone = &on
			}
		}
		return live, nil
	})
}

// health names no targets in its calls, since only then does AWS list the ones that nobody declared.
func (b *batch) health(ctx context.Context) {
	req := b.request(describeHealth, elbBucket)
	oneByOne(b, inventory.Health, func(arn string) ([]inventory.LiveTarget, error) {
		out, err := invoke(ctx, b.Session, req, b.elb.DescribeTargetHealth, &elb.DescribeTargetHealthInput{TargetGroupArn: &arn})
		if err != nil {
			return nil, err
		}
		return liveTargets(out), nil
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
			target.State, target.Reason = lower(row.TargetHealth.State), string(row.TargetHealth.Reason)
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
