package fakeaws

import (
	"context"
	"net/http"
	"slices"
	"sync"
)

// webService is a state service that is not AWS's. Its requests are counted,
// hooked and failed like any other, though the caller serves it at an address of its own.
type webService interface {
	identify(r *request)
	serve(r *request) reply
}

type webServiceKey struct{}

func (c *Cloud) serveAs(service webService, w http.ResponseWriter, hr *http.Request) {
	c.ServeHTTP(w, hr.WithContext(context.WithValue(hr.Context(), webServiceKey{}, service)))
}

// webService returns the service that r is for, or nil if it is for AWS or Slack.
func (r *request) webService() webService {
	service, _ := r.http.Context().Value(webServiceKey{}).(webService)
	return service
}

func webError(status int) reply {
	return jsonReply(status, "application/json", map[string]any{"errors": []map[string]any{{"title": http.StatusText(status)}}})
}

func refuseWeb(f Fault) reply {
	switch f.Kind {
	case Denied:
		return webError(http.StatusForbidden)
	case Throttled:
		return webError(http.StatusTooManyRequests).with("X-RateLimit-Reset", "0.01")
	case Expired:
		return webError(http.StatusUnauthorized)
	default:
		return webError(http.StatusInternalServerError)
	}
}

// HTTPBackend serves states as GitLab does for Terraform's http backend. Its action is "GetState".
type HTTPBackend struct {
	cloud              *Cloud
	username, password string

	mu     sync.Mutex
	states map[string]object
	etags  bool
	// authorizations holds each Authorization header that has arrived.
	authorizations []string
}

// HTTPBackend returns a handler that wants these credentials, or none if they are empty.
func (c *Cloud) HTTPBackend(username, password string) *HTTPBackend {
	return &HTTPBackend{cloud: c, username: username, password: password, states: map[string]object{}}
}

// Put stores a state at a path, with its query if it has one. An empty state is served as 204.
func (b *HTTPBackend) Put(path string, state []byte) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.states[path] = newObject(slices.Clone(state))
}

// SendETags makes the server answer conditional requests, which the protocol does not require.
func (b *HTTPBackend) SendETags() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.etags = true
}

// Authorizations returns the Authorization headers that the server was sent.
func (b *HTTPBackend) Authorizations() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.authorizations)
}

func (b *HTTPBackend) ServeHTTP(w http.ResponseWriter, hr *http.Request) { b.cloud.serveAs(b, w, hr) }

func (*HTTPBackend) identify(r *request) {
	r.Service, r.Action, r.Key = "http", "GetState", r.http.URL.RequestURI()
}

func (b *HTTPBackend) serve(r *request) reply {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.authorizations = append(b.authorizations, r.http.Header.Values("Authorization")...)
	state, exists := b.states[r.Key]
	switch username, password, _ := r.http.BasicAuth(); {
	case r.http.Method != http.MethodGet:
		return webError(http.StatusMethodNotAllowed)
	case b.password != "" && (username != b.username || password != b.password):
		return webError(http.StatusUnauthorized)
	case !exists:
		return webError(http.StatusNotFound)
	case len(state.body) == 0:
		return reply{status: http.StatusNoContent}
	case !b.etags:
		return newReply(http.StatusOK, "application/json", state.body)
	case state.matches(r.http.Header.Get("If-None-Match")):
		return reply{status: http.StatusNotModified}
	}
	return newReply(http.StatusOK, "application/json", state.body).with("ETag", state.etag)
}
