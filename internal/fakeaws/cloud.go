// Package fakeaws is a stateful HTTP fake of the parts of AWS and Slack that
// enidrift talks to, and a writer of Terraform states that describe it.
//
// One loopback server answers for every service. The account, region and
// service of a request come from its SigV4 credential scope; signatures are not
// checked, and S3 is path style.
//
// Every method is safe to call while the server runs, and exported fields do
// not change once set, except by Listener.SetPort and ListenerRule.SetPriority.
// Builders panic when asked for what AWS would refuse, such as two interfaces
// at one address, because that is a bug in the caller.
// The same builder calls in the same order give the same IDs.
package fakeaws

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"sync"
	"time"
)

// DefaultAccount is the account of any access key that the fake does not know,
// until Settings.DefaultAccount says otherwise.
const DefaultAccount = "111111111111"

// Settings select among behaviours that AWS shows only some of the time.
type Settings struct {
	// DefaultAccount is the account of an unknown access key.
	DefaultAccount string
	// CredentialLifetime, if not zero, overrides the duration that AssumeRole is asked for.
	CredentialLifetime time.Duration
	// Latency delays every answer.
	Latency time.Duration
	// RateLimits enforces AWS's published token buckets for EC2, ELBv2, Route 53 and CloudTrail,
	// and assumed ones for Route 53 Resolver and Auto Scaling.
	RateLimits bool
	// PageSize, if not zero, caps every page of every service. Requests
	// that name their resources by ID or ARN are never paged.
	PageSize int
	// EmptyPages puts an empty page that carries a token before every real one.
	EmptyPages bool
	// FilterMissesGateways makes the vpc-endpoint-id filter overlook Gateway
	// endpoints, which an ID list still finds.
	FilterMissesGateways bool
	// UnpagedRouteSearch makes SearchTransitGatewayRoutes report a cut-off
	// result by AdditionalRoutesAvailable alone, with no token.
	UnpagedRouteSearch bool
	// PrivateDNSNameFirst puts an endpoint's private DNS name before its other names.
	PrivateDNSNameFirst bool
	// BatchGetLimit, if not zero, is how many keys one BatchGetItem serves. The
	// rest come back as UnprocessedKeys.
	BatchGetLimit int
}

// Cloud is the fake: every account and region of AWS, and one Slack workspace.
type Cloud struct {
	// URL is the value for AWS_ENDPOINT_URL. Start sets it.
	URL string

	server    *http.Server
	closed    chan struct{}
	closeOnce sync.Once
	traffic   traffic
	identity  identities
	slack     *Slack
	// dataKeys holds a dataKey for each ciphertext blob that KMS knows.
	dataKeys sync.Map

	// mu guards the fields below and every resource reachable from them.
	mu        sync.RWMutex
	settings  Settings
	seq       int
	parts     int
	implied   int
	zones     table[*HostedZone]
	regions   map[scope]*Region
	buckets   map[string]*Bucket
	addresses map[string]int // how many interfaces, in any VPC, hold each address
}

type scope struct{ account, region string }

// New returns an empty cloud that is not yet listening.
func New() *Cloud {
	c := &Cloud{
		closed:    make(chan struct{}),
		settings:  Settings{DefaultAccount: DefaultAccount},
		regions:   map[scope]*Region{},
		buckets:   map[string]*Bucket{},
		addresses: map[string]int{},
	}
	c.traffic.calls = map[call]int{}
	c.traffic.limiters = map[limiterKey]*limiter{}
	c.identity.roles = map[role]string{}
	c.identity.sessions = map[string]caller{}
	c.slack = newSlack(c)
	return c
}

// Start serves the cloud on a free loopback port and sets URL.
func (c *Cloud) Start() error {
	var config net.ListenConfig
	listener, err := config.Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return fmt.Errorf("starting the fake AWS: %w", err)
	}
	c.URL = "http://" + listener.Addr().String()
	c.server = &http.Server{Handler: c, ReadHeaderTimeout: time.Minute}
	go func() { _ = c.server.Serve(listener) }() // Serve returns only on Close.
	return nil
}

// Close stops the server and cuts every open request. It may be called twice.
func (c *Cloud) Close() {
	c.closeOnce.Do(func() {
		close(c.closed)
		if c.server != nil {
			_ = c.server.Close()
		}
	})
}

// Set changes the settings. change must not call the cloud.
func (c *Cloud) Set(change func(*Settings)) {
	defer c.lock()()
	change(&c.settings)
}

// Env returns the environment that points an AWS SDK at the fake, as the
// default account in us-east-1, and away from the user's own profile and keys.
// An empty value is as good as an unset variable.
func (c *Cloud) Env() map[string]string {
	return map[string]string{
		"AWS_ENDPOINT_URL":            c.URL,
		"AWS_ACCESS_KEY_ID":           "fake",
		"AWS_SECRET_ACCESS_KEY":       "fake",
		"AWS_SESSION_TOKEN":           "",
		"AWS_PROFILE":                 "",
		"AWS_REGION":                  "us-east-1",
		"AWS_CONFIG_FILE":             os.DevNull,
		"AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
		"AWS_EC2_METADATA_DISABLED":   "true",
	}
}

// lock takes the write lock and returns its release: defer c.lock()().
func (c *Cloud) lock() func() {
	c.mu.Lock()
	return c.mu.Unlock
}

func (c *Cloud) rlock() func() {
	c.mu.RLock()
	return c.mu.RUnlock
}

// newID returns prefix and 17 hex digits.
func (c *Cloud) newID(prefix string) string {
	c.seq++
	return fmt.Sprintf("%s-0%016x", prefix, scramble(c.seq))
}

// nextPart numbers listeners, route tables, security groups, zones and the like.
// They have a range of their own, so that adding one to an estate changes no
// subnet's, interface's or target group's ID, and so no fingerprint.
func (c *Cloud) nextPart() int {
	c.parts++
	return 1<<30 + c.parts
}

// nextImplied numbers what AWS makes unasked, such as a default network ACL or
// a load balancer's interface. It has a third range, so that these change no other ID.
func (c *Cloud) nextImplied() int {
	c.implied++
	return 3<<29 + c.implied
}

// scramble is a bijection, so IDs never repeat, yet their sorted order says
// nothing of creation order: code that pairs lists by position fails as on AWS.
func scramble(n int) uint64 {
	x := uint64(n) * 0x9e3779b97f4a7c15 //nolint:gosec // n is a positive counter.
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

func misuse(format string, args ...any) {
	panic("fakeaws: " + fmt.Sprintf(format, args...))
}
