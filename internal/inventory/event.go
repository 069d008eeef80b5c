package inventory

import "time"

// Event is a successful API call that CloudTrail recorded. All its text but the name can be chosen by the caller.
type Event struct {
	Name string
	Time time.Time
	// Identity is the caller's ARN or, failing that, what else CloudTrail knows of it. It can be empty.
	Identity string
	// InvokedBy is the AWS service that made the call on the identity's behalf, if one did.
	InvokedBy string
	UserAgent string
	// Console is set if the credentials came from a console session.
	Console bool
	// Values holds every string in the request, without those that the reply lists as failed. Keys holds the names of its parameters.
	Values, Keys []string
}
