package awsread

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/middleware"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
)

// Store reads one S3 bucket, in whichever region it is.
type Store struct {
	Bucket
	name    string
	session *Session
	config  aws.Config
	client  atomic.Pointer[regionalClient]
	// outage stops downloads once S3 is down. Denials do not count, since they can differ by key.
	outage breaker
	// tableOutage does the same for the lock table, where denials do count.
	tableOutage breaker
}

type regionalClient struct {
	*s3.Client
	region string
}

// Object describes an S3 object.
type Object struct {
	Key, ETag string
	Size      int64
	Modified  time.Time
}

// ErrNotModified is Get's error for an object that still has the given ETag.
var ErrNotModified = errors.New("not modified")

// Store opens a bucket as the identity that is configured for it.
func (s *Session) Store(ctx context.Context, name string) (*Store, error) {
	return s.buckets.get(name, func() (*Store, error) {
		store := &Store{Bucket: s.opts.Buckets[name], name: name, session: s, outage: breaker{faultsOnly: true}}
		var err error
		if store.config, err = s.credentials(ctx, store.Access, store.Region); err != nil {
			return nil, err
		}
		s.mu.Lock()
		region := cmp.Or(s.regions[name], store.Region, store.config.Region)
		s.mu.Unlock()
		store.moveTo(region)
		return store, nil
	})
}

func (s *Store) moveTo(region string) {
	s.client.Store(&regionalClient{region: region, Client: s3.NewFromConfig(s.config, func(o *s3.Options) {
		o.Region, o.DisableLogOutputChecksumValidationSkipped = region, true
		// Stand-ins for S3 rarely have a host name for each bucket.
		o.UsePathStyle = o.BaseEndpoint != nil
	})})
}

// do makes a call, and makes it again in the bucket's own region if S3 names another.
func (s *Store) do(ctx context.Context, req request, send func(ctx context.Context, client *s3.Client, alive func()) error) error {
	req.credentials = s.config.Credentials
	for redirected := false; ; redirected = true {
		client := s.client.Load()
		err := s.session.stream(ctx, req, func(ctx context.Context, alive func()) error { return send(ctx, client.Client, alive) })
		if err == nil {
			s.session.reached.Store(true)
			return nil
		}
		region := inventory.RegionOf(AsFailure(err).bucketRegion)
		if redirected || region == "" || region == client.region {
			s.session.noteCredentials(s.Access, err)
			return err
		}
		s.session.noteRegion(s.name, region)
		s.moveTo(region)
	}
}

func (r *Reader) noteRegion(bucket, region string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.regions[bucket] = region
}

