package changes_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/enidrift/enidrift/internal/collect"
	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/results"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestMain(m *testing.M) { Main(m) }

const (
	alice = "arn:aws:sts::111111111111:assumed-role/admin/alice"
	bob   = "arn:aws:iam::111111111111:user/bob"
)

func ago(minutes int) time.Time {
	return time.Now().Add(-time.Duration(minutes) * time.Minute).Truncate(time.Second).UTC()
}

// search audits, looks up every incident over the last hour, and checks that the verdicts stay as they were.
func search(ctx context.Context, w *World) *judge.Report {
	w.Helper()
	report, since := w.Audit(), map[string]time.Time{}
	for _, in := range report.Incidents {
		since[in.ID] = ago(60)
	}
	findings, gaps := slices.Clone(report.Findings), slices.Clone(report.Gaps)
	c, err := collect.New(w.Collect)
	if err != nil {
		w.Fatalf("%v", err)
	}
	c.FindChanges(ctx, &report.Report, since)
	w.Equal("findings", report.Findings, findings)
	w.Equal("gaps", report.Gaps, gaps)
	return report
}

func change(w *World) *results.Change { return w.Incident(search(w.Context(), w)).Change }

// moved builds a path and moves its endpoint. The request is that of the move.
func moved(w *World) (l *Link, request string) {
	l = w.StoreLink(w.Link())
	l.Endpoint.Move(w.A2, w.B2)
	return l, modify(l.Endpoint.ID, fmt.Sprintf(`"AddSubnetId":[{"tag":1,"content":%q},{"tag":2,"content":%q}],`+
		`"RemoveSubnetId":[{"tag":1,"content":%q},{"tag":2,"content":%q}]`, w.A2.ID, w.B2.ID, w.A.ID, w.B.ID))
}

func modify(endpoint, what string) string {
	return fmt.Sprintf(`{"ModifyVpcEndpointRequest":{"VpcEndpointId":%q,%s}}`, endpoint, what)
}

func TestOnlyTheCallThatDidItIsNamed(t *testing.T) {
	Cases{
		"a move among failed, older and unrelated calls": func(w *World) {
			l, request := moved(w)
			at := ago(10)
			w.Cloud.Set(func(s *fakeaws.Settings) { s.PageSize = 3 })
			for _, e := range []fakeaws.Event{
				{Time: at, Identity: alice, Console: true, Request: request},
				{Time: ago(20), Identity: bob, Request: request},
				{Time: ago(1), Identity: bob, Request: request, ErrorCode: "Client.UnauthorizedOperation"},
				{Time: ago(2), Identity: bob, Request: modify(l.Endpoint.ID, `"PolicyDocument":"{}"`)},
				{Time: ago(3), Identity: bob, Request: strings.Replace(request, l.Endpoint.ID, l.Endpoint.ID+"0", 1)},
				{Time: ago(4), Identity: bob},
				{Time: ago(30)}, {Time: ago(31)},
			} {
				e.Name = "ModifyVpcEndpoint"
				w.Home.LogEvent(e)
			}
			w.Equal("change", change(w), &results.Change{Call: "ModifyVpcEndpoint", Time: at, Identity: alice, Via: "console"})
			w.Equal("pages read of three", w.Cloud.Calls("LookupEvents"), 2)
		},
		"a call from before the path was last sound": func(w *World) {
			l, request := moved(w)
			w.Home.LogEvent(fakeaws.Event{Name: "ModifyVpcEndpoint", Time: ago(61), Identity: bob, Request: request})
			w.Equal("change", change(w), &results.Change{Lookup: "aws cloudtrail lookup-events --lookup-attributes AttributeKey=EventName,AttributeValue=ModifyVpcEndpoint" +
				" --region us-east-1 --query 'Events[?contains(CloudTrailEvent, `\"" + l.Endpoint.ID + "\"`)]'"})
		},
		"a deletion that failed for this endpoint": func(w *World) {
			l := w.StoreLink(w.Link())
			l.Endpoint.Delete()
			request := fmt.Sprintf(`{"DeleteVpcEndpointsRequest":{"VpcEndpointId":{"tag":1,"content":%q}}}`, l.Endpoint.ID)
			w.Home.LogEvent(fakeaws.Event{Name: "DeleteVpcEndpoints", Time: ago(5), Identity: alice, Request: request, UserAgent: fakeaws.AgentTerraform,
				Response: `{"DeleteVpcEndpointsResponse":{"unsuccessful":""}}`})
			w.Home.LogEvent(fakeaws.Event{Name: "DeleteVpcEndpoints", Identity: bob, Request: request,
				Response: fmt.Sprintf(`{"DeleteVpcEndpointsResponse":{"unsuccessful":{"item":{"resourceId":%q}}}}`, l.Endpoint.ID)})
			got := change(w)
			w.Equal("who", []string{got.Identity, got.Via}, []string{alice, "Terraform"})
		},
		"the same address in another group": func(w *World) {
			l := w.StoreLink(w.Link())
			l.Group.Deregister(l.IPs[0])
			request := func(group, ip string) string {
				return fmt.Sprintf(`{"targetGroupArn":%q,"targets":[{"id":%q,"port":443}]}`, group, ip)
			}
			w.Home.LogEvent(fakeaws.Event{Name: "DeregisterTargets", Identity: bob, Request: request(w.Web().ARN, l.IPs[0])})
			w.Home.LogEvent(fakeaws.Event{Name: "DeregisterTargets", Identity: bob, Request: request(l.Group.ARN, l.IPs[0]+"1")})
			w.Home.LogEvent(fakeaws.Event{Name: "DeregisterTargets", Time: ago(5), Identity: alice, Request: request(l.Group.ARN, l.IPs[0]), UserAgent: "[" + fakeaws.AgentCLI + "]", Console: true})
			got := change(w)
			w.Equal("who", []string{got.Identity, got.Via}, []string{alice, "CLI"})
		},
		"dead targets whose endpoint's own state is up to date, in the endpoint's account": func(w *World) {
			hub := NewNetwork(w.Other(), "10.9")
			l := w.StoreLink(w.LinkTo(hub.VPC.Endpoint("sqs", hub.A)))
			w.Remembered = w.Quiet().Coverage.Addresses()
			l.Endpoint.Move(hub.A2)
			w.Store("network", l.Upstream()...)
			hub.VPC.Owner.LogEvent(fakeaws.Event{Name: "ModifyVpcEndpoint", InvokedBy: "cloudformation.amazonaws.com", Identity: alice,
				Request: modify(l.Endpoint.ID, fmt.Sprintf(`"AddSubnetId":{"tag":1,"content":%q}`, hub.A2.ID))})
			got := change(w)
			w.Equal("who", []string{got.Identity, got.Via}, []string{"cloudformation.amazonaws.com as " + alice, ""})
		},
		"incidents share a search": func(w *World) {
			var records []fakeaws.Resource
			for i := range 5 {
				e := w.VPC.Endpoint("sqs", w.A)
				records = append(records, e.Record(fmt.Sprintf("aws_vpc_endpoint.e[%d]", i)))
				e.Delete()
				w.Home.LogEvent(fakeaws.Event{Name: "DeleteVpcEndpoints", Identity: e.ID, Request: fmt.Sprintf(`{"id":%q}`, e.ID)})
			}
			w.Store("network", records...)
			report := search(w.Context(), w)
			w.Equal("incidents and calls", []int{len(report.Incidents), w.Cloud.Calls("LookupEvents")}, []int{5, 1})
			for _, in := range report.Incidents {
				w.Equal("who", in.Change.Identity, in.Resource)
			}
		},
	}.Run(t)
}

