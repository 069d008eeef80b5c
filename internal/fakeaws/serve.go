package fakeaws

import (
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// Services, named as in a SigV4 credential scope.
const (
	serviceEC2        = "ec2"
	serviceELB        = "elasticloadbalancing"
	serviceRoute53    = "route53"
	serviceCloudTrail = "cloudtrail"
	serviceResolver   = "route53resolver"
	serviceScaling    = "autoscaling"
	serviceSTS        = "sts"
	serviceS3         = "s3"
	serviceDynamoDB   = "dynamodb"
	serviceSlack      = "slack"
)

// Request describes a call to the hook set by OnRequest.
type Request struct {
	Service string // as in a credential scope, such as "ec2" or "route53resolver"; or "slack"
	Action  string // such as "DescribeSubnets", "GetObject", "chat.postMessage" or "webhook"
	Account string // the caller's; empty for Slack
	Region  string
	Bucket  string     // S3 only
	Key     string     // S3 only
	Params  url.Values // query or form parameters; do not modify
}

type request struct {
	Request
	http     *http.Request
	body     []byte
	caller   caller
	settings Settings
}

// reply is built under the lock and written outside it, so that a slow client
// never holds up the estate.
type reply struct {
	status int
	header http.Header
	body   []byte
}

func newReply(status int, contentType string, body []byte) reply {
	return reply{status, http.Header{"Content-Type": {contentType}}, body}
}

func (r reply) with(header, value string) reply {
	r.header.Set(header, value)
	return r
}

// ServeHTTP answers one AWS or Slack request. The order is: count, hook, rate
// limit, latency, injected fault, and then the service itself.
func (c *Cloud) ServeHTTP(w http.ResponseWriter, hr *http.Request) {
	body, err := io.ReadAll(hr.Body)
	if err != nil {
		http.Error(w, "unreadable request body", http.StatusBadRequest)
		return
	}
	r := &request{http: hr, body: body, settings: c.currentSettings()}
	if !c.identify(r) {
		http.Error(w, "MissingAuthenticationToken", http.StatusForbidden)
		return
	}
	if hook := c.traffic.arrive(r); hook != nil {
		hook(r.Request)
		r.settings = c.currentSettings()
	}
	fault := c.traffic.admit(r)
	if r.settings.Latency > 0 {
		c.wait(hr, time.After(r.settings.Latency))
	}

	var answer reply
	switch fault.Kind {
	case Hang:
		c.wait(hr, nil)
	case Cut:
		panic(http.ErrAbortHandler)
	case EmptyBody:
		answer = reply{status: http.StatusOK}
	case ForeignBody:
		answer = newReply(http.StatusOK, "text/html", []byte(proxyPage))
	case 0, CutMidBody, Drip:
		answer = c.dispatch(r)
	default:
		answer = r.refuse(fault)
	}

	maps.Copy(w.Header(), answer.header)
	if fault.Kind == Drip {
		c.drip(w, hr, answer)
	}
	w.Header().Set("Content-Length", strconv.Itoa(len(answer.body)))
	if fault.Kind == CutMidBody {
		if len(answer.body) > 0 && hr.Method != http.MethodHead {
			w.WriteHeader(answer.status)
			_, _ = w.Write(answer.body[:len(answer.body)/2])
			_ = http.NewResponseController(w).Flush()
		}
		panic(http.ErrAbortHandler)
	}
	w.WriteHeader(answer.status)
	_, _ = w.Write(answer.body) // A client that left is its own concern.
}

// dripInterval is shorter than any sensible limit on silence.
const dripInterval = 50 * time.Millisecond

// drip writes half of the answer, and then one space at a time. It never
// returns: the request is aborted when the client leaves or the cloud closes.
func (c *Cloud) drip(w http.ResponseWriter, hr *http.Request, answer reply) {
	w.WriteHeader(answer.status)
	for piece := answer.body[:len(answer.body)/2]; ; piece = []byte(" ") {
		_, _ = w.Write(piece)
		_ = http.NewResponseController(w).Flush()
		c.wait(hr, time.After(dripInterval))
	}
}

func (c *Cloud) currentSettings() Settings {
	defer c.rlock()()
	return c.settings
}

// wait returns when until fires, and aborts the request if the client leaves
// or the cloud closes first.
func (c *Cloud) wait(hr *http.Request, until <-chan time.Time) {
	select {
	case <-until:
		return
	case <-hr.Context().Done():
	case <-c.closed:
	}
	panic(http.ErrAbortHandler)
}

// identify fills in r.Request, and reports whether r is for any service at all.
func (c *Cloud) identify(r *request) bool {
	if service := r.webService(); service != nil {
		service.identify(r)
		return true
	}
	_, credential, _ := strings.Cut(r.http.Header.Get("Authorization"), "Credential=")
	parts := strings.SplitN(credential, "/", 5) // key/date/region/service/aws4_request
	if len(parts) < 5 {
		return identifySlack(r)
	}
	r.caller = c.identity.resolve(parts[0], r.settings.DefaultAccount)
	r.Account, r.Region, r.Service = r.caller.account, parts[2], parts[3]
	switch r.Service {
	case serviceS3:
		identifyS3(r)
	case serviceRoute53:
		identifyRoute53(r)
	case serviceCloudTrail:
		identifyCloudTrail(r)
	case serviceResolver:
		identifyResolver(r)
	case serviceDynamoDB, serviceKMS:
		_, r.Action, _ = strings.Cut(r.http.Header.Get("X-Amz-Target"), ".")
	default:
		r.Params, _ = url.ParseQuery(string(r.body)) // What is malformed counts as absent.
		r.Action = r.Params.Get("Action")
	}
	return true
}

func (c *Cloud) dispatch(r *request) reply {
	if service := r.webService(); service != nil {
		return service.serve(r)
	}
	if c.identity.lacksRegion(r.Account, r.Region) {
		return r.fail(&apiError{http.StatusForbidden, "InvalidClientTokenId", "The security token included in the request is invalid"})
	}
	switch r.Service {
	case serviceSlack:
		return c.slack.serve(r)
	case serviceSTS:
		return c.identity.serve(r)
	case serviceS3:
		return c.serveS3(r)
	}
	defer c.rlock()()
	region := c.regions[scope{r.Account, r.Region}]
	if region == nil {
		region = &Region{Account: r.Account, Name: r.Region, cloud: c}
	}
	switch r.Service {
	case serviceRoute53:
		return c.serveRoute53(r)
	case serviceEC2:
		return region.serveEC2(r)
	case serviceELB:
		return region.serveELB(r)
	case serviceResolver:
		return region.serveResolver(r)
	case serviceScaling:
		return region.serveScaling(r)
	case serviceDynamoDB:
		return region.serveDynamoDB(r)
	case serviceCloudTrail:
		return region.serveCloudTrail(r)
	case serviceKMS:
		return region.serveKMS(r)
	}
	return r.unknownAction()
}

// token returns the paging token of the request, whatever its service calls it.
// A listing of record sets that names a type continues an earlier one.
func (r *request) token() string {
	if page := r.Params.Get("page[number]"); page != "" && page != "1" {
		return page
	}
	return r.Params.Get("NextToken") + r.Params.Get("Marker") + r.Params.Get("marker") + r.Params.Get("type") + r.Params.Get("continuation-token")
}

// list returns the parameters prefix.1, prefix.2 and so on.
func (r *request) list(prefix string) []string {
	var values []string
	for i := 1; ; i++ {
		v, ok := r.Params[prefix+"."+strconv.Itoa(i)]
		if !ok {
			return values
		}
		values = append(values, v[0])
	}
}
