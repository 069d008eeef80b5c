package awsread

import (
	"bufio"
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"net/http"

	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// errForeignReply is a successful status whose body is not the reply to the call that was made.
var errForeignReply = errors.New("the reply is empty or is not from AWS")

// xmlServices holds the services, by SDK ID, whose every reply has the root element <OperationResponse>.
var xmlServices = map[string]bool{"Auto Scaling": true, "EC2": true, "Elastic Load Balancing v2": true, "STS": true, "Route 53": true}

// requiredText holds, by operation, text that the start of its reply must have.
// A JSON reply has no root element to be known by, and the SDK panics on a role without credentials.
var requiredText = map[string]string{
	"AssumeRole":                   "<Credentials>",
	"AssumeRoleWithWebIdentity":    "<Credentials>",
	"GetCallerIdentity":            "<Account>",
	"ListResolverEndpoints":        `"ResolverEndpoints"`,
	"ListResolverRules":            `"ResolverRules"`,
	"ListResolverRuleAssociations": `"ResolverRuleAssociations"`,
	"LookupEvents":                 `"Events"`,
}

// replyHead is how much of a reply is looked at.
const replyHead = 4096

// recogniseReplies fails a call that succeeds with a body that is not its reply.
// The SDK would decode an empty body or a proxy's page as a list of nothing,
// and everything that was asked about would look deleted.
func recogniseReplies(stack *middleware.Stack) error {
	// Last in the step is nearest to the network, ahead of the SDK's decoder.
	return stack.Deserialize.Add(middleware.DeserializeMiddlewareFunc("recogniseReplies",
		func(ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler) (middleware.DeserializeOutput, middleware.Metadata, error) {
			out, metadata, err := next.HandleDeserialize(ctx, in)
			reply, ok := out.RawResponse.(*smithyhttp.Response)
			if !ok || err != nil {
				return out, metadata, err
			}
			operation, succeeded := middleware.GetOperationName(ctx), reply.StatusCode < http.StatusMultipleChoices
			// An object is streamed, and its reader has limits of its own.
			if operation != "GetObject" || !succeeded {
				reply.Body = &boundedReply{body: reply.Body, ctx: ctx}
			}
			if succeeded {
				if err = checkReply(reply, middleware.GetServiceID(ctx), operation); err != nil {
					_ = reply.Body.Close()
				}
			}
			return out, metadata, err
		}), middleware.After)
}

// checkReply looks at the start of the body, and leaves all of it to be read.
func checkReply(reply *smithyhttp.Response, service, operation string) error {
	if !xmlServices[service] && requiredText[operation] == "" {
		return nil
	}
	body := bufio.NewReaderSize(reply.Body, replyHead)
	head, err := body.Peek(replyHead)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	root := rootElement(head)
	if service == "EC2" && root == operation+"Result" {
		// moto names a few replies this way. They are recognisably the call's, but the SDK reads only AWS's name.
		whole, err := io.ReadAll(body)
		if err != nil {
			return err
		}
		body.Reset(bytes.NewReader(bytes.ReplaceAll(whole, []byte(root), []byte(operation+"Response"))))
	} else if xmlServices[service] && root != operation+"Response" || !bytes.Contains(head, []byte(requiredText[operation])) {
		return errForeignReply
	}
	reply.Body = struct {
		io.Reader
		io.Closer
	}{body, reply.Body}
	return nil
}

// rootElement returns the name of a document's first element, or "".
func rootElement(document []byte) string {
	for tokens := xml.NewDecoder(bytes.NewReader(document)); ; {
		token, err := tokens.RawToken()
		if err != nil {
			return ""
		}
		if start, ok := token.(xml.StartElement); ok {
			return start.Name.Local
		}
	}
}
