package fakeaws

import (
	"fmt"
	"net/http"
	"slices"
	"time"
)

// FaultKind is a way for a call to fail.
type FaultKind int

// The errors carry each service's own code and status.
const (
	Denied         FaultKind = iota + 1 // the caller lacks the permission
	Throttled                           // for Slack, 429 with Retry-After
	ServerError                         // HTTP 500
	Cut                                 // the connection closes before the call has any effect
	CutMidBody                          // the call takes effect, and half of the answer arrives
	Hang                                // no answer until the client leaves or the cloud closes
	LaterPagesLost                      // HTTP 500 for requests that carry a paging token
	Expired                             // the credentials have expired
	EmptyBody                           // HTTP 200 with no body and none of the service's headers; the call has no effect
	ForeignBody                         // HTTP 200 with a proxy's HTML page; the call has no effect
	Drip                                // the call takes effect, half of the answer arrives, and then white space without end
)

// FaultKinds lists every kind, for fault matrices.
func FaultKinds() []FaultKind {
	return []FaultKind{Denied, Throttled, ServerError, Cut, CutMidBody, Hang, LaterPagesLost, Expired, EmptyBody, ForeignBody, Drip}
}

func (k FaultKind) String() string {
	return [...]string{"none", "denied", "throttled", "server-error", "cut", "cut-mid-body", "hang", "later-pages-lost", "expired",
		"empty-body", "foreign-body", "drip"}[k]
}

// Fault fails the requests that match all of its non-empty selectors.
type Fault struct {
	Kind FaultKind

	Action  string // as in Request
	Account string // the caller's, which for AssumeRole is not the role's
	Region  string
	Key     string // an S3 object key

	After      int           // matching requests to let through first
	Times      int           // requests to fail; zero means all. An SDK's retries each count.
	Code       string        // for an AWS call, replaces the error with an HTTP 400 of this code
	RetryAfter time.Duration // for a throttled Slack call, in whole seconds; at least one
}

// Inject adds a fault and returns the function that removes it. Of several
// faults that match a request, the first injected applies.
func (c *Cloud) Inject(f Fault) (remove func()) {
	if !slices.Contains(FaultKinds(), f.Kind) {
		misuse("a fault needs a Kind")
	}
	t := &c.traffic
	t.mu.Lock()
	defer t.mu.Unlock()
	added := &activeFault{Fault: f}
	t.faults = append(t.faults, added)
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.faults = slices.DeleteFunc(t.faults, func(f *activeFault) bool { return f == added })
	}
}

// ClearFaults removes every fault.
func (c *Cloud) ClearFaults() {
	c.traffic.mu.Lock()
	defer c.traffic.mu.Unlock()
	c.traffic.faults = nil
}

type activeFault struct {
	Fault
	seen int
}

// strikes counts r against the fault and reports whether r fails.
func (f *activeFault) strikes(r *request) bool {
	if !selects(f.Action, r.Action) || !selects(f.Account, r.Account) || !selects(f.Region, r.Region) || !selects(f.Key, r.Key) {
		return false
	}
	if f.Kind == LaterPagesLost && r.token() == "" {
		return false
	}
	f.seen++
	return f.seen > f.After && (f.Times == 0 || f.seen <= f.After+f.Times)
}

func selects(selector, value string) bool { return selector == "" || selector == value }

type refusals struct{ denied, throttled, expired, internal apiError }

const expiredMessage = "The security token included in the request is expired"

