package fakeaws

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"net/http"
	"strconv"
	"strings"
)

const requestID = "00000000-0000-4000-8000-000000000000"

// document writes XML by hand: encoding/xml's reflection would dominate the
// cost of large pages.
type document struct{ bytes.Buffer }

func newDocument(root, namespace string) *document {
	d := &document{}
	d.WriteString(xml.Header + "<" + root + ` xmlns="` + namespace + `">`)
	return d
}

func (d *document) open(name string) {
	d.WriteByte('<')
	d.WriteString(name)
	d.WriteByte('>')
}

func (d *document) close(name string) {
	d.WriteString("</")
	d.WriteString(name)
	d.WriteByte('>')
}

func (d *document) text(name, value string) {
	d.open(name)
	if strings.ContainsAny(value, "<>&\r") {
		_ = xml.EscapeText(d, []byte(value)) // A buffer cannot fail.
	} else {
		d.WriteString(value)
	}
	d.close(name)
}

// optional leaves the element out when the value is empty.
func (d *document) optional(name, value string) {
	if value != "" {
		d.text(name, value)
	}
}

func (d *document) flag(name string, value bool) { d.text(name, strconv.FormatBool(value)) }

func (d *document) number(name string, value int) { d.text(name, strconv.Itoa(value)) }

func (d *document) nest(name string, content func()) {
	d.open(name)
	content()
	d.close(name)
}

func (d *document) texts(list, member string, values []string) {
	d.open(list)
	for _, v := range values {
		d.text(member, v)
	}
	d.close(list)
}

func (d *document) finish(root string) reply {
	d.close(root)
	return newReply(http.StatusOK, "text/xml;charset=UTF-8", d.Bytes())
}

func each[T any](d *document, list, member string, items []T, write func(T)) {
	d.open(list)
	for _, item := range items {
		d.open(member)
		write(item)
		d.close(member)
	}
	d.close(list)
}

// queryReply wraps a result as STS, ELBv2 and Auto Scaling do.
func (r *request) queryReply(namespace string, result func(*document)) reply {
	d := newDocument(r.Action+"Response", namespace)
	d.nest(r.Action+"Result", func() { result(d) })
	d.nest("ResponseMetadata", func() { d.text("RequestId", requestID) })
	return d.finish(r.Action + "Response")
}

func jsonReply(status int, contentType string, value any) reply {
	body, err := json.Marshal(value)
	if err != nil {
		misuse("encoding a reply: %v", err)
	}
	return newReply(status, contentType, body)
}

// apiError is an AWS error before it takes its service's wire form.
type apiError struct {
	status        int
	code, message string
}

func badRequest(code, format string, args ...any) *apiError {
	return &apiError{http.StatusBadRequest, code, fmt.Sprintf(format, args...)}
}

func (r *request) fail(e *apiError) reply {
	d := &document{}
	detail := func() {
		d.text("Code", e.code)
		d.text("Message", e.message)
	}
	switch r.Service {
	case serviceDynamoDB:
		return dynamoReply(e.status, map[string]string{"__type": "com.amazonaws.dynamodb.v20120810#" + e.code, "message": e.message})
	case serviceKMS, serviceCloudTrail, serviceResolver:
		return jsonReply(e.status, "application/x-amz-json-1.1", map[string]string{"__type": e.code, "message": e.message})
	case serviceS3:
		d.nest("Error", detail)
	case serviceEC2:
		d.nest("Response", func() {
			d.nest("Errors", func() { d.nest("Error", detail) })
			d.text("RequestID", requestID)
		})
	default:
		d.nest("ErrorResponse", func() {
			d.nest("Error", detail)
			d.text("RequestId", requestID)
		})
	}
	return newReply(e.status, "text/xml", d.Bytes())
}

func (r *request) unknownAction() reply {
	return r.fail(badRequest("InvalidAction", "The action %s is not valid for this web service.", r.Action))
}

// cursor is a place in a listing. It names the last item served and not an
// offset, so that a change between pages skips and repeats nothing.
type cursor struct {
	after  string
	primed bool // the empty page before this place has been served
}

func (c cursor) String() string {
	return base64.RawURLEncoding.EncodeToString([]byte(strconv.FormatBool(c.primed) + ":" + c.after))
}

func parseCursor(token string) (c cursor, ok bool) {
	if token == "" {
		return cursor{}, true
	}
	raw, err := base64.RawURLEncoding.DecodeString(token)
	primed, after, found := strings.Cut(string(raw), ":")
	return cursor{after, primed == "true"}, err == nil && found
}

// capped applies Settings.PageSize to a limit, where zero means no limit.
func (r *request) capped(limit int) int {
	if size := r.settings.PageSize; size > 0 && (limit == 0 || size < limit) {
		return size
	}
	return limit
}

// page returns the page of matching items that r asks for, and the next token.
// items are in creation order. ok is false for a token that the fake never gave.
func page[T resource](r *request, items []T, limit int, match func(T) bool) (found []T, next string, ok bool) {
	at, ok := parseCursor(r.token())
	if !ok {
		return nil, "", false
	}
	if r.settings.EmptyPages && !at.primed {
		return nil, cursor{at.after, true}.String(), true
	}
	after, _ := strconv.Atoi(at.after) // The first page has none, and starts from 0.
	start, _ := position(items, after+1)
	limit = r.capped(limit)
	for _, item := range items[start:] {
		if !match(item) {
			continue
		}
		if limit > 0 && len(found) == limit {
			return found, cursor{after: strconv.Itoa(found[limit-1].meta().seq)}.String(), true
		}
		found = append(found, item)
	}
	return found, "", true
}
