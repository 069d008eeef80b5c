package collect_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/enidrift/enidrift/internal/fakeaws"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

const hcpToken = "abc.atlasv1.token"

// organisation is a fake HCP organisation that the world's audits read.
type organisation struct {
	*fakeaws.HCP
	host, location, variable string
}

func useHCP(w *World) organisation {
	o := organisation{HCP: w.Cloud.HCP("acme", hcpToken)}
	o.host = strings.TrimPrefix(serveTLS(w, o.HCP), "https://")
	o.location, o.variable = "hcp://"+o.host+"/acme", "TF_TOKEN_"+strings.ReplaceAll(o.host, ".", "_")
	useSources(w, o.location)
	setEnv(w, map[string]string{o.variable: hcpToken + "\n"})
	return o
}

func TestHCP(t *testing.T) {
	Cases{
		"joins with S3": func(w *World) {
			o, l := useHCP(w), w.Link()
			o.UseArchivist(serveTLS(w, o.HCP))
			o.Workspace("network").Put(stateOf(l.Upstream()...))
			w.Store("edge", l.Downstream()...)
			useSources(w, o.location, "s3://states/")
			w.Quiet()
			l.Endpoint.Move(w.A2, w.B2)
			r := w.Expect(l.Stale(), l.Dead())
			w.Equal("state", w.First(r, "endpoint-enis-mismatch").State, o.location+"/network")
			says(w, r.Incidents, "TF_WORKSPACE=network")
			hides(w, r, hcpToken, fakeaws.HCPDownloadSecret)
		},
		"pages, globs and excludes": func(w *World) {
			o := useHCP(w)
			w.Cloud.Set(func(s *fakeaws.Settings) { s.PageSize = 2 })
			for _, name := range []string{"prod-a", "dev-a", "prod-old", "Prod-b"} {
				o.Workspace(name).Put(stateOf(Holding("terraform_data.x"+name[1:3]+name[len(name)-1:], "input", name)))
			}
			o.Workspace("prod-unused")
			w.Collect.Exclude = []string{"acme/*-old"}
			for glob, want := range map[string]string{"/": "[Prod-b dev-a prod-a]", "/prod-*": "[Prod-b prod-a]", "/{dev,prod}-?": "[Prod-b dev-a prod-a]", "/prod-b": "[Prod-b]"} {
				useSources(w, o.location+glob)
				facts := read(w)
				w.Equal(glob, strings.ReplaceAll(fmt.Sprint(stateNames(facts)), o.location+"/", ""), want)
				w.Equal("gaps", len(facts.Gaps), 0)
			}
		},
		"keeps to half of the rate limit, shared among shards": func(w *World) {
			o := useHCP(w)
			for i := range 4 {
				o.Workspace(fmt.Sprint("w", i)).Put(stateOf(Holding(fmt.Sprint("terraform_data.x", i), "input", i)))
			}
			w.Collect.Shards = 2
			start := time.Now()
			read(w)
			// A slow machine only lowers the rate.
			if calls, took := w.Cloud.Calls(""), time.Since(start); float64(calls-1)/took.Seconds() > 7.5 {
				w.Errorf("%d calls in %s", calls, took)
			}
		},
		"a workspace that is hidden or forbidden is never deleted": func(w *World) {
			o := useHCP(w)
			o.Workspace("other").Put(stateOf(w.Anchor()))
			state, finding := doomed(w.A2)
			net := o.Workspace("net").Put(state)
			open := w.Expect(finding)
			net.DenyState()
			denied := w.Expect(Gap("state-unreadable"))
			says(w, denied.Gaps, "404", "state versions")
			w.NoneEnded("denied", open, denied)
			net.Hide()
			w.NoneEnded("hidden", open, w.Quiet())
			useSources(w, o.location+"/other", o.location+"/net")
			w.NoneEnded("named", open, w.Expect(Gap("state-unreadable")))
		},
		"an apply that ends during the audit is no finding": func(w *World) {
			net := useHCP(w).Workspace("net").Put(stateOf(w.A2.Record("aws_subnet.a")))
			before(w, "GetCallerIdentity", func() {
				w.A2.Delete()
				net.Put(stateOf(w.Anchor()))
			})
			w.Quiet()
		},
		"finds the token in the credentials file, and prefers the variable": func(w *World) {
			o, home := useHCP(w), t.TempDir()
			o.Workspace("net").Put(stateOf(w.Anchor()))
			w.Store("plain", w.A.Record("aws_subnet.a"))
			useSources(w, o.location, "s3://states/")
			setEnv(w, map[string]string{"HOME": home, "TF_TOKEN_app_terraform_io": hcpToken})
			says(w, w.Expect(Gap("credentials")).Gaps, "no token", o.variable)
			w.Equal("calls without a token", w.Cloud.Calls("Discover"), 0)

			save := func(content string) {
				_ = os.Mkdir(filepath.Join(home, ".terraform.d"), 0o700)
				if err := os.WriteFile(filepath.Join(home, ".terraform.d", "credentials.tfrc.json"), []byte(content), 0o600); err != nil {
					w.Fatalf("%v", err)
				}
			}
			save(hcpToken)
			hides(w, w.Expect(Gap("credentials")), hcpToken)
			save(fmt.Sprintf("\ufeff{\r\n\"credentials\": {%q: {\"token\": %q}}}", o.host, hcpToken))
			w.Quiet()
			setEnv(w, map[string]string{"HOME": home, o.variable: "expired"})
			says(w, w.Expect(Gap("credentials")).Gaps, "401", "terraform login")
		},
		"the token does not follow a host that points elsewhere": func(w *World) {
			o := useHCP(w)
			elsewhere := w.Cloud.HTTPBackend("", "")
			url := serveTLS(w, elsewhere)
			front := serveTLS(w, http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintf(out, `{"tfe.v2": %q}`, url+"/api/") }))
			host := strings.TrimPrefix(front, "https://")
			w.Store("plain", w.Anchor())
			useSources(w, "hcp://"+host+"/acme", "s3://states/")
			setEnv(w, map[string]string{strings.Replace(o.variable, o.host[len("127.0.0.1"):], host[len("127.0.0.1"):], 1): hcpToken})
			says(w, w.Expect(Gap("state-unreadable")).Gaps, "another host")
			w.Equal("sent elsewhere", elsewhere.Authorizations(), []string{})
		},
	}.Run(t)
}

