package awsread

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/credentials/ec2rolecreds"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/aws/aws-sdk-go-v2/credentials/ssocreds"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/enidrift/enidrift/internal/results"
)

// The classes of failure. They are also the reasons of gaps.
const (
	ReasonDenied      = results.GapAccessDenied
	ReasonCredentials = results.GapCredentials
	ReasonThrottled   = results.GapThrottled
	ReasonTimeout     = results.GapTimeout
	ReasonConnection  = results.GapConnectionFailed
	ReasonAWS         = results.GapAWSError
	ReasonUnreachable = results.GapAccountUnreachable
)

// Failure is a call that did not succeed. Its Message is made of this
// package's words and AWS's error code, since AWS's own text can echo a request.
type Failure struct {
	Reason  results.GapReason
	Call    string
	Message string

	code   string
	status int
	// bucketRegion is where S3 said that a bucket is.
	bucketRegion string
	retryable    bool
}

func (f *Failure) Error() string { return f.Message }

// NotFound reports whether AWS said that what was asked for does not exist.
func (f *Failure) NotFound() bool {
	return f != nil && (strings.HasSuffix(f.code, "NotFound") || f.code == "NoSuchKey" || f.code == "NoSuchHostedZone")
}

// AsFailure returns the Failure in err, making one if need be. It returns nil for nil.
func AsFailure(err error) *Failure {
	if failure, ok := errors.AsType[*Failure](err); ok || err == nil {
		return failure
	}
	return &Failure{Reason: ReasonAWS, Message: err.Error()}
}

var (
	deniedCodes     = []string{"AccessDenied", "AccessDeniedException", "UnauthorizedOperation", "AllAccessDisabled", "Forbidden"}
	expiredCodes    = []string{"ExpiredToken", "ExpiredTokenException", "RequestExpired", "TokenRefreshRequired"}
	credentialCodes = []string{"AuthFailure", "InvalidClientTokenId", "InvalidAccessKeyId", "InvalidToken",
		"SignatureDoesNotMatch", "UnrecognizedClientException", "InvalidSignatureException"}
)

// classify turns an SDK error into a Failure. ctx is the audit's, not the attempt's.
func classify(ctx context.Context, req request, err error) *Failure {
	f := &Failure{Call: req.action}
	if api, ok := errors.AsType[smithy.APIError](err); ok {
		f.code = api.ErrorCode()
	}
	if reply, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && reply.Response != nil && reply.Response.Response != nil {
		f.status, f.bucketRegion = reply.HTTPStatusCode(), reply.Response.Header.Get("X-Amz-Bucket-Region")
	}
	what := req.action
	if req.on != "" {
		what += " on " + req.on
	}
	set := func(reason results.GapReason, retryable bool, format string, args ...any) {
		f.Reason, f.retryable, f.Message = reason, retryable, what+" "+fmt.Sprintf(format, args...)
	}

	switch {
	case ctx.Err() != nil:
		set(ReasonTimeout, false, "was cut short because the audit ran out of time. Raise --timeout, or split the work with --shard.")
	case slices.Contains(expiredCodes, f.code):
		set(ReasonCredentials, false, "failed because the credentials have expired (%s). Renew them, as with `aws sso login`.", f.code)
	case slices.Contains(credentialCodes, f.code):
		set(ReasonCredentials, false, "failed because AWS does not accept the credentials (%s). Check the keys, and that the region is enabled and in their partition.", f.code)
	case slices.Contains(deniedCodes, f.code):
		set(ReasonDenied, false, "was denied. Allow %s; `enidrift iam-policy` prints the policies.", req.permission())
	case f.status == http.StatusTooManyRequests || retry.IsErrorThrottles(retry.DefaultThrottles).IsErrorThrottle(err) == aws.TrueTernary:
		set(ReasonThrottled, true, "stayed throttled (%s). Others are using this account's rate limit: lower --api-budget, or audit at another time.", f.code)
	case f.code == "NoSuchBucket":
		set(ReasonAWS, false, "failed: the bucket does not exist. Check its name.")
	case f.status >= http.StatusMultipleChoices:
		set(ReasonAWS, f.status >= http.StatusInternalServerError || f.code == "RequestTimeout", "failed with HTTP %d (%s).", f.status, f.code)
	case errors.Is(err, errForeignReply):
		set(ReasonConnection, true, "got a reply that is empty or is not from AWS. Check for a proxy on the way, and AWS_ENDPOINT_URL if it is set.")
	case errors.Is(err, errReplyTooLarge):
		set(ReasonConnection, true, "got a reply that is larger than the limit of %d MiB. Check for a proxy on the way, and AWS_ENDPOINT_URL if it is set.", maxReplySize>>20)
	case errors.Is(err, errSilent), errors.Is(err, context.DeadlineExceeded):
		set(ReasonTimeout, true, "got no answer in time. Check the network path to AWS, or raise call_timeout.")
	default:
		set(ReasonConnection, true, "failed: %s. Check the network path to AWS, and AWS_ENDPOINT_URL if it is set.", connectionFault(err))
	}
	return f
}

func connectionFault(err error) string {
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "dial" {
		return op.Error()
	}
	if strings.Contains(err.Error(), "x509:") {
		return "the server's certificate is not trusted"
	}
	return "the connection was cut, or the reply was incomplete"
}

// missingCredentials leaves out the provider's own text, which can hold a credential process's output.
func missingCredentials(cfg aws.Config, err error) *Failure {
	var message string
	api, refused := errors.AsType[smithy.APIError](err)
	switch {
	case err == nil || aws.IsCredentialsProvider(cfg.Credentials, (*ec2rolecreds.Provider)(nil)):
		// The instance's role is the SDK's last resort.
		message = "No AWS credentials were found. Set AWS_PROFILE or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or give the pod a role; `enidrift demo` needs none."
	case aws.IsCredentialsProvider(cfg.Credentials, (*ssocreds.Provider)(nil)):
		message = "The AWS profile's SSO session gave no credentials. Run `aws sso login`."
	case errors.As(err, new(*processcreds.ProviderError)):
		message = "The AWS profile's credential_process failed. Run that command by hand to see why."
	case refused:
		message = fmt.Sprintf("AWS refused to issue credentials (%s). Check the trust policy of the profile's or the pod's role.", api.ErrorCode())
	case errors.Is(err, errForeignReply):
		message = "Credentials could not be fetched: the reply is empty or is not from AWS. Check for a proxy on the way, and AWS_ENDPOINT_URL if it is set."
	case errors.As(err, new(*smithyhttp.RequestSendError)):
		message = fmt.Sprintf("Credentials could not be fetched: %s. Check the network path to AWS, and AWS_ENDPOINT_URL if it is set.", connectionFault(err))
	default:
		message = "The configured AWS credentials could not be obtained. Run `aws sts get-caller-identity` to see why."
	}
	return &Failure{Reason: ReasonCredentials, Message: message}
}