var refusalsOf = map[string]refusals{
	serviceEC2: {
		denied:    apiError{http.StatusForbidden, "UnauthorizedOperation", ""},
		throttled: apiError{http.StatusServiceUnavailable, "RequestLimitExceeded", "Request limit exceeded."},
		expired:   apiError{http.StatusBadRequest, "RequestExpired", "Request has expired."},
		internal:  apiError{http.StatusInternalServerError, "InternalError", "An internal error has occurred"},
	},
	serviceELB: {
		denied:    apiError{http.StatusForbidden, "AccessDenied", ""},
		throttled: apiError{http.StatusBadRequest, "ThrottlingException", "Rate exceeded"},
		expired:   apiError{http.StatusForbidden, "ExpiredToken", expiredMessage},
		internal:  apiError{http.StatusInternalServerError, "InternalFailure", "An internal error has occurred"},
	},
	serviceRoute53: {
		denied:    apiError{http.StatusForbidden, "AccessDenied", ""},
		throttled: apiError{http.StatusBadRequest, "Throttling", "Rate exceeded"},
		expired:   apiError{http.StatusForbidden, "ExpiredToken", expiredMessage},
		internal:  apiError{http.StatusInternalServerError, "InternalFailure", "An internal error has occurred"},
	},
	serviceCloudTrail: {
		denied:    apiError{http.StatusBadRequest, "AccessDeniedException", ""},
		throttled: apiError{http.StatusBadRequest, "ThrottlingException", "Rate exceeded"},
		expired:   apiError{http.StatusBadRequest, "ExpiredTokenException", expiredMessage},
		internal:  apiError{http.StatusInternalServerError, "InternalFailure", "An internal error has occurred"},
	},
	serviceResolver: {
		denied:    apiError{http.StatusBadRequest, "AccessDeniedException", ""},
		throttled: apiError{http.StatusBadRequest, "ThrottlingException", "Rate exceeded"},
		expired:   apiError{http.StatusBadRequest, "ExpiredTokenException", expiredMessage},
		internal:  apiError{http.StatusInternalServerError, "InternalServiceErrorException", "An internal error has occurred"},
	},
	serviceScaling: {
		denied:    apiError{http.StatusForbidden, "AccessDenied", ""},
		throttled: apiError{http.StatusBadRequest, "Throttling", "Rate exceeded"},
		expired:   apiError{http.StatusForbidden, "ExpiredToken", expiredMessage},
		internal:  apiError{http.StatusInternalServerError, "InternalFailure", "An internal error has occurred"},
	},
	serviceSTS: {
		denied:    apiError{http.StatusForbidden, "AccessDenied", ""},
		throttled: apiError{http.StatusBadRequest, "Throttling", "Rate exceeded"},
		expired:   apiError{http.StatusForbidden, "ExpiredToken", expiredMessage},
		internal:  apiError{http.StatusInternalServerError, "InternalFailure", "An internal error has occurred"},
	},
	serviceS3: {
		denied:    apiError{http.StatusForbidden, "AccessDenied", ""},
		throttled: apiError{http.StatusServiceUnavailable, "SlowDown", "Please reduce your request rate."},
		expired:   apiError{http.StatusBadRequest, "ExpiredToken", "The provided token has expired."},
		internal:  apiError{http.StatusInternalServerError, "InternalError", "We encountered an internal error. Please try again."},
	},
	serviceKMS: {
		denied:    apiError{http.StatusBadRequest, "AccessDeniedException", ""},
		throttled: apiError{http.StatusBadRequest, "ThrottlingException", "Rate exceeded"},
		expired:   apiError{http.StatusBadRequest, "ExpiredTokenException", expiredMessage},
		internal:  apiError{http.StatusInternalServerError, "KMSInternalException", "Internal server error"},
	},
	serviceDynamoDB: {
		denied:    apiError{http.StatusBadRequest, "AccessDeniedException", ""},
		throttled: apiError{http.StatusBadRequest, "ThrottlingException", "Rate of requests exceeds the allowed throughput."},
		expired:   apiError{http.StatusBadRequest, "ExpiredTokenException", expiredMessage},
		internal:  apiError{http.StatusInternalServerError, "InternalServerError", "Internal server error"},
	},
}

// proxyPage is well-formed XML too, so an SDK decodes it as a result that lists nothing.
const proxyPage = "<html><head><title>Sign in</title></head><body><p>Sign in to use this network.</p></body></html>\n"

// refuse answers with the error that r's service gives for the fault.
func (r *request) refuse(f Fault) reply {
	if r.Service == serviceSlack {
		return refuseSlack(r, f)
	}
	if r.webService() != nil {
		return refuseWeb(f)
	}
	errs, ok := refusalsOf[r.Service]
	if !ok {
		return r.unknownAction()
	}
	if f.Code != "" {
		return r.fail(badRequest(f.Code, "The request was refused"))
	}
	switch f.Kind {
	case Denied:
		errs.denied.message = fmt.Sprintf("User: %s is not authorized to perform: %s", r.caller.arn(r.Region), r.permission())
		return r.fail(&errs.denied)
	case Throttled:
		return r.fail(&errs.throttled)
	case Expired:
		return r.fail(&errs.expired)
	default:
		return r.fail(&errs.internal)
	}
}

func (r *request) deny() reply { return r.refuse(Fault{Kind: Denied}) }

// permission is the IAM action that r needs.
func (r *request) permission() string {
	switch r.Action {
	case "ListObjectsV2", "HeadBucket":
		return "s3:ListBucket"
	case "HeadObject":
		return "s3:GetObject"
	}
	return r.Service + ":" + r.Action
}