// List visits the objects whose keys start with prefix, until visit returns false.
func (s *Store) List(ctx context.Context, prefix string, visit func(Object) bool) error {
	req := request{action: "s3:ListObjectsV2", needs: "s3:ListBucket", on: "s3://" + s.name + "/" + prefix}
	return pagesUpTo(maxBucketPages, req.action, func(token *string) (*string, error) {
		var out *s3.ListObjectsV2Output
		err := s.do(ctx, req, func(ctx context.Context, client *s3.Client, _ func()) (err error) {
			// Keys can hold characters that XML cannot.
			out, err = client.ListObjectsV2(ctx, &s3.ListObjectsV2Input{Bucket: &s.name, Prefix: &prefix, ContinuationToken: token,
				EncodingType: types.EncodingTypeUrl})
			if err == nil && !isWholePage(out) {
				return errForeignReply
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		for _, o := range out.Contents {
			key := aws.ToString(o.Key)
			if decoded, err := url.QueryUnescape(key); err == nil && out.EncodingType == types.EncodingTypeUrl {
				key = decoded
			}
			if !visit(Object{key, aws.ToString(o.ETag), aws.ToInt64(o.Size), aws.ToTime(o.LastModified)}) {
				return nil, nil
			}
		}
		return out.NextContinuationToken, nil
	})
}

// isWholePage tells a page of a listing from any other body, which the SDK decodes as an empty last page.
func isWholePage(out *s3.ListObjectsV2Output) bool {
	return out.Name != nil && out.IsTruncated != nil && (!*out.IsTruncated || aws.ToString(out.NextContinuationToken) != "")
}

// GetObject is the call that Get makes, as gaps name it.
const GetObject = "s3:GetObject"

// Get passes an object to read, unless its ETag is still etag. If the download
// breaks off, it is started again and read is called anew. A size of -1 is unknown.
func (s *Store) Get(ctx context.Context, key, etag string, read func(Object, io.Reader)) error {
	in := &s3.GetObjectInput{Bucket: &s.name, Key: &key}
	if etag != "" {
		in.IfNoneMatch = &etag
	}
	var began, needsCustomerKey bool
	req := request{action: GetObject, needs: "s3:GetObject, and kms:Decrypt if a KMS key encrypts it", breaker: &s.outage}
	err := s.do(ctx, req, func(ctx context.Context, client *s3.Client, alive func()) error {
		out, err := client.GetObject(ctx, in)
		if began = err == nil; !began {
			needsCustomerKey = isCustomerKeyRefusal(err)
			return err
		}
		defer func() { _ = out.Body.Close() }()
		if aws.ToString(out.ETag) == "" {
			return errForeignReply
		}
		body := NewDownload(out.Body, alive)
		read(Object{key, *out.ETag, *cmp.Or(out.ContentLength, aws.Int64(-1)), aws.ToTime(out.LastModified)}, body)
		return body.Err()
	})
	switch failure := AsFailure(err); {
	case failure == nil:
	case failure.status == http.StatusNotModified:
		return ErrNotModified
	case needsCustomerKey:
		return &Failure{Reason: results.GapStateUnreadable, Call: GetObject, Message: GetObject + " failed because the object is encrypted with a " +
			"customer-provided key (SSE-C, the backend's sse_customer_key), which enidrift does not take. Use SSE-KMS, or run `terraform state pull | enidrift --state -`."}
	case began && failure.Reason == ReasonTimeout:
		return &Failure{Reason: ReasonTimeout, Call: GetObject,
			Message: GetObject + " was given up because the download was too slow. Check the network path to AWS, or raise call_timeout and --timeout."}
	}
	return err
}

// isCustomerKeyRefusal recognises S3's answer for an object under SSE-C, which has no code of its own.
func isCustomerKeyRefusal(err error) bool {
	api, ok := errors.AsType[smithy.APIError](err)
	return ok && api.ErrorCode() == "InvalidRequest" && strings.Contains(api.ErrorMessage(), "Server Side Encryption")
}

// S3Client returns a client for a bucket, with the right identity and region and the SDK's own retries.
func (r *Reader) S3Client(ctx context.Context, bucket string) (*s3.Client, error) {
	store, err := r.Session().Store(ctx, bucket)
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	located := store.Region != "" || r.regions[bucket] != ""
	r.mu.Unlock()
	if !located {
		// Even a denial names the region, and the caller's own call will explain any other failure.
		err := store.do(ctx, request{action: "s3:HeadBucket"}, func(ctx context.Context, client *s3.Client, _ func()) error {
			_, err := client.HeadBucket(ctx, &s3.HeadBucketInput{Bucket: &bucket})
			return err
		})
		if err == nil {
			r.noteRegion(bucket, store.client.Load().region)
		}
	}
	return s3.New(store.client.Load().Options(), func(o *s3.Options) {
		o.Retryer = retry.NewStandard()
		o.APIOptions = append(o.APIOptions, r.watchRefusals)
	}), nil
}

// watchRefusals lets the Reader learn of refused credentials from calls that others make.
func (r *Reader) watchRefusals(stack *middleware.Stack) error {
	return stack.Initialize.Add(middleware.InitializeMiddlewareFunc("watchRefusals",
		func(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
			out, metadata, err := next.HandleInitialize(ctx, in)
			if err != nil {
				r.noteRefusal(classify(ctx, request{}, err))
			}
			return out, metadata, err
		}), middleware.Before)
}