// A server need not say in a listing which state is current, or what a run is doing.
func TestHCPWithAndWithoutDetail(t *testing.T) {
	cases := Cases{}
	for _, terse := range []bool{false, true} {
		setup := func(w *World) organisation {
			o := useHCP(w)
			if o.Workspace("unused"); terse {
				o.BeTerse()
			}
			return o
		}
		cases[fmt.Sprint("only a run that applies is a lock, terse=", terse)] = func(w *World) {
			state, finding := doomed(w.A2)
			net := setup(w).Workspace("net").Put(state)
			net.LockByUser()
			w.Expect(finding)
			net.LockByRun("planned", time.Now())
			w.Expect(finding)
			net.LockByRun("applying", time.Now())
			w.Equal("transient", w.Expect(Gap("state-locked")).Gaps[0].Transient, true)
			net.LockByRun("applying", time.Now().Add(-3*time.Hour))
			says(w, w.Expect(finding).Notices, "lock-stale")
		}
		cases[fmt.Sprint("an unchanged state is downloaded once, terse=", terse)] = func(w *World) {
			net, c := setup(w).Workspace("net").Put(stateOf(w.Anchor())), newCollector(w)
			auditWith(w, c, 0)
			auditWith(w, c, 0)
			// Each download is redirected once.
			w.Equal("requests", w.Cloud.Calls("DownloadState"), 2)
			state, _ := doomed(w.A2)
			net.Put(state)
			w.First(auditWith(w, c, 0), "subnet-missing")
		}
	}
	cases.Run(t)
}
