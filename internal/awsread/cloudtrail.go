package awsread

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudtrail"
	"github.com/aws/aws-sdk-go-v2/service/cloudtrail/types"

	"github.com/enidrift/enidrift/internal/inventory"
)

const eventPageSize = 50

// EventQuery asks for the calls of one name since some time. It starts at the newest.
type EventQuery struct {
	Scope inventory.Scope
	Name  string
	Since time.Time

	token *string
}

// GlobalRegion returns the region in which CloudTrail records the calls of a global service such as Route 53.
func GlobalRegion(region string) string {
	if partition := inventory.Partition(region); partition != "aws-cn" {
		return defaultRegions[partition]
	}
	return "cn-northwest-1"
}

// NextEvents returns the successful calls on a query's next page, newest first, and whether another page follows.
func (s *Session) NextEvents(ctx context.Context, q *EventQuery) (events []inventory.Event, more bool, err error) {
	clients, err := s.scoped(ctx, q.Scope)
	if err != nil {
		return nil, false, err
	}
	out, err := invoke(ctx, s, clients.request(LookupEvents, cloudTrailBucket), clients.cloudtrail.LookupEvents, &cloudtrail.LookupEventsInput{
		LookupAttributes: []types.LookupAttribute{{AttributeKey: types.LookupAttributeKeyEventName, AttributeValue: &q.Name}},
		StartTime:        &q.Since, MaxResults: aws.Int32(eventPageSize), NextToken: q.token})
	if err != nil {
		return nil, false, err
	}
	for _, listed := range out.Events {
		var record eventRecord
		if json.Unmarshal([]byte(aws.ToString(listed.CloudTrailEvent)), &record) != nil {
			return events, false, &Failure{Reason: ReasonAWS, Call: LookupEvents, Message: LookupEvents + " gave an event that could not be read."}
		}
		if record.ErrorCode == "" && record.ErrorMessage == "" {
			events = append(events, record.event(aws.ToString(listed.EventName), aws.ToTime(listed.EventTime)))
		}
	}
	q.token = out.NextToken
	return events, aws.ToString(q.token) != "", nil
}

// probeEvents tries the permission with a search that finds nothing.
func (b *batch) probeEvents(ctx context.Context) {
	_, _, err := b.NextEvents(ctx, &EventQuery{Scope: b.scope, Name: b.questions[0].Key, Since: time.Now().Add(-time.Minute)})
	b.settle(b.questions, nil, err)
}

// eventRecord is the part of CloudTrail's JSON record that is used. Each API shapes its request in its own way.
type eventRecord struct {
	ErrorCode, ErrorMessage, UserAgent  string
	SessionCredentialFromConsole        any
	UserIdentity                        struct{ ARN, UserName, PrincipalID, AccountID, InvokedBy string }
	RequestParameters, ResponseElements any
}

func (r *eventRecord) event(name string, at time.Time) inventory.Event {
	who := r.UserIdentity
	return inventory.Event{Name: name, Time: at.UTC(), Identity: cmp.Or(who.ARN, who.UserName, who.PrincipalID, who.AccountID), InvokedBy: who.InvokedBy,
		UserAgent: r.UserAgent, Console: r.SessionCredentialFromConsole == "true" || r.SessionCredentialFromConsole == true,
		Request: paramsOf("", r.RequestParameters), Response: paramsOf("", r.ResponseElements)}
}

// paramsOf converts a decoded JSON value.
func paramsOf(key string, value any) inventory.Params {
	p := inventory.Params{Key: strings.ToLower(key)}
	switch v := value.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			p.Members = append(p.Members, paramsOf(name, v[name]))
		}
	case []any:
		for _, item := range v {
			p.Members = append(p.Members, paramsOf("", item))
		}
	case string:
		p.Text = v
	case float64:
		p.Text = strconv.FormatFloat(v, 'f', -1, 64)
	case bool:
		p.Text = strconv.FormatBool(v)
	}
	return p
}
