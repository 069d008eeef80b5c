package source

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Kind is a way to keep states.
type Kind int

// The kinds of source.
const (
	Local Kind = iota + 1
	Stdin
	S3
	HCP
	HTTP
)

// Location is a parsed source.
type Location struct {
	Kind Kind
	// Name is the location as reports show it. It holds no secret.
	Name string
	// Bucket is set for S3. Host and Organisation are set for HCP.
	Bucket, Host, Organisation string
	// Path is the key, prefix, local path or workspace, with slashes. It can be a glob.
	Path string

	url *url.URL
}

// Root returns the part of Path before any wildcard.
func (l Location) Root() string { return pattern(l.Path).root() }

const (
	stdinName = "-"
	forms     = "s3://bucket/prefix/, hcp://host/organisation, an https:// URL, a file, a folder or " + stdinName
)

var (
	schemeName = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]{0,15}$`)
	bucketName = regexp.MustCompile(`^[a-zA-Z0-9][\w.-]*$`)
	hostName   = regexp.MustCompile(`^([a-z0-9]([a-z0-9.-]*[a-z0-9])?|\[[0-9a-f:]+\])(:\d{1,5})?$`)
	hcpName    = regexp.MustCompile(`^[\w-]+$`)
	hcpGlob    = regexp.MustCompile(`^[\w*?\[\]{},!^-]*$`)
)

// Parse reads a source as users write it. A URL can hold a password or a
// signature, so its errors repeat none.
func Parse(location string) (Location, error) {
	scheme, rest, isURL := strings.Cut(location, "://")
	switch {
	case location == "":
		return Location{}, errors.New("a state source is empty: give " + forms)
	case location == stdinName:
		return Location{Kind: Stdin, Name: stdinName}, nil
	case !isURL:
		name := filepath.ToSlash(filepath.Clean(location))
		if name == stdinName {
			name = "./" + name
		}
		return Location{Kind: Local, Name: name, Path: name}, nil
	case !schemeName.MatchString(scheme):
		return Location{}, errors.New("a state source has something other than a scheme before its ://: give " + forms)
	}
	switch strings.ToLower(scheme) {
	case "s3":
		bucket, key, _ := strings.Cut(rest, "/")
		if !bucketName.MatchString(bucket) {
			return Location{}, errors.New("an s3:// source does not name a bucket: write s3://bucket/prefix/, one source for each bucket")
		}
		return Location{Kind: S3, Name: "s3://" + rest, Bucket: bucket, Path: key}, nil
	case "hcp":
		return parseHCP(rest)
	case "http", "https":
		return parseHTTP(location)
	}
	return Location{}, fmt.Errorf("%s:// sources are not supported: give %s, as in `terraform state pull | enidrift --state -`", scheme, forms)
}

func parseHCP(rest string) (Location, error) {
	const form = "write hcp://HOST/ORGANISATION or hcp://HOST/ORGANISATION/WORKSPACE-GLOB, as in hcp://app.terraform.io/acme/prod-*"
	host, rest, _ := strings.Cut(strings.TrimSuffix(rest, "/"), "/")
	organisation, glob, _ := strings.Cut(rest, "/")
	host = strings.TrimSuffix(strings.ToLower(host), ":443")
	switch {
	case strings.Contains(host, "@"):
		return Location{}, errors.New("an hcp:// source must not hold a token: set TF_TOKEN_host, or run `terraform login`")
	case !hostName.MatchString(host) || !hcpName.MatchString(organisation):
		return Location{}, errors.New("an hcp:// source does not name a host, in ASCII, and an organisation: " + form)
	case !hcpGlob.MatchString(glob) || !doublestar.ValidatePattern(glob):
		return Location{}, errors.New("an hcp:// source does not end in a workspace's name or a glob: " + form)
	}
	return Location{Kind: HCP, Name: strings.TrimSuffix("hcp://"+host+"/"+organisation+"/"+glob, "/"),
		Host: host, Organisation: organisation, Path: glob}, nil
}

func parseHTTP(location string) (Location, error) {
	u, err := url.Parse(location)
	switch {
	case err != nil || u.Hostname() == "":
		return Location{}, errors.New("an https:// source is not a valid URL: give the address of the http backend, with no credentials in it")
	case u.User != nil:
		return Location{}, errors.New("an https:// source must not hold credentials: set TF_HTTP_USERNAME and TF_HTTP_PASSWORD, " +
			"or name other variables with the source's username_env and password_env")
	case strings.HasPrefix(strings.ToLower(u.Hostname()), "hooks.slack"):
		return Location{}, errors.New("a Slack webhook is not a state source: put it in SLACK_WEBHOOK_URL")
	case u.Scheme == "http" && !isLoopback(u):
		return Location{}, errors.New("an http:// source would send a state and its credentials in the clear, so it works only on loopback: use https://")
	}
	u.Host, u.Fragment = strings.ToLower(u.Host), ""
	return Location{Kind: HTTP, Name: u.Scheme + "://" + u.Host + u.EscapedPath(), url: u}, nil
}

func isLoopback(u *url.URL) bool {
	address, err := netip.ParseAddr(u.Hostname())
	return err == nil && address.IsLoopback() || strings.EqualFold(u.Hostname(), "localhost")
}

// pattern is a path, a folder or a glob, with slashes.
type pattern string

// root returns the part before any wildcard.
func (p pattern) root() string {
	if i := strings.IndexAny(string(p), `*?[{\`); i >= 0 {
		return string(p[:i])
	}
	return string(p)
}

func (p pattern) isGlob() bool { return p.root() != string(p) }

// match is how a pattern relates to a key or path.
type match int

const (
	noMatch match = iota
	// beneath is under a prefix, in a folder, or matched by a glob.
	beneath
	exact
)

func (p pattern) match(name string) match {
	switch folder := strings.TrimSuffix(string(p), "/"); {
	case name == string(p):
		return exact
	case p == "", strings.HasPrefix(name, folder+"/"):
		return beneath
	case p.isGlob() && (doublestar.MatchUnvalidated(folder, name) || doublestar.MatchUnvalidated(folder+"/**", name)):
		return beneath
	}
	return noMatch
}
