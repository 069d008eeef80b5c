package source

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"unicode"

	xunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/time/rate"

	"github.com/enidrift/enidrift/internal/results"
)

// The calls to HCP Terraform, as gaps name them.
const (
	discover         = "hcp:Discover"
	listWorkspaces   = "hcp:ListWorkspaces"
	readWorkspace    = "hcp:ReadWorkspace"
	readRun          = "hcp:ReadRun"
	readStateVersion = "hcp:ReadStateVersion"
	downloadState    = "hcp:DownloadState"
)

const (
	// hcpRate keeps every second under half of the 30 requests that a user may make in it.
	hcpRate = 14
	// Many documents are read at once, but only one page of an organisation's listing.
	maxDocumentSize = 512 << 10
	maxPageSize     = 16 << 20
)

// hcpHost is HCP Terraform or one installation of Terraform Enterprise.
type hcpHost struct {
	web    *webClient
	home   *url.URL
	getenv func(string) string
	pace   *rate.Limiter

	mu sync.Mutex
	// api is where the host serves its API, once that is known.
	api *url.URL
}

func newHCPHost(host string, web *webClient, opts Options) *hcpHost {
	return &hcpHost{web: web, home: &url.URL{Scheme: "https", Host: host, Path: "/"}, getenv: opts.Getenv,
		pace: rate.NewLimiter(hcpRate/rate.Limit(max(opts.Shards, 1)), 1)}
}

// request returns a GET that carries the token if it goes to the host itself.
func (h *hcpHost) request(call string, target *url.URL, notFound string) (webRequest, error) {
	token, err := h.token()
	return webRequest{call: call, url: target, home: h.home, authorization: "Bearer " + token, pace: h.pace, refusals: map[int]string{
		http.StatusUnauthorized: fmt.Sprintf("The token is wrong or has expired. Set %s, or run `terraform login %s`.", h.tokenVariables()[0], h.home.Host),
		http.StatusForbidden:    "The token's team needs permission to read the workspace's state versions.",
		http.StatusNotFound:     notFound,
	}}, err
}

// reply is a JSON document that knows whether it is the answer to its call.
type reply[T any] interface {
	*T
	recognised() bool
}

// fetch gets and decodes one document. notFound says what a 404 means.
func fetch[T any, P reply[T]](ctx context.Context, s *Session, h *hcpHost, call string, target *url.URL, notFound string) (document T, err error) {
	req, err := h.request(call, target, notFound)
	if err != nil {
		return document, err
	}
	limit := int64(maxDocumentSize)
	if call == listWorkspaces {
		limit = maxPageSize
	}
	err = h.web.get(ctx, s, req, func(_ *http.Response, body io.Reader) error {
		document = *new(T)
		text, err := io.ReadAll(io.LimitReader(body, limit))
		if err != nil || json.Unmarshal(text, &document) != nil || !P(&document).recognised() {
			return errForeignReply
		}
		return nil
	})
	return document, err
}

// services is the document in which a host says where its APIs are.
type services struct {
	API string `json:"tfe.v2"`
}

func (d *services) recognised() bool {
	_, err := url.Parse(d.API)
	return d.API != "" && err == nil
}

// locate returns the URL of the host's API, as Terraform finds it.
func (h *hcpHost) locate(ctx context.Context, s *Session) (*url.URL, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.api != nil {
		return h.api, nil
	}
	return shared(s, h.home.String(), func() (*url.URL, error) {
		wellKnown := h.home.JoinPath(".well-known", "terraform.json")
		found, err := fetch[services](ctx, s, h, discover, wellKnown, "")
		if err != nil && !hasStatus(err, http.StatusNotFound) {
			return nil, err
		}
		// A gateway in front of the host may pass on only the API itself.
		h.api, err = wellKnown.Parse(cmp.Or(found.API, "/api/v2/"))
		return h.api, err
	})
}

// tokenVariables returns the names under which Terraform looks for the host's token.
func (h *hcpHost) tokenVariables() []string {
	name := strings.ReplaceAll(h.home.Host, ".", "_")
	portable := strings.ReplaceAll(name, "-", "__")
	return []string{"TF_TOKEN_" + portable, "TF_TOKEN_" + name, "TF_TOKEN_" + strings.ToUpper(portable), "TF_TOKEN_" + strings.ToUpper(name)}
}

// token is looked up for each call, so that a daemon follows a credentials file that is renewed.
func (h *hcpHost) token() (string, error) {
	missing := func(cause string) error {
		return &webFailure{reason: results.GapCredentials,
			message: fmt.Sprintf("%s Set %s, or run `terraform login %s`.", cause, h.tokenVariables()[0], h.home.Host)}
	}
	var token string
	for _, variable := range h.tokenVariables() {
		token = cmp.Or(token, strings.TrimSpace(h.getenv(variable)))
	}
	if token == "" {
		var err error
		if token, err = h.storedToken(); err != nil {
			return "", missing(sentence(err.Error()))
		}
	}
	switch {
	case token == "":
		return "", missing("There is no token for " + h.home.Host + ".")
	case strings.ContainsFunc(token, unicode.IsControl):
		return "", missing("The token for " + h.home.Host + " has a line break or another control character in it.")
	}
	return token, nil
}

// storedToken returns the token that `terraform login` or else `tofu login` saved, or "".
func (h *hcpHost) storedToken() (string, error) {
	parent, folder := h.getenv("HOME"), ".terraform.d"
	if runtime.GOOS == "windows" {
		parent, folder = h.getenv("APPDATA"), "terraform.d"
	}
	for _, place := range [][2]string{{parent, folder}, {h.getenv("XDG_CONFIG_HOME"), "opentofu"}} {
		if place[0] == "" {
			continue
		}
		if token, err := h.tokenIn(filepath.Join(place[0], place[1], "credentials.tfrc.json")); token != "" || err != nil {
			return token, err
		}
	}
	return "", nil
}

// tokenIn returns the host's token from a credentials file, or "" if there is no such file or entry.
func (h *hcpHost) tokenIn(name string) (string, error) {
	file, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", fmt.Errorf("the file %s could not be opened: %w", name, errors.Unwrap(err))
	}
	defer func() { _ = file.Close() }()

	var stored struct {
		Credentials map[string]struct{ Token string }
	}
	// The decoder's own error can quote a token.
	if json.NewDecoder(transform.NewReader(file, xunicode.BOMOverride(transform.Nop))).Decode(&stored) != nil {
		return "", fmt.Errorf("the file %s is not the JSON that `terraform login` writes", name)
	}
	for host, credentials := range stored.Credentials {
		if strings.EqualFold(strings.TrimSuffix(host, ":443"), h.home.Host) {
			return strings.TrimSpace(credentials.Token), nil
		}
	}
	return "", nil
}
