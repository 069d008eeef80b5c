// Package awsread makes every call that an audit sends to AWS. All are
// read-only. It handles credentials, paging, rate limits, retries and errors.
// The only SDK type that it hands out is the S3 client that alert memory needs.
package awsread

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/logging"
	"github.com/aws/smithy-go/middleware"

	"github.com/enidrift/enidrift/internal/inventory"
)

// Options says how to reach AWS. The zero value uses the caller's own
// credentials, found as in every AWS tool.
type Options struct {
	// Config replaces the SDK configuration that the environment would give.
	Config *aws.Config
	// RoleName is the role to assume, with ExternalID, in each account other than the caller's.
	RoleName   string
	ExternalID string
	// Accounts and Buckets hold exceptions, by account ID and by bucket name.
	Accounts map[string]Access
	Buckets  map[string]Bucket
	// Budget is the share of AWS's published rate limits to use; 0 means 0.5.
	Budget float64
	// CallTimeout is how long a call may stay silent; 0 means 15 seconds. Pauses between retries scale with it.
	CallTimeout time.Duration
}

// Access names an identity other than the caller's.
type Access struct {
	RoleARN    string
	ExternalID string
	// Profile names the AWS profile to start from.
	Profile string
}

// Bucket says how to read an S3 bucket, and how its backend is set up.
type Bucket struct {
	Access
	// Region saves one redirect, and is needed for a bucket in another partition.
	Region string
	// LockTable is the backend's dynamodb_table.
	LockTable string
	// WorkspaceKeyPrefix is the backend's workspace_key_prefix; nil means "env:".
	WorkspaceKeyPrefix *string
}

// WorkspacePrefix returns the key prefix under which workspaces lie: empty, or ending in a slash.
func (b Bucket) WorkspacePrefix() string {
	switch {
	case b.WorkspaceKeyPrefix == nil:
		return "env:/"
	case *b.WorkspaceKeyPrefix == "":
		return ""
	}
	return *b.WorkspaceKeyPrefix + "/"
}

// These bound the calls under way, and so the memory that replies take. The SDK
// holds all of a reply while it parses it, so large ones have a bound of their own.
const (
	maxInFlight      = 96
	maxLargeInFlight = 16
)

// Reader holds what outlasts one audit: credentials, connections and rate limits.
type Reader struct {
	opts                    Options
	inFlight, largeInFlight chan struct{}
	// refused is set when credentials fail, so that the next session looks for new ones.
	refused atomic.Bool
	shards  int

	mu       sync.Mutex
	configs  map[Access]aws.Config
	roles    map[Access]*role
	limiters map[limiterKey]*limiter
	// regions holds the regions that S3 has named for buckets.
	regions map[string]string
}

// New returns a Reader. It makes no call and reads no file.
func New(opts Options) *Reader {
	opts.Budget = cmp.Or(opts.Budget, 0.5)
	opts.CallTimeout = cmp.Or(opts.CallTimeout, 15*time.Second)
	return &Reader{opts: opts, inFlight: make(chan struct{}, maxInFlight), largeInFlight: make(chan struct{}, maxLargeInFlight),
		configs: map[Access]aws.Config{}, roles: map[Access]*role{}, limiters: map[limiterKey]*limiter{}, regions: map[string]string{}}
}

// Loopback returns a configuration that sends every call to url with dummy
// keys, whatever the environment says.
func Loopback(url string) *aws.Config {
	return &aws.Config{Region: defaultRegions["aws"], BaseEndpoint: &url, HTTPClient: httpClient().Freeze(),
		Credentials: credentials.NewStaticCredentialsProvider("dummy", "dummy", "")}
}

// defaultRegions holds, by partition, a region that cannot be disabled. It serves
// STS and the first call to a bucket when no region is set, and never places a resource.
var defaultRegions = map[string]string{"aws": "us-east-1", "aws-us-gov": "us-gov-west-1", "aws-cn": "cn-north-1", "aws-eusc": "eusc-de-east-1"}

func httpClient() *awshttp.BuildableClient {
	return awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) {
		t.MaxIdleConns, t.MaxIdleConnsPerHost = 2*maxInFlight, maxInFlight
	})
}

