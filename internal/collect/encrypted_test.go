package collect_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/enidrift/enidrift/internal/collect"
	"github.com/enidrift/enidrift/internal/fakeaws"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

const passphrase = "correct horse battery staple"

var withPassphrase = fakeaws.Encryption{Passphrase: passphrase, Iterations: 100}

func TestEncryptedStates(t *testing.T) {
	Cases{
		"join with plain ones, and their fixes use tofu": func(w *World) {
			l := w.Link()
			w.Bucket.Put(StateKey("network"), withPassphrase.Encrypt(stateOf(l.Upstream()...)))
			w.Store("edge", l.Downstream()...)
			setEnv(w, map[string]string{"ENIDRIFT_STATE_PASSPHRASE": passphrase})
			w.Quiet()
			l.Endpoint.Move(w.A2, w.B2)
			r := w.Expect(l.Stale(), l.Dead())
			says(w, r.Incidents, "tofu plan")
			hides(w, r, passphrase)
		},
		"a missing or wrong passphrase is a gap, though the key does not say that it is a state": func(w *World) {
			w.Store("plain", w.Anchor())
			w.Bucket.Put("network", withPassphrase.Encrypt(stateOf(w.A.Record("aws_subnet.a"))))
			setEnv(w, map[string]string{"ENIDRIFT_STATE_PASSPHRASE": passphrase, "WRONG": "a wrong passphrase"})
			for variable, cause := range map[string]string{"UNSET": "UNSET is not set", "WRONG": "passphrase in WRONG does not decrypt it"} {
				// The second source says more of a state that the first finds too.
				w.Collect.Sources = []collect.Source{{Location: "s3://states/"}, {Location: "s3://states/net*", PassphraseEnv: variable}}
				r := w.Expect(Gap("state-unreadable"))
				says(w, r.Gaps, cause)
				hides(w, r, passphrase, "a wrong passphrase")
			}
		},
		"KMS is asked in the key's region, the source's, the bucket's or the caller's": func(w *World) {
			in := func(region string) []byte {
				return fakeaws.Encryption{KMS: w.Cloud.Region(HomeAccount, region), Context: map[string]string{"team": "net"}}.Encrypt(stateOf(w.Anchor()))
			}
			far := w.Cloud.Bucket("far", OtherRegion)
			w.Collect.Stdin = strings.NewReader(string(in(HomeRegion)))
			for _, source := range []collect.Source{
				{Location: far.Put("a", in("sa-east-1")), Region: "ap-south-1", KMSKeyARN: "arn:aws:kms:sa-east-1:111111111111:key/k"},
				{Location: far.Put("b", in("ap-south-1")), Region: "ap-south-1"},
				{Location: far.Put("c", in(OtherRegion))},
				{Location: "-"},
			} {
				w.Collect.Sources = []collect.Source{source}
				w.Quiet()
			}
			w.Store("plain", w.Anchor())
			useSources(w, "s3://states/", "s3://far/a")
			says(w, w.Expect(Gap("access-denied")).Gaps, "kms:Decrypt", "asked in "+OtherRegion, "kms_key_arn")
		},
		"KMS is asked as the bucket's role": func(w *World) {
			role := w.Cloud.AddRole(OtherAccount, "reader", "")
			w.Collect.AWS.Buckets = map[string]collect.Bucket{"states": {Access: collect.Access{RoleARN: role}}}
			w.Bucket.Put(StateKey("net"), fakeaws.Encryption{KMS: w.Stranger(), Iterations: 100}.Encrypt(stateOf(w.Anchor())))
			w.Quiet()
		},
		"a denial is tried again in the next audit, and a success is not": func(w *World) {
			w.Store("plain", w.Anchor())
			w.Bucket.Put(StateKey("net"), fakeaws.Encryption{KMS: w.Home}.Encrypt(stateOf(w.A.Record("aws_subnet.a"))))
			w.Cloud.Inject(fakeaws.Fault{Kind: fakeaws.Denied, Action: "Decrypt", Times: 1})
			c := newCollector(w)
			for _, gaps := range []int{1, 0, 0} {
				w.Equal("gaps", len(auditWith(w, c, 0).Gaps), gaps)
			}
			w.Equal("calls", w.Cloud.Calls("Decrypt"), 2)
		},
		"large ones of unknown size take turns, and all are read": func(w *World) {
			backend := w.Cloud.HTTPBackend("", "")
			url := serveTLS(w, chunked(backend))
			padding := Holding("terraform_data.padding", "input", strings.Repeat("x", 2<<20))
			w.Collect.Sources = nil
			for i := range 12 {
				backend.Put(fmt.Sprint("/", i), fakeaws.Encryption{KMS: w.Home}.Encrypt(stateOf(w.A.ENI().Record(fmt.Sprint("aws_network_interface.n", i)), padding)))
				w.Collect.Sources = append(w.Collect.Sources, collect.Source{Location: fmt.Sprint(url, "/", i)})
			}
			most := mostAtOnce(w, "Decrypt")
			w.Equal("states", w.Quiet().Summary.StatesAudited, 12)
			if most() > 4 {
				w.Errorf("%d were in memory at once", most())
			}
		},
	}.Run(t)
}

// chunked serves replies without their length.
func chunked(handler http.Handler) http.Handler {
	return http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		whole := httptest.NewRecorder()
		handler.ServeHTTP(whole, r)
		whole.Header().Del("Content-Length")
		maps.Copy(out.Header(), whole.Header())
		out.WriteHeader(whole.Code)
		_ = http.NewResponseController(out).Flush()
		_, _ = out.Write(whole.Body.Bytes())
	})
}

// mostAtOnce slows an action down, and returns how many of its requests have overlapped.
func mostAtOnce(w *World, action string) func() int {
	var mu sync.Mutex
	now, most := 0, 0
	add := func(n int) int {
		mu.Lock()
		defer mu.Unlock()
		now += n
		most = max(most, now)
		return most
	}
	w.Cloud.OnRequest(func(r fakeaws.Request) {
		if r.Action == action {
			add(1)
			time.Sleep(100 * time.Millisecond)
			add(-1)
		}
	})
	return func() int { return add(0) }
}
