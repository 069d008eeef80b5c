package fakeaws_test

import (
	"context"
	"errors"
	"io"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/enidrift/enidrift/internal/fakeaws"
)

func TestFaultsInEveryService(t *testing.T) {
	e, ctx := start(t), t.Context()
	cfg := e.config(owner, region)
	e.Bucket(*bucketName, region)
	lock := &dynamodb.GetItemInput{TableName: &e.home.LockTable("locks").Name, Key: map[string]types.AttributeValue{"LockID": &types.AttributeValueMemberS{Value: "x"}}}
	for action, c := range map[string]struct {
		call  func() string
		codes [4]string
	}{
		"DescribeSubnets": {
			func() string { return code(e.ec2.DescribeSubnets(ctx, nil)) },
			[4]string{"UnauthorizedOperation", "RequestLimitExceeded", "InternalError", "RequestExpired"},
		},
		"DescribeTargetGroups": {
			func() string { return code(elb.NewFromConfig(cfg).DescribeTargetGroups(ctx, nil)) },
			[4]string{"AccessDenied", "ThrottlingException", "InternalFailure", "ExpiredToken"},
		},
		"GetCallerIdentity": {
			func() string { return code(sts.NewFromConfig(cfg).GetCallerIdentity(ctx, nil)) },
			[4]string{"AccessDenied", "Throttling", "InternalFailure", "ExpiredToken"},
		},
		"ListObjectsV2": {
			func() string {
				return code(s3.NewFromConfig(cfg).ListObjectsV2(ctx, &s3.ListObjectsV2Input{Bucket: bucketName}))
			},
			[4]string{"AccessDenied", "SlowDown", "InternalError", "ExpiredToken"},
		},
		"GetItem": {
			func() string { return code(dynamodb.NewFromConfig(cfg).GetItem(ctx, lock)) },
			[4]string{"AccessDeniedException", "ThrottlingException", "InternalServerError", "ExpiredTokenException"},
		},
	} {
		for i, kind := range []fakeaws.FaultKind{fakeaws.Denied, fakeaws.Throttled, fakeaws.ServerError, fakeaws.Expired, fakeaws.Cut, fakeaws.CutMidBody} {
			remove := e.Inject(fakeaws.Fault{Action: action, Kind: kind})
			if got := c.call(); i < len(c.codes) {
				equal(t, action+" "+kind.String(), got, c.codes[i])
			} else if got == "" {
				t.Errorf("%s succeeded though %s", action, kind)
			}
			remove()
		}
		equal(t, action+" afterwards", c.call(), "")
		equal(t, action+" calls", e.Calls(action), 7)
	}
	equal(t, "totals", []int{e.Calls(""), e.CallsBy(guest, ""), e.ThrottledCalls(), len(e.CallCounts())}, []int{35, 0, 5, 5})
	e.ResetCalls()
	equal(t, "after a reset", e.Calls("")+e.ThrottledCalls(), 0)
}

func TestFaultSelectors(t *testing.T) {
	e, ctx := start(t), t.Context()
	e.Inject(fakeaws.Fault{Kind: fakeaws.Denied, Account: owner, After: 1, Times: 2})
	var got []string
	for range 4 {
		must(ec2.NewFromConfig(e.config(guest, region)).DescribeVpcs(ctx, nil))
		got = append(got, code(e.ec2.DescribeVpcs(ctx, nil)))
	}
	equal(t, "codes", got, []string{"", "UnauthorizedOperation", "UnauthorizedOperation", ""})

	e.Set(func(s *fakeaws.Settings) { s.PageSize = 2 })
	e.Inject(fakeaws.Fault{Kind: fakeaws.LaterPagesLost})
	first := must(e.ec2.DescribeSubnets(ctx, nil))
	equal(t, "second page", code(e.ec2.DescribeSubnets(ctx, &subnetQuery{NextToken: first.NextToken})), "InternalError")

	e.Inject(fakeaws.Fault{Kind: fakeaws.CutMidBody, Key: "cut"})
	for key, want := range map[string]error{"cut": io.ErrUnexpectedEOF, "whole": nil} {
		e.Bucket(*bucketName, region).Put(key, []byte("0123456789"))
		out := must(s3.NewFromConfig(e.config(owner, region)).GetObject(ctx, &s3.GetObjectInput{Bucket: bucketName, Key: aws.String(key)}))
		if _, err := io.ReadAll(out.Body); !errors.Is(err, want) {
			t.Errorf("reading %s: got %v, want %v", key, err, want)
		}
	}
}

