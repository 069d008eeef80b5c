package collect_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/enidrift/enidrift/internal/awsread"
	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/results"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

// scatteredEstate has a finding in each kind of source, and a target that only a remote state declares.
func scatteredEstate(w *World) {
	o := useHCP(w)
	o.BeTerse()
	w.Cloud.Set(func(s *fakeaws.Settings) { s.PageSize = 1 })
	backend := w.Cloud.HTTPBackend("", "")
	useSources(w, "s3://states/", o.location+"/net-*", o.location+"/named", serveTLS(w, backend)+"/net")
	useLockTable(w)

	first, second := w.C.ENI(), w.C.ENI()
	group := w.VPC.TargetGroup("web", 80).Register(first.IP, second.IP)
	w.Store("web", Declare(group, first.IP)...)
	w.Bucket.Lock(StateKey("web"), fakeaws.OperationPlan, time.Now())
	o.Workspace("named").Put(stateOf(w.Anchor())).LockByRun("planning", time.Now())
	missing := func(subnet *fakeaws.Subnet, more ...fakeaws.Resource) []byte {
		defer subnet.Delete()
		return stateOf(append(more, subnet.Record("aws_subnet.s"+subnet.ID[7:]))...)
	}
	o.Workspace("net-a").Put(missing(w.A, group.RecordTarget("aws_lb_target_group_attachment.b", second.IP)))
	backend.Put("/net", missing(w.B))
	w.Bucket.Put(StateKey("secret"), fakeaws.Encryption{KMS: w.Home}.Encrypt(missing(w.A2)))
}

// The calls that check AWS itself have their own matrix, beside the command line.
func TestFaultMatrixOfSources(t *testing.T) {
	t.Parallel()
	var faults []fakeaws.Fault
	for _, action := range []string{"Decrypt", "GetState", "Discover", "ListWorkspaces", "ReadWorkspace", "ReadRun", "ReadStateVersion", "DownloadState"} {
		for _, kind := range fakeaws.FaultKinds() {
			if kind != fakeaws.LaterPagesLost || action == "ListWorkspaces" {
				faults = append(faults, fakeaws.Fault{Kind: kind, Action: action})
			}
		}
	}
	// The cases mostly wait, so many run at once.
	awsread.Parallel(24, faults, func(fault fakeaws.Fault) {
		t.Run(fmt.Sprint(fault.Action, "/", fault.Kind), func(t *testing.T) {
			w := NewWorld(t)
			scatteredEstate(w)
			truth := w.Expect(Warning("subnet-missing", w.A.ID, w.B.ID, w.A2.ID))
			w.Cloud.Inject(fault)
			w.Collect.AWS.CallTimeout = time.Second
			got := w.Audit()
			w.NoneEnded("under the fault", truth, got)
			for _, f := range got.Findings {
				// A target that an unread state may declare is mentioned at info.
				if f.Severity != results.Info && !slices.ContainsFunc(truth.Findings, func(genuine results.Finding) bool { return genuine.Fingerprint == f.Fingerprint }) {
					t.Errorf("false finding: %+v", f)
				}
			}
			// A busy machine may time out an earlier call instead.
			if !slices.ContainsFunc(got.Gaps, func(g results.Gap) bool {
				return strings.HasSuffix(g.Call, ":"+fault.Action) && strings.Contains(g.Message, g.Call) || g.Reason == "timeout"
			}) {
				t.Errorf("no gap names the call: %+v", got.Gaps)
			}
			hides(w, got, hcpToken, fakeaws.HCPDownloadSecret)
		})
	})
}

func TestPassingFaultsOfSourcesAreRetried(t *testing.T) {
	cases := Cases{}
	for _, kind := range []fakeaws.FaultKind{fakeaws.Throttled, fakeaws.ServerError, fakeaws.CutMidBody} {
		cases[kind.String()] = func(w *World) {
			scatteredEstate(w)
			w.Collect.AWS.CallTimeout = 5 * time.Second
			for _, action := range []string{"Decrypt", "GetState", "Discover", "ListWorkspaces", "ReadRun", "ReadStateVersion", "DownloadState"} {
				w.Cloud.Inject(fakeaws.Fault{Kind: kind, Action: action, Times: 1})
			}
			w.Expect(Warning("subnet-missing", w.A.ID, w.B.ID, w.A2.ID))
		}
	}
	cases.Run(t)
}
