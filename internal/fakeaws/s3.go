package fakeaws

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const s3Namespace = "http://s3.amazonaws.com/doc/2006-03-01/"

var (
	errNoSuchKey    = &apiError{http.StatusNotFound, "NoSuchKey", "The specified key does not exist."}
	errPrecondition = &apiError{http.StatusPreconditionFailed, "PreconditionFailed", "At least one of the pre-conditions you specified did not hold"}

	objectActions = map[string]string{
		http.MethodGet: "GetObject", http.MethodHead: "HeadObject", http.MethodPut: "PutObject", http.MethodDelete: "DeleteObject",
	}
)

func identifyS3(r *request) {
	r.Params = r.http.URL.Query()
	r.Bucket, r.Key, _ = strings.Cut(strings.TrimPrefix(r.http.URL.Path, "/"), "/")
	switch {
	case r.Key != "":
		r.Action = objectActions[r.http.Method]
	case r.http.Method == http.MethodHead:
		r.Action = "HeadBucket"
	case r.Params.Get("list-type") == "2":
		r.Action = "ListObjectsV2"
	}
}

func (c *Cloud) serveS3(r *request) reply {
	if r.Action == "PutObject" || r.Action == "DeleteObject" {
		defer c.lock()()
	} else {
		defer c.rlock()()
	}
	b := c.buckets[r.Bucket]
	if b == nil {
		return r.fail(&apiError{http.StatusNotFound, "NoSuchBucket", "The specified bucket does not exist"})
	}
	return b.serve(r).with("X-Amz-Bucket-Region", b.Region)
}

func (b *Bucket) serve(r *request) reply {
	if r.Region != b.Region {
		return r.fail(&apiError{http.StatusMovedPermanently, "PermanentRedirect", "The bucket you are attempting to access must be addressed using the specified endpoint."})
	}
	if !selects(b.owner, r.Account) || b.denyListing && r.permission() == "s3:ListBucket" {
		return r.deny()
	}
	switch r.Action {
	case "HeadBucket":
		return reply{status: http.StatusOK, header: http.Header{}}
	case "ListObjectsV2":
		return b.list(r)
	case "GetObject", "HeadObject":
		return b.get(r)
	case "PutObject":
		return b.put(r)
	case "DeleteObject":
		b.remove(r.Key)
		return reply{status: http.StatusNoContent, header: http.Header{}}
	}
	return r.fail(&apiError{http.StatusNotImplemented, "NotImplemented", "The fake does not serve this request."})
}

func (o object) matches(condition string) bool {
	return condition == "*" || strings.Trim(condition, `"`) == strings.Trim(o.etag, `"`)
}

func (b *Bucket) get(r *request) reply {
	o, exists := b.objects[r.Key]
	ifMatch := r.http.Header.Get("If-Match")
	switch {
	case !exists && b.denyListing:
		return r.deny()
	case !exists:
		return r.fail(errNoSuchKey)
	case o.customerKey:
		return r.fail(badRequest("InvalidRequest",
			"The object was stored using a form of Server Side Encryption. The correct parameters must be provided to retrieve the object."))
	case ifMatch != "" && !o.matches(ifMatch):
		return r.fail(errPrecondition)
	}
	answer := newReply(http.StatusOK, "application/octet-stream", o.body)
	if o.matches(r.http.Header.Get("If-None-Match")) {
		answer.status, answer.body = http.StatusNotModified, nil
	}
	return answer.with("ETag", o.etag).with("Last-Modified", o.modified.UTC().Format(http.TimeFormat))
}

func (b *Bucket) put(r *request) reply {
	old, exists := b.objects[r.Key]
	ifMatch := r.http.Header.Get("If-Match")
	switch {
	case ifMatch != "" && !exists:
		return r.fail(errNoSuchKey)
	case ifMatch != "" && !old.matches(ifMatch), exists && old.matches(r.http.Header.Get("If-None-Match")):
		return r.fail(errPrecondition)
	}
	body := r.body
	if strings.Contains(r.http.Header.Get("Content-Encoding"), "aws-chunked") {
		// aws-chunked is HTTP's chunked coding, with the checksum as a trailer.
		var err error
		if body, err = io.ReadAll(httputil.NewChunkedReader(bytes.NewReader(body))); err != nil {
			return r.fail(badRequest("IncompleteBody", "The request body terminated unexpectedly"))
		}
	}
	o := newObject(body)
	b.store(r.Key, o)
	return reply{status: http.StatusOK, header: http.Header{}}.with("ETag", o.etag)
}

type listing struct {
	keys, folders []string
	next          string
}

func (b *Bucket) list(r *request) reply {
	at, ok := parseCursor(r.token())
	if !ok {
		return r.fail(badRequest("InvalidArgument", "The continuation token provided is incorrect"))
	}
	if r.token() == "" {
		at.after = r.Params.Get("start-after")
	}
	limit := 1000
	if n, err := strconv.Atoi(r.Params.Get("max-keys")); err == nil && n > 0 {
		limit = min(limit, n)
	}
	prefix := r.Params.Get("prefix")
	found := listing{next: cursor{at.after, true}.String()}
	if !r.settings.EmptyPages || at.primed {
		found = b.scan(prefix, r.Params.Get("delimiter"), at.after, r.capped(limit))
	}

	encode := func(s string) string { return s }
	d := newDocument("ListBucketResult", s3Namespace)
	if r.Params.Get("encoding-type") == "url" {
		encode = func(s string) string { return strings.ReplaceAll(url.QueryEscape(s), "%2F", "/") }
		d.text("EncodingType", "url")
	}
	d.text("Name", b.Name)
	d.text("Prefix", encode(prefix))
	d.number("KeyCount", len(found.keys)+len(found.folders))
	d.number("MaxKeys", limit)
	d.flag("IsTruncated", found.next != "")
	d.optional("NextContinuationToken", found.next)
	for _, key := range found.keys {
		o := b.objects[key]
		d.nest("Contents", func() {
			d.text("Key", encode(key))
			d.text("LastModified", o.modified.UTC().Format("2006-01-02T15:04:05")+".000Z")
			d.text("ETag", o.etag)
			d.number("Size", len(o.body))
			d.text("StorageClass", "STANDARD")
		})
	}
	for _, folder := range found.folders {
		d.nest("CommonPrefixes", func() { d.text("Prefix", encode(folder)) })
	}
	return d.finish("ListBucketResult")
}

func (b *Bucket) scan(prefix, delimiter, after string, limit int) listing {
	var found listing
	start, _ := slices.BinarySearch(b.keys, max(prefix, after+"\x00"))
	for _, key := range b.keys[start:] {
		rest, ok := strings.CutPrefix(key, prefix)
		if !ok {
			break
		}
		name, _, nested := strings.Cut(rest, delimiter)
		nested = nested && delimiter != ""
		switch folder := prefix + name + delimiter; {
		case nested && len(found.folders) > 0 && found.folders[len(found.folders)-1] == folder:
		case len(found.keys)+len(found.folders) == limit:
			found.next = cursor{after: after}.String()
			return found
		case nested:
			found.folders = append(found.folders, folder)
		default:
			found.keys = append(found.keys, key)
		}
		after = key
	}
	return found
}
