package awsread

import (
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
)

// A listing that goes on past these is taken never to end. A bucket can hold far more than states.
const (
	maxPages       = 1_000
	maxBucketPages = 10_000
)

// pages fetches pages until the token runs out. A page can be empty and still carry one.
func pages(action string, page func(token *string) (next *string, err error)) error {
	return pagesUpTo(maxPages, action, page)
}

func pagesUpTo(limit int, action string, page func(token *string) (next *string, err error)) error {
	seen := map[string]bool{}
	var token *string
	for range limit {
		next, err := page(token)
		if err != nil || aws.ToString(next) == "" {
			return err
		}
		if seen[*next] {
			return pagingFailure(action, "it gave the same page token twice")
		}
		token, seen[*next] = next, true
	}
	return pagingFailure(action, fmt.Sprintf("it had not ended after %d pages", limit))
}

// truncatedWithoutToken is the failure of a page that cannot be continued.
// Taken as the last page, it would make all that follows look deleted.
func truncatedWithoutToken(action string) *Failure {
	return pagingFailure(action, "a page was truncated, and did not say where the next one starts")
}

func pagingFailure(action, cause string) *Failure {
	return &Failure{Reason: ReasonAWS, Call: action, Message: action + " failed: " + cause + "."}
}
