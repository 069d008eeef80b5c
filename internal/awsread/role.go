package awsread

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go"

	"github.com/enidrift/enidrift/internal/inventory"
)

// role provides the credentials of an assumed role. It asks STS in the caller's
// region, and then in the partition's default one: STS in an opt-in region
// refuses the roles of accounts that have not enabled that region.
type role struct {
	access  Access
	from    aws.Config
	timeout time.Duration
	// fellBack is set once the default region has issued what the caller's refused.
	fellBack atomic.Bool
}

// regionRefusals holds the codes with which STS can turn down an account that lacks its region.
var regionRefusals = []string{"RegionDisabledException", "AccessDenied", "InvalidClientTokenId"}

// Retrieve sets a deadline of its own. The SDK's cache strips the caller's, so
// one hung call would otherwise block the role for good.
func (r *role) Retrieve(ctx context.Context) (aws.Credentials, error) {
	region := r.region()
	issued, err := r.assume(ctx, region, r.timeout)
	refusal, refused := errors.AsType[smithy.APIError](err)
	if !refused || !slices.Contains(regionRefusals, refusal.ErrorCode()) || region == r.defaultRegion() {
		return issued, err
	}
	// A private network may have no way to the default region, and that must not hide the refusal.
	issued, secondErr := r.assume(ctx, r.defaultRegion(), r.timeout/2)
	if secondErr != nil && !errors.As(secondErr, new(smithy.APIError)) {
		return issued, err
	}
	r.fellBack.Store(secondErr == nil)
	return issued, secondErr
}

func (r *role) assume(ctx context.Context, region string, timeout time.Duration) (aws.Credentials, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	client := sts.NewFromConfig(r.from, func(o *sts.Options) { o.Region = region })
	return stscreds.NewAssumeRoleProvider(client, r.access.RoleARN, func(o *stscreds.AssumeRoleOptions) {
		o.RoleSessionName, o.Duration = "enidrift", time.Hour
		if r.access.ExternalID != "" {
			o.ExternalID = &r.access.ExternalID
		}
	}).Retrieve(ctx)
}

func (r *role) defaultRegion() string { return defaultRegions[inventory.Partition(r.from.Region)] }

func (r *role) region() string {
	if r.fellBack.Load() {
		return r.defaultRegion()
	}
	return r.from.Region
}

// issuingRegion returns the region whose STS gave a role's credentials, and which its account therefore has.
func (r *Reader) issuingRegion(access Access) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.roles[access].region()
}
