package fakeaws_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	dynamotypes "github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/enidrift/enidrift/internal/fakeaws"
)

var (
	bucketName = aws.String("states")
	someTime   = time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
)

func response[T any](_ T, err error) http.Response {
	if failure, ok := errors.AsType[*smithyhttp.ResponseError](err); ok {
		return *failure.Response.Response
	}
	return http.Response{}
}

func TestListObjects(t *testing.T) {
	e := start(t)
	client, b := s3.NewFromConfig(e.config(owner, region)), e.Bucket(*bucketName, region)
	for _, key := range []string{"z", "env:/b/x", "env:/a/y", "env:/a/x", "env:/a b+&", "a"} {
		b.Put(key, []byte("hello"))
	}
	b.SetModified("a", someTime)
	list := func(in s3.ListObjectsV2Input) (names []string) {
		in.Bucket = bucketName
		for pages := s3.NewListObjectsV2Paginator(client, &in); pages.HasMorePages(); {
			page := must(pages.NextPage(t.Context()))
			names = append(names, pluck(page.Contents, func(o types.Object) *string { return o.Key })...)
			names = append(names, pluck(page.CommonPrefixes, func(p types.CommonPrefix) *string { return p.Prefix })...)
		}
		return names
	}

	o := must(client.ListObjectsV2(t.Context(), &s3.ListObjectsV2Input{Bucket: bucketName})).Contents[0]
	equal(t, "object", []any{*o.ETag, int(*o.Size), *o.LastModified}, []any{`"5d41402abc4b2a76b9719d911017c592"`, 5, someTime})
	e.Set(func(s *fakeaws.Settings) { s.PageSize, s.EmptyPages = 1, true })
	prefix := aws.String("env:/")
	equal(t, "prefix", list(s3.ListObjectsV2Input{Prefix: prefix}), []string{"env:/a b+&", "env:/a/x", "env:/a/y", "env:/b/x"})
	equal(t, "delimiter", list(s3.ListObjectsV2Input{Prefix: prefix, Delimiter: aws.String("/")}), []string{"env:/a b+&", "env:/a/", "env:/b/"})
	equal(t, "encoded", list(s3.ListObjectsV2Input{Prefix: aws.String("env:/a "), EncodingType: types.EncodingTypeUrl}), []string{"env%3A/a+b%2B%26"})
	equal(t, "start after", list(s3.ListObjectsV2Input{StartAfter: aws.String("env:/b/x")}), []string{"z"})
}

func TestConditionalObjectCalls(t *testing.T) {
	e, ctx := start(t), t.Context()
	client, b := s3.NewFromConfig(e.config(owner, region)), e.Bucket(*bucketName, region)
	key, anything := aws.String("env:/a b//c+d"), aws.String("*")
	put := func(body string, ifMatch, ifNoneMatch *string) (*s3.PutObjectOutput, error) {
		return client.PutObject(ctx, &s3.PutObjectInput{Bucket: bucketName, Key: key, Body: strings.NewReader(body), IfMatch: ifMatch, IfNoneMatch: ifNoneMatch})
	}
	get := func(ifNoneMatch *string) (*s3.GetObjectOutput, error) {
		return client.GetObject(ctx, &s3.GetObjectInput{Bucket: bucketName, Key: key, IfNoneMatch: ifNoneMatch})
	}

	equal(t, "missing", code(get(nil)), "NoSuchKey")
	equal(t, "If-Match on a missing key", response(put("0", aws.String(`"x"`), nil)).StatusCode, 404)
	first := must(put("1", nil, anything)).ETag
	equal(t, "second creation", code(put("2", nil, anything)), "PreconditionFailed")
	equal(t, "unchanged", response(get(first)).StatusCode, 304)
	must(put("3", first, nil))
	equal(t, "lost race", response(put("4", first, nil)).StatusCode, 412)
	equal(t, "body", string(must(io.ReadAll(must(get(first)).Body))), "3")
	equal(t, "keys", b.Keys(), []string{*key})
}

