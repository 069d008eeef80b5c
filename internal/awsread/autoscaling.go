package awsread

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/enidrift/enidrift/internal/inventory"
)

func (b *batch) scalingGroups(ctx context.Context) {
	const maxNames = 50
	describe, req := autoscaling.NewFromConfig(b.config).DescribeAutoScalingGroups, b.request(describeScalingGroups, scalingBucket)
	for chunk := range slices.Chunk(b.questions, maxNames) {
		found := answers{}
		err := pages(describeScalingGroups, func(token *string) (*string, error) {
			out, err := invoke(ctx, b.Session, req, describe, &autoscaling.DescribeAutoScalingGroupsInput{AutoScalingGroupNames: keys(chunk), NextToken: token})
			if err != nil {
				return nil, err
			}
			for _, g := range out.AutoScalingGroups {
				groups := g.TargetGroupARNs
				for _, source := range g.TrafficSources {
					groups = append(groups, aws.ToString(source.Identifier))
				}
				found[aws.ToString(g.AutoScalingGroupName)] = inventory.ScalingGroups.Found(groups)
			}
			return out.NextToken, nil
		})
		b.settle(chunk, found, err)
	}
}