// config returns the SDK configuration for an identity. Its region is one in
// which that identity's STS can be reached, given that it will be used in region.
func (r *Reader) config(ctx context.Context, access Access, region string) (aws.Config, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	profile := Access{Profile: access.Profile}
	if _, ok := r.configs[profile]; !ok {
		loaded, err := r.load(ctx, access.Profile, defaultRegions[inventory.Partition(region)])
		if err != nil {
			return aws.Config{}, err
		}
		r.configs[profile] = loaded
	}

	cfg := r.configs[profile]
	if cfg.Region == "" || region != "" && access != (Access{}) && inventory.Partition(region) != inventory.Partition(cfg.Region) {
		cfg.Region = defaultRegions[inventory.Partition(region)]
	}
	if access.RoleARN == "" {
		return cfg, nil
	}
	if _, ok := r.configs[access]; !ok {
		r.roles[access] = &role{access: access, from: cfg, timeout: r.opts.CallTimeout}
		cfg.Credentials = aws.NewCredentialsCache(r.roles[access], renewEarly)
		r.configs[access] = cfg
	}
	return r.configs[access], nil
}

func renewEarly(o *aws.CredentialsCacheOptions) { o.ExpiryWindow = 2 * time.Minute }

// load reads a profile. Its own calls for credentials need some region, even if the user set none.
func (r *Reader) load(ctx context.Context, profile, fallbackRegion string) (aws.Config, error) {
	var cfg aws.Config
	if r.opts.Config != nil && profile == "" {
		cfg = r.opts.Config.Copy()
		cfg.APIOptions = append(slices.Clip(cfg.APIOptions), recogniseReplies)
	} else {
		// The read timeout bounds the SDK's own calls for credentials, such as a web identity's.
		client := httpClient().WithReadTimeout(4 * r.opts.CallTimeout)
		options := []func(*config.LoadOptions) error{config.WithSharedConfigProfile(profile), config.WithHTTPClient(client),
			config.WithDefaultRegion(fallbackRegion), config.WithCredentialsCacheOptions(renewEarly), config.WithLogger(logging.Nop{}),
			config.WithAPIOptions([]func(*middleware.Stack) error{recogniseReplies})}
		var err error
		if cfg, err = config.LoadDefaultConfig(ctx, options...); err == nil && cfg.BaseEndpoint != nil {
			cfg, err = config.LoadDefaultConfig(ctx, append(options, rolesAt(cfg.BaseEndpoint)...)...)
		}
		if errors.As(err, new(config.AssumeRoleTokenProviderNotSetError)) {
			return cfg, &Failure{Reason: ReasonCredentials, Message: "The AWS profile needs an MFA code, which enidrift does not ask for. " +
				"Run `eval \"$(aws configure export-credentials --format env)\"` and unset AWS_PROFILE first."}
		}
		if err != nil {
			return cfg, &Failure{Reason: ReasonCredentials,
				Message: fmt.Sprintf("The AWS configuration could not be loaded: %v. Check AWS_PROFILE and the AWS config file.", err)}
		}
	}
	// Each client would otherwise clone the transport, and open connections of its own.
	if buildable, ok := cfg.HTTPClient.(*awshttp.BuildableClient); ok {
		cfg.HTTPClient = buildable.Freeze()
	}
	// Session.call retries, so that every attempt is paced and counted.
	cfg.Retryer, cfg.RetryMaxAttempts = func() aws.Retryer { return aws.NopRetryer{} }, 0
	return cfg, nil
}

// rolesAt sends the STS calls of a profile's role or a web identity to the
// configured endpoint. The SDK builds their client before it has read that setting.
func rolesAt(endpoint *string) []func(*config.LoadOptions) error {
	redirect := func(client *sts.Client) *sts.Client {
		return sts.New(client.Options(), func(o *sts.Options) { o.BaseEndpoint = cmp.Or(o.BaseEndpoint, endpoint) })
	}
	return []func(*config.LoadOptions) error{
		config.WithAssumeRoleCredentialOptions(func(o *stscreds.AssumeRoleOptions) {
			if client, ok := o.Client.(*sts.Client); ok {
				o.Client = redirect(client)
			}
		}),
		config.WithWebIdentityRoleCredentialOptions(func(o *stscreds.WebIdentityRoleOptions) {
			if client, ok := o.Client.(*sts.Client); ok {
				o.Client = redirect(client)
			}
		}),
	}
}
