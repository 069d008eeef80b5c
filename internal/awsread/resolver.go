package awsread

import (
	"cmp"
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/route53resolver"

	"github.com/enidrift/enidrift/internal/inventory"
)

// listResolver answers from a listing of the whole region, which holds few of each. page reads one page into found.
func (b *batch) listResolver(action string, page func(c *route53resolver.Client, req request, token *string, found answers) (*string, error)) {
	client, req, found := route53resolver.NewFromConfig(b.config), b.request(action, resolverBucket), answers{}
	err := pages(action, func(token *string) (*string, error) { return page(client, req, token, found) })
	if err != nil {
		// Part of a rule's VPCs would pass for all.
		clear(found)
	}
	b.settle(b.questions, found, err)
}

func (b *batch) resolverEndpoints(ctx context.Context) {
	b.listResolver(listResolverEndpoints, func(c *route53resolver.Client, req request, token *string, found answers) (*string, error) {
		out, err := invoke(ctx, b.Session, req, c.ListResolverEndpoints, &route53resolver.ListResolverEndpointsInput{MaxResults: aws.Int32(smallPageSize), NextToken: token})
		if err != nil {
			return nil, err
		}
		for _, e := range out.ResolverEndpoints {
			if !deleted(e.Status) {
				found[aws.ToString(e.Id)] = inventory.ResolverEndpoints.Found(struct{}{})
			}
		}
		return out.NextToken, nil
	})
}

func (b *batch) resolverRules(ctx context.Context) {
	b.listResolver(listResolverRules, func(c *route53resolver.Client, req request, token *string, found answers) (*string, error) {
		out, err := invoke(ctx, b.Session, req, c.ListResolverRules, &route53resolver.ListResolverRulesInput{MaxResults: aws.Int32(smallPageSize), NextToken: token})
		if err != nil {
			return nil, err
		}
		for _, r := range out.ResolverRules {
			var targets []string
			for _, t := range r.TargetIps {
				targets = append(targets, cmp.Or(address(t.Ip), address(t.Ipv6)).String())
			}
			if !deleted(r.Status) {
				found[aws.ToString(r.Id)] = inventory.ResolverRules.Found(&inventory.LiveResolverRule{Targets: inventory.Sorted(targets)})
			}
		}
		return out.NextToken, nil
	})
}

func (b *batch) resolverRuleVPCs(ctx context.Context) {
	b.listResolver(listResolverAssociations, func(c *route53resolver.Client, req request, token *string, found answers) (*string, error) {
		out, err := invoke(ctx, b.Session, req, c.ListResolverRuleAssociations,
			&route53resolver.ListResolverRuleAssociationsInput{MaxResults: aws.Int32(smallPageSize), NextToken: token})
		if err != nil {
			return nil, err
		}
		for _, a := range out.ResolverRuleAssociations {
			if rule := aws.ToString(a.ResolverRuleId); !deleted(a.Status) && lower(a.Status) != "failed" {
				found[rule] = inventory.ResolverRuleVPCs.Found(append(inventory.ResolverRuleVPCs.Value(found[rule]), aws.ToString(a.VPCId)))
			}
		}
		return out.NextToken, nil
	})
}

func (b *batch) dnsSupport(ctx context.Context) {
	b.vpcAttribute(ctx, inventory.DNSSupport, types.VpcAttributeNameEnableDnsSupport)
}

func (b *batch) dnsHostnames(ctx context.Context) {
	b.vpcAttribute(ctx, inventory.DNSHostnames, types.VpcAttributeNameEnableDnsHostnames)
}

func (b *batch) vpcAttribute(ctx context.Context, topic inventory.Topic[*inventory.LiveFlag], name types.VpcAttributeName) {
	req := b.request(describeVPCAttribute, ec2Bucket)
	oneByOne(b, topic, func(vpc string) (*inventory.LiveFlag, error) {
		out, err := invoke(ctx, b.Session, req, b.ec2.DescribeVpcAttribute, &ec2.DescribeVpcAttributeInput{VpcId: &vpc, Attribute: name})
		if err != nil {
			return nil, err
		}
		value := out.EnableDnsSupport
		if name == types.VpcAttributeNameEnableDnsHostnames {
			value = out.EnableDnsHostnames
		}
		if value == nil {
			return nil, &Failure{Reason: ReasonAWS, Call: describeVPCAttribute, Message: describeVPCAttribute + " failed: its reply lacks the attribute."}
		}
		return &inventory.LiveFlag{On: aws.ToBool(value.Value)}, nil
	})
}
