package metrics

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus/push"

	"github.com/enidrift/enidrift/internal/retry"
)

const (
	requestTimeout = 10 * time.Second
	maxTries       = 3
	firstPause     = 200 * time.Millisecond
)

var errBadURL = errors.New("the URL is not a valid http or https URL")

// Push sends the metrics to a Pushgateway, grouped by job and by the shard's index.
// An empty job is "enidrift". The shard is "I/N", or empty for shard 0. Errors never hold the URL.
func (m *Metrics) Push(ctx context.Context, gateway, job, shard string) error {
	index, _, _ := strings.Cut(shard, "/")
	pusher := push.New(gateway, cmp.Or(job, "enidrift")).Grouping("shard", cmp.Or(index, "0")).Collector(collector{m}).Client(discreet{})
	m.mu.Lock()
	// A good run replaces the group, which drops the series of fixed findings.
	// A failed run only adds to it, which keeps the time of the last success.
	send := pusher.AddContext
	if m.succeeded {
		send = pusher.PushContext
	}
	m.mu.Unlock()
	if err := deliver(ctx, func() error { return send(ctx) }); err != nil {
		return fmt.Errorf("cannot push metrics: %w; check the Pushgateway's URL", err)
	}
	return nil
}

// Ping tells a heartbeat monitor, with a GET, that an audit succeeded. Errors never hold the URL.
func Ping(ctx context.Context, heartbeat string) error {
	err := deliver(ctx, func() error {
		req, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimSpace(heartbeat), nil)
		if err != nil {
			return err
		}
		resp, err := discreet{}.Do(req)
		if err != nil {
			return err
		}
		return resp.Body.Close()
	})
	if err != nil {
		return fmt.Errorf("cannot ping the heartbeat: %w; check its URL", err)
	}
	return nil
}

// sendError is a failed request, in words that hold no part of the URL or of the answer.
type sendError struct {
	cause     string
	temporary bool
}

func (e sendError) Error() string { return e.cause }

// deliver returns only errors that are safe to show.
func deliver(ctx context.Context, send func() error) (err error) {
	retry.Do(ctx, retry.Pauses{First: firstPause, Longest: time.Minute}, func(count int) retry.Verdict {
		err = send()
		failed, sent := errors.AsType[sendError](err)
		_, unparsed := errors.AsType[*url.Error](err)
		switch {
		case unparsed:
			err = errBadURL
		case sent:
			err = failed
		case err != nil:
			err = errors.New("the request could not be built")
		}
		return retry.Verdict{Again: !unparsed && failed.temporary && count < maxTries}
	})
	return err
}

// discreet is an HTTP client that turns every failure into a sendError.
type discreet struct{}

func (discreet) Do(req *http.Request) (*http.Response, error) {
	if req.URL.Host == "" || req.URL.Scheme != "http" && req.URL.Scheme != "https" {
		return nil, sendError{cause: errBadURL.Error()}
	}
	client := &http.Client{Timeout: requestTimeout, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		// A push that is redirected as a GET would seem to succeed.
		if next.Method != req.Method || len(via) > 5 {
			return http.ErrUseLastResponse
		}
		return nil
	}}
	resp, err := client.Do(req)
	if err != nil {
		return nil, transportError(err)
	}
	_ = resp.Body.Close()
	if code := resp.StatusCode; code/100 != 2 {
		return nil, sendError{fmt.Sprintf("the server answered %d %s", code, http.StatusText(code)), code >= 500 || code == http.StatusTooManyRequests}
	}
	// The push client knows only 200 and 202, and some gateways answer 204.
	return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
}

func transportError(err error) sendError {
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return sendError{"the host name does not resolve", true}
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return sendError{cause: "the server's TLS certificate is not trusted"}
	}
	if call, ok := errors.AsType[*os.SyscallError](err); ok {
		return sendError{call.Err.Error(), true}
	}
	if os.IsTimeout(err) {
		return sendError{"the request timed out", true}
	}
	return sendError{"the connection failed", true}
}
