package fakeaws

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

const maxEventPage = 50

// User agents, in the forms that real records have.
const (
	AgentTerraform = "APN/1.0 HashiCorp/1.0 Terraform/1.15.5 (+https://www.terraform.io) terraform-provider-aws/6.46.0"
	AgentCLI       = "aws-cli/2.17.0 md/awscrt#0.20.11 ua/2.0 os/linux#6.1"
)

// Event is an API call in CloudTrail's history. The builders record none by themselves.
type Event struct {
	Name string
	Time time.Time // zero means now
	// Identity is the caller's ARN, and InvokedBy the service that acted for it. Either can be empty.
	Identity, InvokedBy string
	UserAgent           string
	Console             bool
	ErrorCode           string
	// Request and Response are JSON, as in requestParameters and responseElements. Empty means null.
	Request, Response string
}

// LogEvent adds a call to the region's event history.
func (g *Region) LogEvent(e Event) {
	defer g.cloud.lock()()
	e.Time = cmp.Or(e.Time, time.Now()).Truncate(time.Second)
	newer := func(other Event, at time.Time) int { return at.Compare(other.Time) }
	i, _ := slices.BinarySearchFunc(g.events, e.Time, newer)
	g.events = slices.Insert(g.events, i, e)
}

type eventLookup struct {
	LookupAttributes []struct{ AttributeKey, AttributeValue string }
	StartTime        float64
	MaxResults       int
	NextToken        string
}

// identifyCloudTrail puts the event name, start and token of a lookup into Params.
func identifyCloudTrail(r *request) {
	target := r.http.Header.Get("X-Amz-Target")
	r.Action = target[strings.LastIndex(target, ".")+1:]
	var in eventLookup
	_ = json.Unmarshal(r.body, &in) // What is malformed counts as absent.
	r.Params = url.Values{"StartTime": {strconv.Itoa(int(in.StartTime))}, "MaxResults": {strconv.Itoa(in.MaxResults)}, "NextToken": {in.NextToken}}
	for _, attribute := range in.LookupAttributes {
		r.Params.Add(attribute.AttributeKey, attribute.AttributeValue)
	}
}

func (g *Region) serveCloudTrail(r *request) reply {
	if r.Action != "LookupEvents" {
		return r.unknownAction()
	}
	// A parameter that is absent is 0.
	start, _ := strconv.ParseInt(r.Params.Get("StartTime"), 10, 64)
	limit, _ := strconv.Atoi(r.Params.Get("MaxResults"))
	from, _ := strconv.Atoi(r.token())
	switch {
	case len(r.Params["EventName"]) != 1:
		return r.fail(badRequest("InvalidLookupAttributesException", "The fake looks up by one event name"))
	case limit > maxEventPage:
		return r.fail(badRequest("InvalidMaxResultsException", "MaxResults must be at most %d", maxEventPage))
	}

	matching := slices.DeleteFunc(slices.Clone(g.events), func(e Event) bool { return e.Name != r.Params.Get("EventName") || e.Time.Unix() < start })
	to := min(from+r.capped(cmp.Or(limit, maxEventPage)), len(matching))
	listed := []fields{}
	for _, e := range matching[min(from, to):to] {
		listed = append(listed, fields{"EventName": e.Name, "EventTime": e.Time.Unix(), "CloudTrailEvent": g.eventRecord(e)})
	}
	out := fields{"Events": listed}
	if to < len(matching) {
		out["NextToken"] = strconv.Itoa(to)
	}
	return jsonReply(http.StatusOK, "application/x-amz-json-1.1", out)
}

func (g *Region) eventRecord(e Event) string {
	identity := fields{"arn": e.Identity, "invokedBy": e.InvokedBy}
	record := fields{"eventName": e.Name, "eventTime": e.Time.UTC(), "awsRegion": g.Name, "userIdentity": identity, "userAgent": e.UserAgent, "errorCode": e.ErrorCode,
		"requestParameters": json.RawMessage(cmp.Or(e.Request, "null")), "responseElements": json.RawMessage(cmp.Or(e.Response, "null"))}
	if e.Console {
		record["sessionCredentialFromConsole"] = "true"
	}
	for _, object := range []fields{identity, record} {
		maps.DeleteFunc(object, func(_ string, value any) bool { return value == "" })
	}
	return string(jsonReply(http.StatusOK, "", record).body)
}
