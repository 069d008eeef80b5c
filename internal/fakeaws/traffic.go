package fakeaws

import (
	"slices"
	"strings"
	"sync"
	"time"
)

// traffic is what every request writes to. Its own lock lets requests share
// the estate's.
type traffic struct {
	mu        sync.Mutex
	hook      func(Request)
	faults    []*activeFault
	calls     map[call]int
	throttled int
	limiters  map[limiterKey]*limiter
}

type call struct{ service, account, action string }

// OnRequest sets the function called before each request is served; nil
// removes it. The hook may change the cloud, and runs concurrently with itself.
func (c *Cloud) OnRequest(hook func(Request)) {
	c.traffic.mu.Lock()
	defer c.traffic.mu.Unlock()
	c.traffic.hook = hook
}

// Calls counts the requests for an action, failed ones included. An empty
// action counts every AWS request, and none to Slack.
func (c *Cloud) Calls(action string) int { return c.CallsBy("", action) }

// CallsBy is Calls for one calling account.
func (c *Cloud) CallsBy(account, action string) int {
	c.traffic.mu.Lock()
	defer c.traffic.mu.Unlock()
	total := 0
	for k, n := range c.traffic.calls {
		if selects(account, k.account) && (k.action == action || action == "" && k.service != serviceSlack) {
			total += n
		}
	}
	return total
}

// CallCounts returns the number of requests for every action seen, Slack's too.
func (c *Cloud) CallCounts() map[string]int {
	c.traffic.mu.Lock()
	defer c.traffic.mu.Unlock()
	counts := map[string]int{}
	for k, n := range c.traffic.calls {
		counts[k.action] += n
	}
	return counts
}

// ThrottledCalls counts the requests refused by a rate limit or a Throttled fault.
func (c *Cloud) ThrottledCalls() int {
	c.traffic.mu.Lock()
	defer c.traffic.mu.Unlock()
	return c.traffic.throttled
}

// ResetCalls zeroes all counts.
func (c *Cloud) ResetCalls() {
	c.traffic.mu.Lock()
	defer c.traffic.mu.Unlock()
	clear(c.traffic.calls)
	c.traffic.throttled = 0
}

// TakeTokens spends up to n tokens from the bucket of an EC2 or ELBv2 action,
// as another user of the account would, and returns how many it got.
func (g *Region) TakeTokens(action string, n int) int {
	service := serviceEC2
	if _, ok := elbActions[action]; ok {
		service = serviceELB
	}
	t := &g.cloud.traffic
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.limiter(scope{g.Account, g.Name}, service, action, false).take(n, time.Now())
}

// arrive counts the request and returns the hook.
func (t *traffic) arrive(r *request) func(Request) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.calls[call{r.Service, r.Account, r.Action}]++
	return t.hook
}

// admit returns the fault that r meets, or the zero Fault.
func (t *traffic) admit(r *request) Fault {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := time.Now()
	if !r.caller.expires.IsZero() && now.After(r.caller.expires) {
		return Fault{Kind: Expired}
	}
	if r.settings.RateLimits && slices.Contains([]string{serviceEC2, serviceELB, serviceRoute53, serviceCloudTrail, serviceResolver, serviceScaling}, r.Service) &&
		t.limiter(scope{r.Account, r.Region}, r.Service, r.Action, r.unbounded()).take(1, now) == 0 {
		t.throttled++
		return Fault{Kind: Throttled}
	}
	for _, f := range t.faults {
		if f.strikes(r) {
			if f.Kind == Throttled {
				t.throttled++
			}
			return f.Fault
		}
	}
	return Fault{}
}

// unbounded reports whether r lists interfaces or instances with no filter, ID
// or paging, for which EC2 keeps a smaller bucket.
func (r *request) unbounded() bool {
	kind := strings.TrimSuffix(strings.TrimPrefix(r.Action, "Describe"), "s")
	return (kind == "NetworkInterface" || kind == "Instance") &&
		!r.Params.Has(kind+"Id.1") && !r.Params.Has("Filter.1.Name") && !r.Params.Has("MaxResults")
}

type limiterKey struct {
	scope
	action    string // empty for the one bucket that all of ELBv2 shares
	unbounded bool
}

func (t *traffic) limiter(s scope, service, action string, unbounded bool) *limiter {
	key, burst, rate := limiterKey{s, action, unbounded}, 100.0, 20.0
	switch {
	case service == serviceELB:
		key.action, burst, rate = "", 40, 10
	case service == serviceRoute53:
		key.region, key.action, burst, rate = "", service, 50, 10
	case service == serviceCloudTrail:
		burst, rate = 2, 2
	case service == serviceResolver:
		key.action, burst, rate = service, 5, 5
	case service == serviceScaling:
		key.action, burst, rate = service, 40, 10
	case unbounded:
		burst, rate = 50, 10
	}
	if t.limiters[key] == nil {
		t.limiters[key] = &limiter{burst: burst, rate: rate}
	}
	return t.limiters[key]
}

// limiter is a token bucket. Its zero time makes it start full.
type limiter struct {
	burst, rate, tokens float64
	at                  time.Time
}

func (l *limiter) take(n int, now time.Time) int {
	l.tokens = min(l.burst, l.tokens+now.Sub(l.at).Seconds()*l.rate)
	l.at = now
	n = min(n, int(l.tokens))
	l.tokens -= float64(n)
	return n
}
