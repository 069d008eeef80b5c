package inventory

// GapReason says why something could not be checked. Its name is part of the
// users' interface: reports show it, and ignore rules select by it.
type GapReason uint8

// The reasons for a gap, in the order of their names. The zero value is no reason.
const (
	GapAccessDenied GapReason = iota + 1
	GapAccountUnreachable
	GapAWSError
	GapConnectionFailed
	GapCredentials
	GapHiddenENI
	GapNoStates
	GapPlanErrored
	GapPlanUndecided
	GapRouteTableInvisible
	GapStateChanging
	GapStateLocked
	GapStateUnreadable
	GapThrottled
	GapTimeout
	GapUnconfirmed
	GapUnplaced
	gapReasonEnd
)

var gapReasonNames = [gapReasonEnd]string{
	GapAccessDenied:        "access-denied",
	GapAccountUnreachable:  "account-unreachable",
	GapAWSError:            "aws-error",
	GapConnectionFailed:    "connection-failed",
	GapCredentials:         "credentials",
	GapHiddenENI:           "hidden-eni",
	GapNoStates:            "no-states",
	GapPlanErrored:         "plan-errored",
	GapPlanUndecided:       "plan-undecided",
	GapRouteTableInvisible: "route-table-invisible",
	GapStateChanging:       "state-changing",
	GapStateLocked:         "state-locked",
	GapStateUnreadable:     "state-unreadable",
	GapThrottled:           "throttled",
	GapTimeout:             "timeout",
	GapUnconfirmed:         "unconfirmed",
	GapUnplaced:            "unplaced",
}

func (r GapReason) String() string { return gapReasonNames[r] }

// GapReasonNames lists the name of every reason.
func GapReasonNames() []string { return append([]string(nil), gapReasonNames[1:]...) }

// Gap is something that could not be checked.
type Gap struct {
	Reason                                GapReason
	Message, State, Account, Region, Call string
	// Transient marks a gap that a routine rollout opens and closes.
	Transient bool
}

// ReportedGap converts to reconcile.Gap, whose reason is a plain string.
type ReportedGap struct {
	Reason, Message, State, Account, Region, Call string
	Transient                                     bool
}

// Reported returns the gap as a report holds it.
func (g Gap) Reported() ReportedGap {
	return ReportedGap{g.Reason.String(), g.Message, g.State, g.Account, g.Region, g.Call, g.Transient}
}

// The reasons for a notice.
const (
	NoticeCheckNotPermitted = "check-not-permitted"
	NoticeIgnoreExpired     = "ignore-expired"
	NoticeIgnoreUnused      = "ignore-unused"
	NoticeLockStale         = "lock-stale"
	NoticeNotConfirmed      = "not-confirmed"
	NoticeNothingSelected   = "nothing-selected"
	NoticePlanIncomplete    = "plan-incomplete"
	NoticePlanOtherStates   = "plan-other-states"
	NoticeStateCopy         = "state-copy"
	NoticeStateEmpty        = "state-empty"
)

// Notice is a remark about the run itself. It converts to reconcile.Notice.
type Notice struct{ Reason, Message, State string }
