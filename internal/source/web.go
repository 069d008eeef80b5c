package source

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/enidrift/enidrift/internal/awsread"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/retry"
)

const (
	maxAttempts          = 3
	maxThrottledAttempts = 8
	maxRedirects         = 5
	// failuresToGiveUp is how many calls in a row may fail before a host counts as down for this audit.
	failuresToGiveUp = 5
)

var (
	errStalled        = errors.New("no answer in time")
	errForeignReply   = errors.New("the reply is not that call's")
	errUnsafeAddress  = errors.New("the address is not https")
	errEndlessForward = errors.New("too many redirects")
)

// webClient makes the GETs of HCP Terraform and the http backend.
type webClient struct {
	client  *http.Client
	timeout time.Duration
}

func newWebClient(given *http.Client, timeout time.Duration) *webClient {
	var client http.Client
	if given != nil {
		client = *given
	}
	// send follows redirects itself: net/http passes credentials on to subdomains and other ports.
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &webClient{client: &client, timeout: timeout}
}

// webRequest is one GET.
type webRequest struct {
	// call names it in messages, which never show a URL.
	call string
	url  *url.URL
	// home is the scheme, host and port that authorization is for. No other is sent it.
	home          *url.URL
	authorization string
	// pace, if not nil, limits the requests to home.
	pace *rate.Limiter
	etag string
	// refusals says, by status, what a refusal means.
	refusals map[int]string
}

// webFailure is a GET that did not succeed. Its message holds nothing that a
// server sent, and no URL, since a download's URL is a secret.
type webFailure struct {
	reason        results.GapReason
	call, message string
	status        int
	retryable     bool
	// wait is how long the server asked to be left alone.
	wait time.Duration
}

func (f *webFailure) Error() string { return f.message }

func hasStatus(err error, status int) bool {
	f, ok := errors.AsType[*webFailure](err)
	return ok && f.status == status
}

// statusError is a reply whose status is not 200.
type statusError struct {
	status int
	header http.Header
	// abroad is set if a host other than the request's home gave it.
	abroad bool
}

func (e *statusError) Error() string { return "HTTP " + strconv.Itoa(e.status) }

// get passes a reply of 200 to read, again if it has to retry. Its error is a *webFailure or ErrNotModified.
func (w *webClient) get(ctx context.Context, s *Session, req webRequest, read func(*http.Response, io.Reader) error) error {
	held, _ := s.outages.LoadOrStore(req.call+" "+req.home.Host, &outage{})
	down := held.(*outage)
	var err error
	finished := retry.Do(ctx, retry.Pauses{First: w.timeout / 60, Longest: w.timeout / 4}, func(attempt int) retry.Verdict {
		if failure := down.lasting(); failure != nil {
			err = failure
			return retry.Verdict{}
		}
		if err = w.attempt(ctx, req, read); err == nil || errors.Is(err, ErrNotModified) {
			down.note(nil)
			return retry.Verdict{}
		}
		failure, limit := req.classify(ctx, err), maxAttempts
		if failure.reason == results.GapThrottled {
			limit = maxThrottledAttempts
		}
		err = failure
		if !failure.retryable || attempt >= limit {
			down.note(failure)
			return retry.Verdict{}
		}
		return retry.Verdict{Again: true, NotBefore: min(failure.wait, w.timeout)}
	})
	if !finished {
		return req.classify(ctx, ctx.Err())
	}
	return err
}

// attempt sends a request and follows its redirects.
func (w *webClient) attempt(ctx context.Context, req webRequest, read func(*http.Response, io.Reader) error) error {
	target := req.url
	for range maxRedirects + 1 {
		next, err := w.send(ctx, req, target, read)
		if next == nil {
			return err
		}
		target = next
	}
	return errEndlessForward
}

