package alerting

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go"

	"github.com/enidrift/enidrift/internal/retry"
)

const (
	// maxWrites allows for many shards that finish together: each round has a winner.
	maxWrites = 40
	maxReads  = 3
)

var (
	errBrokeOff = errors.New("the download broke off")
	// S3 gives an ETag with every object that it sends or stores.
	errNotS3 = errors.New("the reply has no ETag, so it is not S3's; check any proxy, and AWS_ENDPOINT_URL")
)

type object struct {
	client      func(context.Context) (*s3.Client, error)
	bucket, key string
	kmsKey      string
	// needsAES256 is set once the bucket has taken a write only with that header.
	needsAES256 *atomic.Bool
}

// NewS3 returns a store that keeps one object, and replaces it only if it is
// still as it was read. It calls client for every operation. kmsKey may be empty.
func NewS3(client func(context.Context) (*s3.Client, error), bucket, key, kmsKey string) Store {
	return object{client, bucket, key, kmsKey, new(atomic.Bool)}
}

func (o object) describe(err error) error {
	return describe("s3://"+o.bucket+"/"+o.key, err)
}

func (o object) Load(ctx context.Context) (*Memory, error) {
	data, _, err := o.get(ctx)
	if err != nil {
		return nil, o.describe(err)
	}
	m, err := decode(data)
	return m, o.describe(err)
}

func (o object) Update(ctx context.Context, change func(*Memory)) error {
	var err error
	retry.Do(ctx, retry.Pauses{First: 20 * time.Millisecond, Longest: time.Second}, func(count int) retry.Verdict {
		var raced bool
		raced, err = o.tryUpdate(ctx, change)
		return retry.Verdict{Again: raced && count < maxWrites}
	})
	return o.describe(err)
}

// tryUpdate reports whether it failed because another run wrote first.
func (o object) tryUpdate(ctx context.Context, change func(*Memory)) (raced bool, err error) {
	data, etag, err := o.get(ctx)
	if err != nil {
		return false, err
	}
	changed, err := apply(data, change)
	if changed == nil {
		return false, err
	}
	if err = o.put(ctx, changed, etag); lostRace(err) {
		return true, fmt.Errorf("other runs keep writing it (%w); give each set of states its own --memory", err)
	}
	return false, writeError(err)
}

// Check makes a write whose condition cannot hold. S3 authorises a request
// before it tests the condition, so a lost race proves the permission.
func (o object) Check(ctx context.Context) error {
	data, etag, err := o.get(ctx)
	if err == nil {
		_, err = decode(data)
	}
	if err != nil {
		return o.describe(err)
	}
	impossible := ""
	if etag == "" {
		impossible = `"00000000000000000000000000000000"`
		data, _ = new(Memory).encode(0)
	}
	// The body is what is stored, in case the server ignores the condition.
	switch err := o.put(ctx, data, impossible); {
	case err == nil:
		return o.describe(errors.New("the server ignores conditional writes, so overlapping runs can lose records; use Amazon S3 or a file"))
	case lostRace(err):
		return nil
	default:
		return o.describe(writeError(err))
	}
}

// get returns no data and no ETag if the object does not exist. The SDK's own retries end
// once the headers have arrived, so get asks again for a body that breaks off.
func (o object) get(ctx context.Context) (data []byte, etag string, err error) {
	for range maxReads {
		if data, etag, err = o.download(ctx); !errors.Is(err, errBrokeOff) && !errors.Is(err, errNotS3) {
			break
		}
	}
	return data, etag, err
}

func (o object) download(ctx context.Context) (data []byte, etag string, err error) {
	client, err := o.client(ctx)
	if err != nil {
		return nil, "", err
	}
	out, err := client.GetObject(ctx, &s3.GetObjectInput{Bucket: &o.bucket, Key: &o.key},
		func(opts *s3.Options) { opts.DisableLogOutputChecksumValidationSkipped = true })
	switch {
	case errorCode(err) == "NoSuchKey":
		return nil, "", nil
	case errorCode(err) == "NoSuchBucket":
		return nil, "", errors.New("the bucket does not exist; create it, or choose another --memory")
	case httpStatus(err) == http.StatusForbidden:
		return nil, "", fmt.Errorf("cannot read it (%w); allow s3:GetObject on it and s3:ListBucket on the bucket, as `enidrift iam-policy` prints", err)
	case err != nil:
		return nil, "", fmt.Errorf("cannot read it: %w", err)
	}
	defer func() { _ = out.Body.Close() }()
	if aws.ToString(out.ETag) == "" {
		return nil, "", fmt.Errorf("cannot read it: %w", errNotS3)
	}
	if data, err = readAll(out.Body, aws.ToInt64(out.ContentLength)); err != nil {
		return nil, "", fmt.Errorf("cannot read it: %w (%w)", errBrokeOff, err)
	}
	return data, aws.ToString(out.ETag), nil
}

// put replaces the object that has the ETag or, given none, creates it. Many state buckets deny a
// write that has no encryption header. AES256 is not sent unasked, since it overrides the bucket's default key.
func (o object) put(ctx context.Context, data []byte, etag string) error {
	if o.kmsKey != "" {
		return o.upload(ctx, data, etag, types.ServerSideEncryptionAwsKms)
	}
	if !o.needsAES256.Load() {
		if err := o.upload(ctx, data, etag, ""); httpStatus(err) != http.StatusForbidden {
			return err
		}
	}
	err := o.upload(ctx, data, etag, types.ServerSideEncryptionAes256)
	o.needsAES256.Store(err == nil || lostRace(err))
	return err
}

func (o object) upload(ctx context.Context, data []byte, etag string, encryption types.ServerSideEncryption) error {
	client, err := o.client(ctx)
	if err != nil {
		return err
	}
	in := &s3.PutObjectInput{Bucket: &o.bucket, Key: &o.key, Body: bytes.NewReader(data),
		ContentType: aws.String("application/json"), ServerSideEncryption: encryption}
	if o.kmsKey != "" {
		in.SSEKMSKeyId = &o.kmsKey
	}
	if etag == "" {
		in.IfNoneMatch = aws.String("*")
	} else {
		in.IfMatch = &etag
	}
	out, err := client.PutObject(ctx, in)
	if err == nil && aws.ToString(out.ETag) == "" {
		return errNotS3
	}
	return err
}

// lostRace reports whether the object was written, being written or deleted since it was read.
func lostRace(err error) bool {
	status := httpStatus(err)
	return status == http.StatusPreconditionFailed || status == http.StatusConflict || errorCode(err) == "NoSuchKey"
}

func writeError(err error) error {
	switch {
	case err == nil:
		return nil
	case httpStatus(err) == http.StatusForbidden:
		return fmt.Errorf("cannot write it (%w); allow s3:PutObject on it, as `enidrift iam-policy` prints, "+
			"and if the bucket requires a KMS key, set its kms_key_arn under buckets", err)
	}
	return fmt.Errorf("cannot write it: %w", err)
}

func errorCode(err error) string {
	if api, ok := errors.AsType[smithy.APIError](err); ok {
		return api.ErrorCode()
	}
	return ""
}

func httpStatus(err error) int {
	var response interface{ HTTPStatusCode() int }
	if errors.As(err, &response) {
		return response.HTTPStatusCode()
	}
	return 0
}