// The SDK sends aws-chunked bodies only over TLS.
func TestChunkedPut(t *testing.T) {
	e := start(t)
	var encoding string
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		encoding = r.Header.Get("Content-Encoding")
		e.ServeHTTP(w, r)
	}))
	defer server.Close()
	config := e.config(owner, region)
	config.BaseEndpoint, config.HTTPClient = &server.URL, server.Client()
	b, body := e.Bucket(*bucketName, region), strings.Repeat("state\r\n", 20_000)
	must(s3.NewFromConfig(config).PutObject(t.Context(), &s3.PutObjectInput{
		Bucket: bucketName, Key: aws.String("k"), Body: strings.NewReader(body), ChecksumAlgorithm: types.ChecksumAlgorithmCrc32,
	}))
	got, _ := b.Get("k")
	equal(t, "upload", []any{encoding, string(got) == body}, []any{"aws-chunked", true})
}

func TestBucketAccess(t *testing.T) {
	e, ctx := start(t), t.Context()
	client := func(account, region string) *s3.Client { return s3.NewFromConfig(e.config(account, region)) }
	get := func(c *s3.Client, key string) string {
		return code(c.GetObject(ctx, &s3.GetObjectInput{Bucket: bucketName, Key: &key}))
	}
	right, head := client(owner, "eu-west-1"), &s3.HeadBucketInput{Bucket: bucketName}
	equal(t, "no bucket", get(right, "k"), "NoSuchBucket")
	b := e.Bucket(*bucketName, "eu-west-1").OwnedBy(owner)
	b.Lock("k", fakeaws.OperationApply, someTime)

	moved := response(client(owner, region).HeadBucket(ctx, head))
	equal(t, "wrong region", []any{moved.StatusCode, moved.Header.Get("X-Amz-Bucket-Region")}, []any{301, "eu-west-1"})
	equal(t, "right region", *must(right.HeadBucket(ctx, head)).BucketRegion, "eu-west-1")
	equal(t, "another account", get(client(guest, "eu-west-1"), "k.tflock"), "AccessDenied")
	b.DenyListing()
	equal(t, "listing", code(right.ListObjectsV2(ctx, &s3.ListObjectsV2Input{Bucket: bucketName})), "AccessDenied")
	equal(t, "present key", get(right, "k.tflock"), "")
	b.Unlock("k")
	equal(t, "missing key", get(right, "k.tflock"), "AccessDenied")
}

func TestLockTable(t *testing.T) {
	e, ctx := start(t), t.Context()
	client, table := dynamodb.NewFromConfig(e.config(owner, region)), e.home.LockTable("locks")
	table.Lock("b", "0", fakeaws.OperationPlan, someTime)
	table.SetDigest("b", "1", "abc")
	type item = map[string]dynamotypes.AttributeValue
	key := func(id string) item { return item{"LockID": &dynamotypes.AttributeValueMemberS{Value: id}} }
	text := func(v dynamotypes.AttributeValue) string { return v.(*dynamotypes.AttributeValueMemberS).Value }
	get := func(table, id string) (*dynamodb.GetItemOutput, error) {
		return client.GetItem(ctx, &dynamodb.GetItemInput{TableName: &table, Key: key(id)})
	}
	batch := func(n int) (*dynamodb.BatchGetItemOutput, error) {
		var keys []item
		for i := range n {
			keys = append(keys, key(fmt.Sprint("b/", i)))
		}
		return client.BatchGetItem(ctx, &dynamodb.BatchGetItemInput{RequestItems: map[string]dynamotypes.KeysAndAttributes{"locks": {Keys: keys}}})
	}

	var info struct {
		Operation string
		Created   time.Time
	}
	if err := json.Unmarshal([]byte(text(must(get("locks", "b/0")).Item["Info"])), &info); err != nil {
		t.Fatal(err)
	}
	equal(t, "lock", []any{info.Operation, info.Created}, []any{"OperationTypePlan", someTime})
	equal(t, "digest", text(must(get("locks", "b/1-md5")).Item["Digest"]), "abc")
	equal(t, "no lock", len(must(get("locks", "b/1")).Item), 0)
	equal(t, "no table", code(get("other", "b/0")), "ResourceNotFoundException")
	equal(t, "101 keys", code(batch(101)), "ValidationException")
	e.Set(func(s *fakeaws.Settings) { s.BatchGetLimit = 60 })
	out := must(batch(100))
	equal(t, "found and unprocessed", []int{len(out.Responses["locks"]), len(out.UnprocessedKeys["locks"].Keys)}, []int{1, 40})
}