func TestASearchThatCannotFinishSaysSo(t *testing.T) {
	all := Cases{
		"off": func(w *World) {
			moved(w)
			w.Collect.Checks = collect.Checks{"changes": "off"}
			w.Equal("change and calls", []any{change(w) == nil, w.Cloud.Calls("LookupEvents")}, []any{true, 0})
		},
		"out of time, at one call a second whatever the budget": func(w *World) {
			moved(w)
			w.Collect.AWS.Budget = 1
			w.Cloud.Set(func(s *fakeaws.Settings) { s.PageSize, s.RateLimits = 2, true })
			for range 100 {
				w.Home.LogEvent(fakeaws.Event{Name: "ModifyVpcEndpoint"})
			}
			ctx, cancel := context.WithTimeout(w.Context(), 2900*time.Millisecond)
			defer cancel()
			got := w.Incident(search(ctx, w)).Change
			w.Equal("cut short, calls within the limit", []bool{got.CutShort, w.Cloud.Calls("LookupEvents") <= 3}, []bool{true, true})
		},
	}
	for _, kind := range fakeaws.FaultKinds() {
		all[kind.String()] = func(w *World) {
			_, request := moved(w)
			w.Collect.Checks = collect.Checks{"changes": "required"}
			w.Cloud.Set(func(s *fakeaws.Settings) { s.PageSize = 1 })
			w.Home.LogEvent(fakeaws.Event{Name: "ModifyVpcEndpoint", Time: ago(5), Identity: alice, Request: request})
			w.Home.LogEvent(fakeaws.Event{Name: "ModifyVpcEndpoint"})
			w.Cloud.Inject(fakeaws.Fault{Kind: kind, Action: "LookupEvents"})
			ctx, cancel := context.WithCancel(w.Context())
			defer cancel()
			if kind != fakeaws.Denied {
				// This stands in for the search's own limit, which would take long.
				w.Cloud.OnRequest(func(r fakeaws.Request) {
					if r.Action == "LookupEvents" {
						time.AfterFunc(1500*time.Millisecond, cancel)
					}
				})
			}

			report := search(ctx, w)
			if got := w.Incident(report).Change; kind == fakeaws.Denied {
				w.Equal("change, notice and skipped check", []any{got == nil, report.Notices[0].Reason, report.SkippedChecks},
					[]any{true, results.NoticeCheckNotPermitted, []results.SkippedCheck{{Check: "changes", Denied: []string{"cloudtrail:LookupEvents"}}}})
			} else {
				w.Equal("call, cut short and command", []any{got.Call, got.CutShort, got.Lookup != ""}, []any{"", true, true})
			}
		}
	}
	all.Run(t)
}
