package alerting

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
)

// stopDuringPost returns a context that ends when Slack has taken a post, and has yet to reply.
func (r *rig) stopDuringPost() context.Context {
	ctx, stop := context.WithCancel(r.t.Context())
	slack, _ := url.Parse(r.cloud.URL)
	proxy := httputil.NewSingleHostReverseProxy(slack)
	proxy.ModifyResponse = func(*http.Response) error {
		stop()
		return nil
	}
	server := httptest.NewServer(proxy)
	r.t.Cleanup(server.Close)
	for name, value := range r.env {
		r.env[name] = strings.Replace(value, r.cloud.URL, server.URL, 1)
	}
	return ctx
}

func TestStopRecordsTheCardInFlightAndPostsNoMore(t *testing.T) {
	r := botRig(t)
	ctx := r.stopDuringPost()
	wantError(t, r.dispatcher().Deliver(ctx, reportOf("A a!", "B b"), r.now), "the run ended")
	r.expect("Title of A")
	if err := r.try(reportOf()); err != nil {
		t.Fatal(err)
	}
	r.shows("Resolved")
}

func TestStopRecordsTheWebhookPostInFlight(t *testing.T) {
	r := webhookRig(t)
	ctx := r.stopDuringPost()
	if err := r.dispatcher().Deliver(ctx, reportOf("A a!"), r.now); err != nil {
		t.Fatal(err)
	}
	r.expect("Title of A")
	r.run(reportOf("A a!"))
}

func TestStoppedRunPostsNoFailure(t *testing.T) {
	r := webhookRig(t)
	ctx, stop := context.WithCancel(t.Context())
	stop()
	wantError(t, r.dispatcher().Fail(ctx, errors.New("no state"), r.now), "the run ended")
	r.expect()
}
