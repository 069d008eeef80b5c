package results

import "time"

// AlertKind says what an Alert tells.
type AlertKind string

// The kinds of alert about an incident that is open.
const (
	AlertNew      AlertKind = "new"
	AlertWorse    AlertKind = "worse"
	AlertReminder AlertKind = "reminder"
	// AlertReturned tells of an incident that is back soon after its end was announced.
	AlertReturned AlertKind = "returned"
	// AlertRegrouped tells of announced findings that a split or a merge has put under another title.
	AlertRegrouped AlertKind = "regrouped"
	// AlertChangeFound tells who caused an incident that was announced before CloudTrail had the event.
	AlertChangeFound AlertKind = "change-found"
)

// The kinds of alert that end an incident.
const (
	AlertResolved AlertKind = "resolved"
	// AlertIgnored ends an incident that the configuration now accepts. It was not fixed.
	AlertIgnored AlertKind = "ignored"
	// AlertNotAudited ends an incident that no audit checks any more. It may not be fixed.
	AlertNotAudited AlertKind = "not-audited"
	// AlertPathDown ends an incident whose drift is fixed while one of its paths is still broken.
	// AlertInfoOnly ends one that has only info findings left. AlertResolved can follow either.
	AlertPathDown AlertKind = "path-down"
	AlertInfoOnly AlertKind = "info-only"
)

// The kinds of alert about the audit itself.
const (
	// AlertGap tells of something that could not be checked. With the Reason
	// NoticeLockStale or NoticeCheckNotPermitted, its Gap holds that notice.
	AlertGap AlertKind = "gap"
	// AlertFailed tells of a run that produced no report, and AlertRecovered of the next that did.
	AlertFailed    AlertKind = "failed"
	AlertRecovered AlertKind = "recovered"
)

// The kinds of alert that only edit the messages in Threads, and notify nobody.
const (
	// AlertRefreshed brings an open incident's message up to date.
	AlertRefreshed AlertKind = "refreshed"
	// AlertSuperseded closes a message whose incident now has another.
	AlertSuperseded AlertKind = "superseded"
	// AlertDigestChanged brings a digest up to date with its Tally.
	AlertDigestChanged AlertKind = "digest-changed"
)

// Alert is one piece of news for one destination.
type Alert struct {
	Kind AlertKind
	// Incident and Findings are what the run saw. An incident that the run did not see has no
	// findings, and only its ID, Severity, Title, Account, Region, Resource and present Paths.
	Incident Incident
	Findings []Finding
	// Tags holds the kept tags of each recorded resource of an incident that the run saw.
	Tags []map[string]string
	// Gap is set for AlertGap.
	Gap Gap
	// Run describes the audit that failed or recovered, and Error says why it failed.
	Run   string
	Error string
	// Since is when the trouble was first seen, and Until when it was first found gone. Either can be the zero time.
	Since, Until time.Time
	// Mentions are pinged if the incident is critical, and is new, worse or back.
	Mentions []string
	// Threads are the sender's opaque references to its earlier messages about the incident, oldest first.
	Threads []string
	// Digest is the sender's reference to the one message that announced this incident with many others.
	Digest string
	// FollowUp is the sender's reference to the reply that showed this alert in the channel, if there was one.
	FollowUp string
	// TakenBy holds the IDs of the users who have acknowledged the incident.
	TakenBy []string

	// Formerly holds the titles under which the findings of a regrouped incident were announced.
	Formerly []string
	// FlapWindow is set if the incident is flapping: it stays open until it has been clean for this long.
	FlapWindow time.Duration
	// Fixed counts the findings of an ended incident that the run checked again and did not find.
	Fixed int
	// GoneStates names the states whose removal ended an incident with AlertNotAudited.
	// If it is empty, the incident ended because no run had checked it for 30 days.
	GoneStates []string
	// Tally is set for AlertDigestChanged.
	Tally Tally
}

// Tally says what became of the incidents that a digest announced.
type Tally struct {
	// Open holds those that it still stands for.
	Open []Incident
	// Total counts all that it announced, and Resolved those that ended with AlertResolved.
	Total, Resolved int
}
