package results

// GapReason says why something could not be checked. Reports show it, and ignore rules select by it.
type GapReason string

// The reasons for a gap.
const (
	GapAccessDenied        GapReason = "access-denied"
	GapAccountUnreachable  GapReason = "account-unreachable"
	GapAWSError            GapReason = "aws-error"
	GapConnectionFailed    GapReason = "connection-failed"
	GapCredentials         GapReason = "credentials"
	GapHiddenENI           GapReason = "hidden-eni"
	GapNoStates            GapReason = "no-states"
	GapPlanErrored         GapReason = "plan-errored"
	GapPlanUndecided       GapReason = "plan-undecided"
	GapRouteTableInvisible GapReason = "route-table-invisible"
	GapStateChanging       GapReason = "state-changing"
	GapStateLocked         GapReason = "state-locked"
	GapStateUnreadable     GapReason = "state-unreadable"
	GapThrottled           GapReason = "throttled"
	GapTimeout             GapReason = "timeout"
	GapUnconfirmed         GapReason = "unconfirmed"
	GapUnplaced            GapReason = "unplaced"
)

// GapReasons lists every reason, sorted.
var GapReasons = []GapReason{
	GapAccessDenied, GapAccountUnreachable, GapAWSError, GapConnectionFailed, GapCredentials, GapHiddenENI,
	GapNoStates, GapPlanErrored, GapPlanUndecided, GapRouteTableInvisible, GapStateChanging, GapStateLocked,
	GapStateUnreadable, GapThrottled, GapTimeout, GapUnconfirmed, GapUnplaced,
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
