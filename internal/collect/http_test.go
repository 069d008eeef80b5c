package collect_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/enidrift/enidrift/internal/collect"
	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/results"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

const (
	gitlabToken = "glpat-0123456789"
	statePath   = "/api/v4/projects/7/terraform/state/net"
)

var terraformVariables = map[string]string{"TF_HTTP_USERNAME": "ci", "TF_HTTP_PASSWORD": gitlabToken + "\n"}

// useGitLab gives the world a plain state in S3, and a source on an http backend that wants Terraform's variables.
func useGitLab(w *World) (backend *fakeaws.HTTPBackend, url string) {
	backend = w.Cloud.HTTPBackend("ci", gitlabToken)
	url = serveTLS(w, backend) + statePath
	w.Store("plain", w.Anchor())
	useSources(w, "s3://states/", url)
	setEnv(w, terraformVariables)
	return backend, url
}

func TestHTTPBackend(t *testing.T) {
	Cases{
		"joins with S3, and its name leaves out the query": func(w *World) {
			backend, url := useGitLab(w)
			l := w.Link()
			backend.Put(statePath+"?signature=hush", stateOf(l.Upstream()...))
			w.Store("edge", l.Downstream()...)
			useSources(w, "s3://states/", url+"?signature=hush")
			w.Quiet()
			l.Endpoint.Move(w.A2, w.B2)
			r := w.Expect(l.Stale(), l.Dead())
			w.Equal("state", w.First(r, "endpoint-enis-mismatch").State, url)
			hides(w, r, gitlabToken, "hush")
		},
		"globs match its path": func(w *World) {
			backend, _ := useGitLab(w)
			state, _ := doomed(w.A2)
			backend.Put(statePath, state)
			w.Ignore(results.Ignore{State: "api/v4/projects/7/**", Reason: "known"})
			w.Equal("ignored", w.Quiet().Summary.Ignored, 1)
			w.Collect.Exclude = []string{"net"}
			w.Equal("excluded", w.Quiet().Summary.StatesExcluded, 1)
		},
		"URLs that differ only in their query are two states": func(w *World) {
			backend, url := useGitLab(w)
			a, inA := doomed(w.A2)
			w.Bucket.Delete(StateKey("plain"))
			b := stateOf(w.B2.Record("aws_subnet.b"))
			w.B2.Delete()
			backend.Put(statePath+"?name=one", a)
			backend.Put(statePath+"?name=two", b)
			useSources(w, url+"?name=one", url+"?name=two")
			hides(w, w.Expect(inA, Warning("subnet-missing", w.B2.ID)), "name=")
		},
		"no state, or no access, resolves nothing": func(w *World) {
			backend, url := useGitLab(w)
			state, finding := doomed(w.A2)
			backend.Put(statePath, state)
			open := w.Expect(finding)
			for content, cause := range map[string]string{"": "No state has been stored", "<html>Sign in</html>": "sign-in page"} {
				backend.Put(statePath, []byte(content))
				r := w.Expect(Gap("state-unreadable"))
				says(w, r.Gaps, cause)
				w.NoneEnded(cause, open, r)
			}
			useSources(w, "s3://states/", url+"x")
			says(w, w.Expect(Gap("state-unreadable")).Gaps, "404")
		},
		"Terraform's variables go to one host only": func(w *World) {
			first, url := useGitLab(w)
			second := w.Cloud.HTTPBackend("bot", "another token")
			first.Put(statePath, stateOf(w.A.Record("aws_subnet.a")))
			second.Put("/b", stateOf(w.B.Record("aws_subnet.b")))
			useSources(w, "s3://states/", url, serveTLS(w, second)+"/b")
			says(w, w.Expect(Gap("credentials"), Gap("credentials")).Gaps, "several hosts", "password_env")
			w.Equal("sent", append(first.Authorizations(), second.Authorizations()...), []string{})

			own := &w.Collect.Sources[2]
			own.UsernameEnv, own.PasswordEnv = "BOT", "BOT_TOKEN"
			says(w, w.Expect(Gap("credentials")).Gaps, "BOT, which the source names")
			setEnv(w, map[string]string{"TF_HTTP_USERNAME": "ci", "TF_HTTP_PASSWORD": gitlabToken, "BOT": "bot", "BOT_TOKEN": "another token"})
			w.Quiet()
		},
		"a redirect keeps the credentials only on the same host and port": func(w *World) {
			backend, _ := useGitLab(w)
			storage := w.Cloud.HTTPBackend("", "")
			backend.Put(statePath, stateOf(w.A.Record("aws_subnet.a")))
			storage.Put("/b?signature=hush", stateOf(w.B.Record("aws_subnet.b")))
			mux := http.NewServeMux()
			mux.Handle(statePath, backend)
			for from, to := range map[string]string{"/near": statePath, "/far": serveTLS(w, storage) + "/b?signature=hush", "/loop": "/loop", "/odd": "ftp://127.0.0.1/hush"} {
				mux.Handle(from, http.RedirectHandler(to, http.StatusFound))
			}
			url := serveTLS(w, mux)
			useSources(w, url+"/near", url+"/far", url+"/loop", url+"/odd")
			r := w.Expect(Gap("connection-failed"), Gap("connection-failed"))
			w.Equal("audited", r.Summary.StatesAudited, 2)
			w.Equal("sent to the storage", storage.Authorizations(), []string{})
			hides(w, r, "hush")
		},
		"a certificate that is not trusted is named": func(w *World) {
			useGitLab(w)
			w.Collect.HTTPClient = nil
			says(w, w.Expect(Gap("connection-failed")).Gaps, "certificate")
		},
		"an apply that ends during the audit is no finding": func(w *World) {
			backend, _ := useGitLab(w)
			backend.Put(statePath, stateOf(w.A2.Record("aws_subnet.a")))
			before(w, "GetCallerIdentity", func() {
				w.A2.Delete()
				backend.Put(statePath, stateOf(w.A.Record("aws_subnet.a")))
			})
			w.Quiet()
		},
		"an unchanged state is decrypted once, with or without ETags": func(w *World) {
			backend, _ := useGitLab(w)
			backend.Put(statePath, fakeaws.Encryption{KMS: w.Home}.Encrypt(stateOf(w.A.Record("aws_subnet.a"))))
			for range 2 {
				w.Cloud.ResetCalls()
				c := newCollector(w)
				w.Equal("gaps", len(auditWith(w, c, 0).Gaps)+len(auditWith(w, c, 0).Gaps), 0)
				w.Equal("calls to KMS", w.Cloud.Calls("Decrypt"), 1)
				backend.SendETags()
			}
		},
		"a state past the size limit is refused unread": func(w *World) {
			server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) {
				out.Header().Set("Content-Length", "600000000")
				_, _ = out.Write(make([]byte, 1<<20))
			}))
			w.Cleanup(server.Close)
			w.Store("plain", w.Anchor())
			w.Collect.Sources = append(w.Collect.Sources, collect.Source{Location: server.URL})
			says(w, w.Expect(Gap("state-unreadable")).Gaps, "512 MiB")
		},
	}.Run(t)
}
