package collect_test

import (
	"bytes"
	"compress/gzip"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/enidrift/enidrift/internal/awsread"
	"github.com/enidrift/enidrift/internal/fakeaws"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func gzipped(content []byte) []byte {
	var b bytes.Buffer
	zipper := gzip.NewWriter(&b)
	_, _ = zipper.Write(content)
	_ = zipper.Close()
	return b.Bytes()
}

// swapBodies puts a proxy before the cloud that keeps the headers of some replies, and replaces their bodies.
func swapBodies(w *World, matches func(*http.Request) bool, body string) {
	proxy := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if !matches(r) {
			w.Cloud.ServeHTTP(out, r)
			return
		}
		genuine := httptest.NewRecorder()
		w.Cloud.ServeHTTP(genuine, r)
		out.Header().Set("ETag", genuine.Header().Get("ETag"))
		_, _ = out.Write([]byte(body))
	}))
	w.Cleanup(proxy.Close)
	w.Collect.AWS.Config, w.Collect.AWS.CallTimeout = awsread.Loopback(proxy.URL), 3*time.Second
}

func TestRepliesThatAreNoState(t *testing.T) {
	cases := Cases{}
	for name, body := range map[string]string{"empty": "", "page": "<html>Sign in</html>", "JSON": `{"message": "ok"}`} {
		// Nothing in this key says that it is a state, so its content alone would have it passed over.
		cases["state/"+name] = func(w *World) {
			w.Store("good", w.Anchor())
			state, _ := doomed(w.A2)
			w.Bucket.Put("network", state)
			swapBodies(w, func(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, "/network") }, body)
			says(w, w.Expect(Gap("connection-failed")).Gaps, "s3://states/network", "s3:GetObject")
		}
		cases["later page/"+name] = func(w *World) {
			w.Cloud.Set(func(s *fakeaws.Settings) { s.PageSize = 1 })
			w.Store("a", w.Anchor())
			state, finding := doomed(w.A2)
			w.Bucket.Put(StateKey("b"), state)
			open := w.Expect(finding)
			swapBodies(w, func(r *http.Request) bool { return r.URL.Query().Has("continuation-token") }, body)
			w.NoneEnded(name, open, w.Expect(Gap("connection-failed")))
		}
		cases["lock/"+name] = func(w *World) {
			w.Store("a", w.Anchor())
			w.Bucket.Lock(StateKey("a"), fakeaws.OperationPlan, time.Now())
			swapBodies(w, func(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, ".tflock") }, body)
			w.Expect(Gap("connection-failed"))
		}
	}
	cases.Run(t)
}

func TestReading(t *testing.T) {
	dripping := func(w *World) {
		state, _ := doomed(w.A2)
		w.Bucket.Put(StateKey("quick"), state)
		w.Store("slow", w.Anchor())
		w.Cloud.Inject(fakeaws.Fault{Kind: fakeaws.Drip, Action: "GetObject", Key: StateKey("slow")})
	}
	Cases{
		"a state that drips is given up": func(w *World) {
			dripping(w)
			w.Collect.AWS.CallTimeout = 2 * time.Second
			says(w, w.Expect(Warning("subnet-missing", w.A2.ID), Gap("timeout")).Gaps, StateURL("slow"), "too slow")
		},
		"a state that drips leaves half of a short timeout to the others": func(w *World) {
			dripping(w)
			w.Collect.AWS.CallTimeout = time.Hour
			r := auditWith(w, newCollector(w), 8*time.Second)
			w.First(r, "subnet-missing")
			w.Equal("gaps", len(r.Gaps), 1)
		},
		"a proxy that drops lengths changes nothing": func(w *World) {
			w.Store("good", w.Anchor())
			w.Bucket.Put("notes", []byte("hello"))
			w.Bucket.Put("dump", bytes.Repeat([]byte("x"), 1<<20))
			w.Bucket.Put("empty", nil)
			proxy := httptest.NewServer(chunked(w.Cloud))
			w.Cleanup(proxy.Close)
			w.Collect.AWS.Config = awsread.Loopback(proxy.URL)
			w.Equal("passed over", w.Quiet().Summary.PassedOver, 3)
		},
		"SSE-C is named": func(w *World) {
			w.Store("good", w.Anchor())
			w.Bucket.PutWithCustomerKey("secret", stateOf(w.Anchor()))
			says(w, w.Expect(Gap("state-unreadable")).Gaps, "SSE-C")
		},
		"a gzipped state is named, and another archive is passed over": func(w *World) {
			w.Store("good", w.Anchor())
			w.Bucket.Put("network", gzipped(stateOf(w.A.Record("aws_subnet.a"))))
			w.Bucket.Put("dump", gzipped([]byte("CREATE TABLE")))
			says(w, w.Expect(Gap("state-unreadable")).Gaps, "s3://states/network", "gzip")
		},
		"an unchanged state is downloaded once": func(w *World) {
			w.Store("a", w.Anchor())
			w.Store("b", w.A.Record("aws_subnet.a"))
			c := newCollector(w)
			auditWith(w, c, 0)
			w.Store("b", w.B.Record("aws_subnet.b"))
			auditWith(w, c, 0)
			w.Equal("downloads", w.Cloud.Calls("GetObject"), 3)
		},
		"a source that cannot be listed again holds back its findings, and no other's": func(w *World) {
			lost, _ := doomed(w.A2)
			w.Bucket.Put(StateKey("lost"), lost)
			other := w.Cloud.Bucket("other", HomeRegion)
			other.Put("applied.tfstate", stateOf(w.B2.Record("aws_subnet.b")))
			kept, finding := doomed(w.A)
			other.Put("kept.tfstate", kept)
			useSources(w, "s3://states/", "s3://other/")
			before(w, "GetCallerIdentity", func() {
				w.Bucket.DenyListing()
				w.B2.Delete()
				other.Put("applied.tfstate", stateOf(w.Anchor()))
			})
			says(w, w.Expect(finding, Gap("access-denied"), Gap("access-denied")).Gaps, "held back")
		},
	}.Run(t)
}
