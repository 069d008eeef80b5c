package reconcile

import "time"

// AlertKind says what an Alert tells.
type AlertKind string

// The kinds of alert. The first five are about an incident.
const (
	AlertNew      AlertKind = "new"
	AlertWorse    AlertKind = "worse"
	AlertReminder AlertKind = "reminder"
	AlertResolved AlertKind = "resolved"
	// AlertIgnored ends an incident that the configuration now accepts. It was not mended.
	AlertIgnored AlertKind = "ignored"
	// AlertGap tells of something that could not be checked or, with the
	// Reason "lock-stale", of a state that was checked in spite of an old lock.
	AlertGap AlertKind = "gap"
	// AlertFailed tells of a run that produced no report, and AlertRecovered of the next that did.
	AlertFailed    AlertKind = "failed"
	AlertRecovered AlertKind = "recovered"
)

// Alert is one piece of news for one destination.
type Alert struct {
	Kind AlertKind
	// Incident and Findings are what the run saw. An incident that has ended has
	// no findings, and only its ID, Severity, Title, Account, Region and Resource.
	Incident Incident
	Findings []Finding
	// Gap is set for AlertGap.
	Gap Gap
	// Run describes the audit that failed or recovered, and Error says why it failed.
	Run   string
	Error string
	// Since is when the trouble was first seen, or the zero time.
	Since time.Time
	// Mentions are pinged if the incident is critical, and new or worse.
	Mentions []string
	// Threads are the sender's opaque references to its earlier messages about the incident, oldest first.
	Threads []string
}
