package slack

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"time"

	"github.com/slack-go/slack"
)

var (
	errLayout   = errors.New("the message's layout was refused")
	errNotSlack = &failure{text: "the answer is not Slack's; check SLACK_API_URL or the webhook's URL, and any proxy"}
)

// failure is a failed call, in words that hold neither the token nor any part of a URL.
type failure struct {
	text string
	// code is Slack's name for the error, if it gave one.
	code       string
	cause      error
	temporary  bool
	retryAfter time.Duration
}

func (f *failure) Error() string { return f.text }
func (f *failure) Unwrap() error { return f.cause }

func codeOf(err error) string {
	if f, ok := errors.AsType[*failure](err); ok {
		return f.code
	}
	return ""
}

// refused reports whether Slack would turn down the same edit or reply on every run: its message or channel
// is gone, say, or too old to edit. A fault of the token is no such refusal, since a new token cures it.
func refused(err error) bool {
	f, ok := errors.AsType[*failure](err)
	return ok && f.code != "" && !f.temporary && tokenAdvice(f.code) == ""
}

const (
	reissue    = "copy the Bot User OAuth Token (xoxb-…) from the app's OAuth & Permissions page"
	newWebhook = "create a new one on the app's Incoming Webhooks page"
	addScope   = "the bot token lacks the chat:write scope; add it on the app's OAuth & Permissions page, and reinstall the app"
	invite     = "the bot is not in the channel; type /invite and the bot's name there"
)

func tokenAdvice(code string) string {
	switch code {
	case "invalid_auth", "not_authed", "not_allowed_token_type":
		return "the bot token is not valid; " + reissue
	case "token_revoked", "token_expired", "account_inactive":
		return "the bot token was revoked or has expired; reinstall the app, and " + reissue
	case "missing_scope":
		return addScope
	}
	return ""
}

// advice gives the cause and the next step for one of Slack's error codes.
func advice(code string) string {
	switch code {
	case "not_in_channel":
		return invite
	case "channel_not_found":
		return "the channel does not exist, or is private and the bot is not in it; check its name or ID, and /invite the bot there"
	case "is_archived", "channel_is_archived", "is_inactive":
		return "the channel is archived; unarchive it, or choose another"
	case "restricted_action", "action_prohibited", "posting_to_general_channel_denied", "restricted_action_read_only_channel":
		return "the workspace does not let the app post there; ask a Slack admin, or choose another channel"
	case "no_service", "no_service_id", "no_active_hooks", "invalid_token", "no_team", "team_disabled":
		return "the webhook was revoked, or its URL is wrong; " + newWebhook
	}
	return tokenAdvice(code)
}

// errorCode keeps out of errors a body that might repeat the request.
var errorCode = regexp.MustCompile(`^[a-z_]{1,50}$`)

func refusal(status int, code string) *failure {
	label := code
	if !errorCode.MatchString(code) {
		code, label = "", fmt.Sprintf("HTTP %d", status)
	}
	f := &failure{code: code}
	what := advice(code)
	switch {
	case what != "":
	case status == http.StatusTooManyRequests || code == "ratelimited" || code == "rate_limited":
		what, f.temporary = "Slack is limiting the rate of posts; the next run tries again", true
	case status >= 500 || status == http.StatusRequestTimeout ||
		code == "internal_error" || code == "fatal_error" || code == "service_unavailable" || code == "request_timeout":
		what, f.temporary = "Slack is failing; the next run tries again", true
	case code == "invalid_blocks" || code == "invalid_blocks_format" || code == "msg_blocks_too_long" || code == "msg_too_long":
		what, f.cause = errLayout.Error(), errLayout
	case code == "":
		what = "the request was refused; check the webhook's URL or SLACK_API_URL, and any proxy"
	default:
		what = "the request was refused; look the code up in Slack's API reference"
	}
	f.text = fmt.Sprintf("%s (%s)", what, label)
	return f
}

func classify(err error) *failure {
	if f, ok := errors.AsType[*failure](err); ok {
		return f
	}
	if answer, ok := errors.AsType[slack.SlackErrorResponse](err); ok {
		return refusal(http.StatusOK, answer.Err)
	}
	// slack-go hands on its decoder's errors, of which a bare EOF means an empty body.
	_, notJSON := errors.AsType[*json.SyntaxError](err)
	_, otherJSON := errors.AsType[*json.UnmarshalTypeError](err)
	if _, inTransit := errors.AsType[*url.Error](err); notJSON || otherJSON || !inTransit && errors.Is(err, io.EOF) {
		return errNotSlack
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return &failure{text: "Slack's TLS certificate is not trusted; install CA certificates, or name a proxy's in SSL_CERT_FILE"}
	}
	if errors.Is(err, context.Canceled) {
		return &failure{text: "the run was stopped", cause: context.Canceled}
	}
	what := "the connection failed"
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		what = "the host name does not resolve"
	} else if call, ok := errors.AsType[*os.SyscallError](err); ok {
		what = call.Err.Error()
	} else if timed, ok := errors.AsType[net.Error](err); ok && timed.Timeout() {
		what = "the request timed out"
	}
	return &failure{text: "cannot reach Slack (" + what + "); check the network path to it, and HTTPS_PROXY", temporary: true}
}