func TestHangEndsWithTheClientOrTheCloud(t *testing.T) {
	e := start(t)
	e.Inject(fakeaws.Fault{Kind: fakeaws.Hang})
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := e.ec2.DescribeVpcs(ctx, nil); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, want the deadline", err)
	}
	e.OnRequest(func(fakeaws.Request) { time.AfterFunc(20*time.Millisecond, e.Close) })
	if _, err := e.ec2.DescribeVpcs(t.Context(), nil); err == nil {
		t.Error("a hung call succeeded on Close")
	}
}

func TestHookAndLatency(t *testing.T) {
	e := start(t)
	const latency = 30 * time.Millisecond
	e.Set(func(s *fakeaws.Settings) { s.Latency = latency })
	e.OnRequest(func(r fakeaws.Request) {
		equal(t, "request", []string{r.Service, r.Action, r.Account, r.Region}, []string{"ec2", "DescribeSubnets", owner, region})
		e.a.Delete()
	})
	began := time.Now()
	equal(t, "subnets", len(must(e.ec2.DescribeSubnets(t.Context(), nil)).Subnets), 2)
	equal(t, "delayed", time.Since(began) >= latency, true)
}

func TestRateLimits(t *testing.T) {
	e, ctx := start(t), t.Context()
	e.Set(func(s *fakeaws.Settings) { s.RateLimits = true })
	equal(t, "bursts", []int{e.home.TakeTokens("DescribeSubnets", 1000), e.home.TakeTokens("DescribeTargetHealth", 1000)}, []int{100, 40})
	equal(t, "another EC2 action", code(e.ec2.DescribeVpcs(ctx, nil)), "")
	equal(t, "another account", code(ec2.NewFromConfig(e.config(guest, region)).DescribeSubnets(ctx, nil)), "")

	// The hook drains the buckets just before each call, and a stall on a busy
	// machine could still refill them, so a call gets several chances to fail.
	e.OnRequest(func(fakeaws.Request) {
		e.home.TakeTokens("DescribeSubnets", 1000)
		e.home.TakeTokens("DescribeTargetHealth", 1000)
	})
	for want, call := range map[string]func() string{
		"RequestLimitExceeded": func() string { return code(e.ec2.DescribeSubnets(ctx, nil)) },
		"ThrottlingException":  func() string { return code(elb.NewFromConfig(e.config(owner, region)).DescribeTargetGroups(ctx, nil)) },
	} {
		var got string
		for i := 0; i < 10 && got == ""; i++ {
			got = call()
		}
		equal(t, "code", got, want)
	}
	equal(t, "throttled", e.ThrottledCalls(), 2)
	e.OnRequest(nil)
	time.Sleep(60 * time.Millisecond)
	equal(t, "refilled", code(e.ec2.DescribeSubnets(ctx, nil)), "")
}

func TestChangesWhileServing(t *testing.T) {
	e := start(t)
	ep := e.vpc.Endpoint("sts", e.a)
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			for range 10 {
				ep.Move(e.b).Move(e.a).Tag("k", "v")
				fakeaws.NewState(ep.Record("aws_vpc_endpoint.x")).JSON()
				equal(t, "ENIs", len(eniIDs(t, e.ec2, nil)), 1)
			}
		})
	}
	wg.Wait()
}

func TestRepliesThatAreNotReplies(t *testing.T) {
	e := start(t)
	e.Bucket(*bucketName, region).Put("key", []byte("0123456789"))
	for kind, want := range map[fakeaws.FaultKind]string{fakeaws.EmptyBody: "", fakeaws.ForeignBody: "<html><h", fakeaws.Drip: "01234   "} {
		remove := e.Inject(fakeaws.Fault{Kind: kind})
		out := must(s3.NewFromConfig(e.config(owner, region)).GetObject(t.Context(), &s3.GetObjectInput{Bucket: bucketName, Key: aws.String("key")}))
		equal(t, kind.String(), string(must(io.ReadAll(io.LimitReader(out.Body, 8)))), want)
		equal(t, kind.String()+" has an ETag", out.ETag != nil, kind == fakeaws.Drip)
		_ = out.Body.Close()
		remove()
	}
}
