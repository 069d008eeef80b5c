// Package inventory holds the typed facts of an audit: what Terraform
// recorded, what AWS answered, and what could not be read.
package inventory

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
)

// Scope is an account and a region. Either may be empty while a resource is being placed.
type Scope struct{ Account, Region string }

// Complete reports whether both account and region are known.
func (s Scope) Complete() bool { return s.Account != "" && s.Region != "" }

// Or fills what s lacks from other.
func (s Scope) Or(other Scope) Scope {
	return Scope{cmp.Or(s.Account, other.Account), cmp.Or(s.Region, other.Region)}
}

// As returns the same region as another account sees it.
func (s Scope) As(account string) Scope { return Scope{cmp.Or(account, s.Account), s.Region} }

// Compare orders scopes by account, then region.
func (s Scope) Compare(other Scope) int {
	return cmp.Or(cmp.Compare(s.Account, other.Account), cmp.Compare(s.Region, other.Region))
}

// Partition returns the AWS partition of a region.
func Partition(region string) string {
	switch {
	case strings.HasPrefix(region, "us-gov-"):
		return "aws-us-gov"
	case strings.HasPrefix(region, "cn-"):
		return "aws-cn"
	case strings.HasPrefix(region, "eusc-"):
		return "aws-eusc"
	}
	return "aws"
}

// IsAccount reports whether s has the shape of an account ID.
func IsAccount(s string) bool { return len(s) == 12 && strings.Trim(s, "0123456789") == "" }

var regionPrefix = regexp.MustCompile(`^[a-z]{2,4}(-[a-z]+){1,2}-\d+`)

// RegionOf returns the region that a region or zone name starts with, or "".
// Regions become host names, so nothing else from a state may pass as one.
func RegionOf(name string) string { return regionPrefix.FindString(name) }

// ScopeOfARN returns what an ARN says of account and region.
func ScopeOfARN(arn string) Scope {
	parts := strings.SplitN(arn, ":", 6)
	if len(parts) < 6 || parts[0] != "arn" {
		return Scope{}
	}
	scope := Scope{Region: RegionOf(parts[3])}
	if IsAccount(parts[4]) {
		scope.Account = parts[4]
	}
	return scope
}

// BalancerARN returns the ARN of a load balancer from its end, such as "net/NAME/ID".
func BalancerARN(scope Scope, id string) string {
	return fmt.Sprintf("arn:%s:elasticloadbalancing:%s:%s:loadbalancer/%s", Partition(scope.Region), scope.Region, scope.Account, id)
}

// TargetGroupName returns the name within a target group's ARN.
func TargetGroupName(arn string) string {
	_, rest, _ := strings.Cut(arn, ":targetgroup/")
	name, _, _ := strings.Cut(rest, "/")
	return cmp.Or(name, arn)
}

// DescribedEndpoint returns the endpoint that an ENI's description names, or "".
func DescribedEndpoint(description string) string {
	id, ok := strings.CutPrefix(description, "VPC Endpoint Interface vpce-")
	if !ok || strings.Trim(id, "0123456789abcdefghijklmnopqrstuvwxyz") != "" {
		return ""
	}
	return "vpce-" + id
}
