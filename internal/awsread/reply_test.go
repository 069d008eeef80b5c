package awsread

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/enidrift/enidrift/internal/inventory"
)

// behindProxy sends calls through a server that answers one action with a body of its own.
func (r *rig) behindProxy(action, body string) {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		recorder := httptest.NewRecorder()
		r.ServeHTTP(recorder, req)
		if strings.Contains(recorder.Body.String(), "<"+action+"Response") {
			_, _ = fmt.Fprint(w, body)
			return
		}
		w.WriteHeader(recorder.Code)
		_, _ = recorder.Body.WriteTo(w)
	}))
	r.t.Cleanup(proxy.Close)
	r.reader = New(Options{Config: Loopback(proxy.URL), Budget: 100, CallTimeout: 3 * time.Second})
}

func TestOnlyTheCallsOwnReplyProvesAbsence(t *testing.T) {
	for body, absent := range map[string]int{
		"": 0, " \n": 0, "OK": 0, "{}": 0, "<html><body/></html>": 0, "<!DOCTYPE html><p>Sign in": 0,
		"<DescribeSubnetsResponse><subnetSet/></DescribeSubnetsResponse>":                               0,
		"<Response><Errors><Error><Code>InternalError</Code></Error></Errors></Response>":               0,
		"<DescribeVpcsResponse><requestId>1</requestId><vpcSet>":                                        0,
		"<DescribeVpcsResult><vpcSet/></DescribeVpcsResult>":                                            1,
		"<DescribeVpcsResponse><requestId>1</requestId>":                                                0,
		"<?xml version=\"1.0\"?>\n<DescribeVpcsResponse xmlns=\"x\"><vpcSet/></DescribeVpcsResponse>\n": 1,
	} {
		t.Run(body, func(t *testing.T) {
			r := newRig(t)
			r.behindProxy("DescribeVpcs", body)
			r.want(r.ask(inventory.VPCs.Kind, "", r.vpc.ID), 0, absent, 1-absent)
		})
	}
}

func TestRoleWithoutCredentialsIsAGap(t *testing.T) {
	r := newRig(t)
	r.behindProxy("AssumeRole", "<AssumeRoleResponse><AssumeRoleResult/></AssumeRoleResponse>")
	r.reader.opts.Accounts = map[string]Access{home.Account: {RoleARN: r.AddRole(home.Account, "audit", "")}}
	if gap := r.ask(inventory.VPCs.Kind, "", r.vpc.ID)[0].Gap; gap == nil || !strings.Contains(gap.Message, "not from AWS") {
		t.Errorf("got %+v", gap)
	}
}
