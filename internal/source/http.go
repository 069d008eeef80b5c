package source

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
)

const (
	getState    = "http:GetState"
	usernameEnv = "TF_HTTP_USERNAME"
	passwordEnv = "TF_HTTP_PASSWORD" //nolint:gosec // The name of a variable.
)

// httpSource is one state behind Terraform's http backend.
type httpSource struct {
	web    *webClient
	name   string
	url    *url.URL
	spec   Spec
	getenv func(string) string
	// useDefaults is set if the source may be sent Terraform's own variables.
	useDefaults bool
}

func (h *httpSource) namesVariables() bool { return h.spec.UsernameEnv+h.spec.PasswordEnv != "" }

// shareDefaultCredentials lets sources use Terraform's own variables if that sends them to one host only.
func shareDefaultCredentials(backends []*httpSource) {
	hosts := map[string]bool{}
	for _, h := range backends {
		if !h.namesVariables() || h.spec.PasswordEnv == passwordEnv {
			hosts[origin(h.url)] = true
		}
	}
	for _, h := range backends {
		h.useDefaults = !h.namesVariables() && len(hosts) == 1
	}
}

// tellApart gives a short digest to names whose URLs differ only in the query, which a name leaves out.
func tellApart(backends []*httpSource) {
	queries := map[string][]string{}
	for _, h := range backends {
		queries[h.name] = inventory.AppendNew(queries[h.name], h.url.RawQuery)
	}
	for _, h := range backends {
		if len(queries[h.name]) > 1 {
			sum := sha256.Sum256([]byte(h.url.RawQuery))
			h.name += fmt.Sprintf("#%x", sum[:4])
		}
	}
}

func (h *httpSource) Name() string             { return h.name }
func (h *httpSource) Server() string           { return origin(h.url) }
func (h *httpSource) Covers(state string) bool { return state == h.name }
func (*httpSource) ProvesDeleted(string) bool  { return false }
func (*httpSource) Advice() string             { return "Check the URL against the backend's address." }

// List asks nothing, since the protocol has no listing.
func (h *httpSource) List(_ context.Context, s *Session) (found Listing) {
	found.add(s, &Entry{Name: h.name, Place: h.name, Ambiguous: h.url.RawQuery != "", Size: UnknownSize, Named: true, Reopens: true})
	return found
}

// Lock finds none, since the protocol cannot read a lock without taking it.
func (*httpSource) Lock(context.Context, *Session, *Entry) (*Lock, error) { return nil, nil }

// Open gives a version that is the content's digest, a space, and the ETag if there is one.
// The ETag only spares a download: some servers give a new one for the same bytes.
func (h *httpSource) Open(ctx context.Context, s *Session, _ *Entry, known string, read func(io.Reader, int64)) (Opened, error) {
	req, err := h.request()
	if err != nil {
		return Opened{}, err
	}
	knownDigest, etag, _ := strings.Cut(known, " ")
	req.etag = etag
	opened := Opened{Unexpected: &webFailure{reason: results.GapStateUnreadable, call: getState, message: getState +
		" got a reply that is empty or is not a Terraform state, as a sign-in page is not. Check the URL against the backend's address, and the credentials."}}
	err = h.web.get(ctx, s, req, func(reply *http.Response, body io.Reader) error {
		digest := sha256.New()
		read(io.TeeReader(body, digest), reply.ContentLength)
		// The digest must not depend on how far ahead the decoder happened to read.
		_, _ = io.CopyN(digest, body, 64<<10)
		opened.Version = fmt.Sprintf("%x %s", digest.Sum(nil), reply.Header.Get("ETag"))
		opened.Modified, _ = http.ParseTime(reply.Header.Get("Last-Modified"))
		return nil
	})
	if err == nil && strings.HasPrefix(opened.Version, knownDigest+" ") {
		return opened, ErrNotModified
	}
	return opened, err
}

func (h *httpSource) request() (webRequest, error) {
	username, password := h.spec.UsernameEnv, h.spec.PasswordEnv
	advice := "Check the variables that the source's username_env and password_env name."
	switch {
	case h.useDefaults:
		username, password = usernameEnv, passwordEnv
		advice = "Set " + usernameEnv + " and " + passwordEnv + " to a user and a token that may read the state."
	case !h.namesVariables():
		advice = "The sources are on several hosts, so none is sent " + passwordEnv + ": give each its own username_env and password_env."
	}

	var values [2]string
	for i, variable := range []string{username, password} {
		if variable == "" {
			continue
		}
		// A secret that was made from a file often ends in a newline.
		if values[i] = strings.TrimRight(h.getenv(variable), "\r\n"); values[i] == "" && !h.useDefaults {
			return webRequest{}, &webFailure{reason: results.GapCredentials,
				message: fmt.Sprintf("The variable %s, which the source names for its credentials, is not set.", variable)}
		}
	}

	req := webRequest{call: getState, url: h.url, home: h.url, refusals: map[int]string{
		http.StatusUnauthorized: advice,
		http.StatusForbidden:    "The credentials may not read this state. " + advice,
		http.StatusNoContent:    "No state has been stored there yet.",
		http.StatusNotFound:     "There is no state at that URL, or the credentials may not see it. " + advice,
	}}
	if values != [2]string{} {
		req.authorization = "Basic " + base64.StdEncoding.EncodeToString([]byte(values[0]+":"+values[1]))
	}
	return req, nil
}