// send asks target once, and returns where it redirects to, if anywhere.
func (w *webClient) send(ctx context.Context, req webRequest, target *url.URL, read func(*http.Response, io.Reader) error) (next *url.URL, err error) {
	if target.Scheme != "https" && (target.Scheme != "http" || !isLoopback(target) || !isLoopback(req.home)) {
		return nil, errUnsafeAddress
	}
	atHome := origin(target) == origin(req.home)
	if atHome && req.pace != nil {
		if err := req.pace.Wait(ctx); err != nil {
			// Wait gives up early when the turn would come after the deadline.
			<-ctx.Done()
			return nil, err
		}
	}

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timer := time.AfterFunc(w.timeout, func() { cancel(errStalled) })
	defer timer.Stop()
	defer func() {
		if err != nil && errors.Is(context.Cause(ctx), errStalled) {
			err = errStalled
		}
	}()

	request := (&http.Request{Method: http.MethodGet, URL: target, Header: http.Header{"User-Agent": {"enidrift"}}}).WithContext(ctx)
	if atHome && req.authorization != "" {
		request.Header.Set("Authorization", req.authorization)
	}
	if req.etag != "" {
		request.Header.Set("If-None-Match", req.etag)
	}
	reply, err := w.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = reply.Body.Close() }()

	switch location, noLocation := reply.Location(); {
	case reply.StatusCode == http.StatusOK:
		body := awsread.NewDownload(reply.Body, func() { timer.Reset(w.timeout) })
		err = read(reply, body)
		return nil, cmp.Or(body.Err(), err)
	case reply.StatusCode == http.StatusNotModified && req.etag != "":
		return nil, ErrNotModified
	case reply.StatusCode/100 == 3 && noLocation == nil:
		return location, nil
	}
	return nil, &statusError{reply.StatusCode, reply.Header, !atHome}
}

// origin returns a URL's scheme, host and port.
func origin(u *url.URL) string {
	port := cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
	return u.Scheme + "://" + net.JoinHostPort(strings.ToLower(u.Hostname()), port)
}

// classify explains an attempt's error. ctx is the caller's, not the attempt's.
func (req webRequest) classify(ctx context.Context, err error) *webFailure {
	f := &webFailure{call: req.call}
	set := func(reason results.GapReason, retryable bool, format string, args ...any) {
		f.reason, f.retryable, f.message = reason, retryable, req.call+" at "+req.home.Host+" "+fmt.Sprintf(format, args...)
	}
	refused, _ := errors.AsType[*statusError](err)
	if refused != nil {
		f.status = refused.status
	}
	dial, _ := errors.AsType[*net.OpError](err)

	switch {
	case ctx.Err() != nil:
		set(results.GapTimeout, false, "was cut short because the audit ran out of time. Raise --timeout.")
	case f.status == http.StatusTooManyRequests:
		seconds, _ := strconv.ParseFloat(cmp.Or(refused.header.Get("Retry-After"), refused.header.Get("X-RateLimit-Reset")), 64)
		f.wait = time.Duration(min(seconds, 3600) * float64(time.Second))
		set(results.GapThrottled, true, "stayed throttled. Others are using this rate limit: give enidrift credentials of its own, or audit at another time.")
	case refused != nil:
		reason, advice := results.GapStateUnreadable, req.refusals[f.status]
		switch {
		case refused.abroad:
			advice = "That reply came from another host that it pointed to, which is not sent the credentials."
		case f.status == http.StatusUnauthorized:
			reason = results.GapCredentials
		case f.status == http.StatusForbidden:
			reason = results.GapAccessDenied
		}
		set(reason, f.status >= http.StatusInternalServerError, "%s", strings.TrimSpace(fmt.Sprintf("got HTTP %d. %s", f.status, advice)))
	case errors.Is(err, errStalled):
		set(results.GapTimeout, true, "got no answer in time, or one that came too slowly. Check the network path, or raise call_timeout.")
	case errors.Is(err, errForeignReply):
		set(results.GapConnectionFailed, true, "got a reply that is empty or is not from that service. Check the host, and any proxy on the way.")
	case errors.Is(err, errUnsafeAddress):
		set(results.GapConnectionFailed, false, "pointed to an address that is not https://, which was not followed.")
	case errors.Is(err, errEndlessForward):
		set(results.GapConnectionFailed, false, "was redirected more than %d times.", maxRedirects)
	case errors.As(err, new(*tls.CertificateVerificationError)):
		set(results.GapConnectionFailed, false, "failed: the server's certificate is not trusted. For a private CA, set SSL_CERT_FILE.")
	case dial != nil && dial.Op == "dial":
		set(results.GapConnectionFailed, true, "failed: %s. Check the host and the network path.", dial)
	default:
		set(results.GapConnectionFailed, true, "failed: the connection was cut, or the reply was incomplete. Check the network path.")
	}
	return f
}

// outage stops a call that keeps failing at one host, so that a thousand
// workspaces do not each wait for it. Refusals do not count, since they can differ by state.
type outage struct {
	mu     sync.Mutex
	inARow int
	last   *webFailure
}

func (o *outage) lasting() *webFailure {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.inARow < failuresToGiveUp {
		return nil
	}
	return o.last
}

func (o *outage) note(failure *webFailure) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if failure == nil {
		o.inARow = 0
	} else if failure.retryable {
		o.inARow, o.last = o.inARow+1, failure
	}
}
