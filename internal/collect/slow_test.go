package collect_test

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/enidrift/enidrift/internal/awsread"
	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/judge"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

// storeDoomed puts a state with a finding in S3, under a key that is listed last.
func storeDoomed(w *World) Outcome {
	state, finding := doomed(w.A2)
	w.Bucket.Put(StateKey("zz"), state)
	return finding
}

// answerFor serves the AWS requests whose path ends in suffix with reply, in place of the cloud.
func answerFor(w *World, suffix string, reply http.HandlerFunc) {
	proxy := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, suffix) {
			reply(out, r)
		} else {
			w.Cloud.ServeHTTP(out, r)
		}
	}))
	w.Cleanup(proxy.Close)
	w.Collect.AWS.Config = awsread.Loopback(proxy.URL)
}

func storeNamedLink(w *World) *Link {
	l := w.StoreLink(w.Link())
	w.Store("dns", w.Names(l).DNS()...)
	return l
}

func TestSlowThingsHideNothingElse(t *testing.T) {
	findsDespite := func(w *World, rule string) *judge.Report {
		r := auditWith(w, newCollector(w), 10*time.Second)
		w.First(r, rule)
		if len(r.Gaps) == 0 {
			w.Errorf("what was not read left no gap")
		}
		return r
	}
	Cases{
		"a server with many states that never answers": func(w *World) {
			storeDoomed(w)
			w.Collect.AWS.CallTimeout = time.Hour
			url := serveTLS(w, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
			locations := []string{"s3://states/"}
			for i := range 400 {
				locations = append(locations, fmt.Sprint(url, "/", i))
			}
			useSources(w, locations...)
			w.Equal("gaps", len(findsDespite(w, "subnet-missing").Gaps), 400)
		},
		"a large organisation": func(w *World) {
			storeDoomed(w)
			o := useHCP(w)
			for i := range 300 {
				o.Workspace(fmt.Sprint("app-", i)).Put(stateOf())
			}
			useSources(w, o.location, "s3://states/")
			findsDespite(w, "subnet-missing")
		},
		"many keys to derive in the same bucket": func(w *World) {
			storeDoomed(w)
			// Each passphrase needs a key of its own, though the states share a salt.
			state := fakeaws.Encryption{Passphrase: passphrase, Iterations: 600_000}.Encrypt(stateOf())
			for i := range 400 {
				w.Bucket.Put(StateKey(fmt.Sprint("secret", i)), state)
			}
			var n atomic.Int64
			w.Collect.Getenv = func(string) string { return fmt.Sprint(passphrase, n.Add(1)) }
			findsDespite(w, "subnet-missing")
		},
		"standard input that never ends": func(w *World) {
			storeDoomed(w)
			input, feed := io.Pipe()
			defer func() { _ = feed.Close() }()
			w.Collect.Stdin = input
			useSources(w, "-", "s3://states/")
			w.Equal("reason", string(findsDespite(w, "subnet-missing").Gaps[0].Reason), "timeout")
		},
		"a call that hangs while later rounds are needed": func(w *World) {
			storeNamedLink(w).Endpoint.Move(w.A2, w.B2)
			// A call that fails at once holds up nothing.
			w.Cloud.Inject(fakeaws.Fault{Kind: fakeaws.ServerError, Action: "ListHostedZones", Code: "Broken"})
			truth := w.Audit()
			w.Cloud.ClearFaults()
			w.Collect.AWS.CallTimeout = time.Hour
			w.Cloud.Inject(fakeaws.Fault{Kind: fakeaws.Hang, Action: "ListHostedZones"})
			r := findsDespite(w, "endpoint-enis-mismatch")
			w.Equal("findings", len(r.Findings), len(truth.Findings))
			for _, gap := range r.Gaps {
				w.Equal("call", gap.Call, "route53:ListHostedZones")
			}
		},
	}.Run(t)
}

func TestPagesThatCannotBeFollowed(t *testing.T) {
	route53 := func(suffix, root string, body func() string, cause string) func(*World) {
		return func(w *World) {
			storeNamedLink(w)
			answerFor(w, suffix, func(out http.ResponseWriter, _ *http.Request) {
				_, _ = fmt.Fprintf(out, "<%s><IsTruncated>true</IsTruncated>%s</%[1]s>", root, body())
			})
			says(w, w.Expect(Gap("aws-error")).Gaps, cause)
		}
	}
	noToken := func() string { return "" }
	var n atomic.Int64
	Cases{
		"zones without a token":   route53("/hostedzone", "ListHostedZonesResponse", noToken, "truncated"),
		"records without a token": route53("/rrset", "ListResourceRecordSetsResponse", noToken, "truncated"),
		"zones without end": route53("/hostedzone", "ListHostedZonesResponse",
			func() string { return fmt.Sprintf("<NextMarker>%d</NextMarker>", n.Add(1)) }, "had not ended"),
		"workspaces without a next page": func(w *World) {
			w.Store("plain", w.Anchor())
			o := useHCP(w)
			host := strings.TrimPrefix(serveTLS(w, http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
				if strings.HasSuffix(r.URL.Path, "/workspaces") {
					_, _ = io.WriteString(out, `{"data": [], "meta": {"pagination": {"current-page": 1, "total-count": 7}}}`)
				} else {
					o.ServeHTTP(out, r)
				}
			})), "https://")
			setEnv(w, map[string]string{"TF_TOKEN_" + strings.ReplaceAll(host, ".", "_"): hcpToken})
			useSources(w, "s3://states/", "hcp://"+host+"/acme")
			says(w, w.Expect(Gap("connection-failed")).Gaps, "ended before all workspaces")
		},
	}.Run(t)
}

func TestLargeBodies(t *testing.T) {
	endless := func(out io.Writer, start string) {
		spaces := strings.Repeat(" ", 1<<20)
		for _, err := io.WriteString(out, start); err == nil; {
			_, err = io.WriteString(out, spaces)
		}
	}
	Cases{
		"several gzip bombs are refused": func(w *World) {
			finding := storeDoomed(w)
			w.Collect.AWS.CallTimeout = time.Minute
			url := serveTLS(w, http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) {
				out.Header().Set("Content-Encoding", "gzip")
				zipped, _ := gzip.NewWriterLevel(out, gzip.BestSpeed)
				endless(zipped, `{"version": 4, "serial": 1, "resources": [`)
			}))
			useSources(w, "s3://states/", url+"/a", url+"/b")
			says(w, w.Expect(finding, Gap("state-unreadable"), Gap("state-unreadable")).Gaps, "64 MiB")
		},
		"an endless reply from AWS is refused": func(w *World) {
			storeNamedLink(w)
			w.Collect.AWS.CallTimeout = 30 * time.Second
			answerFor(w, "/hostedzone", func(out http.ResponseWriter, _ *http.Request) { endless(out, "<ListHostedZonesResponse>") })
			says(w, w.Expect(Gap("connection-failed")).Gaps, "32 MiB")
		},
		"states with large values take turns": func(w *World) {
			w.Collect.AWS.CallTimeout = time.Minute
			for i := range 4 {
				w.Store(fmt.Sprint("big", i), Holding("terraform_data.big", "input", strings.Repeat("x", 9<<20)))
			}
			w.Expect(storeDoomed(w))
		},
	}.Run(t)
}
