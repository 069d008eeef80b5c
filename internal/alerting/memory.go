package alerting

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/enidrift/enidrift/internal/results"
)

// Memory is the stored document. The zero value remembers nothing.
//
// Every field named Checked holds the last day on which a run had a use for its record. See Prune.
type Memory struct {
	Version int `json:"version"`
	// Destinations is indexed by Key.
	Destinations table[*history] `json:"destinations,omitempty"`
	// Owners holds the remembered owners of addresses, by their Group.
	Owners table[*addressGroup] `json:"addresses,omitempty"`
	// Sound holds, by path ID, when each path was last seen with no incident on it.
	Sound soundTimes `json:"sound,omitempty"`
	// Searches holds, by incident ID, the CloudTrail searches for open incidents.
	Searches table[*search] `json:"searches,omitempty"`
}

// history is what one destination knows.
type history struct {
	Checked time.Time `json:"checked,omitzero"`
	// Incidents and Ended are indexed by incident ID.
	Incidents table[*incident] `json:"incidents,omitempty"`
	Ended     table[*ended]    `json:"ended,omitempty"`
	// Superseded holds the messages that have yet to be edited to point to a newer one, each with that one's title.
	Superseded table[string] `json:"superseded,omitempty"`
	// Digests is indexed by message.
	Digests table[*digest] `json:"digests,omitempty"`
	Gaps    table[*gap]    `json:"gaps,omitempty"`
	// Failures is indexed by the Key of a run's description.
	Failures table[*failure] `json:"failures,omitempty"`
}

// incident is an incident that has not had its last message.
type incident struct {
	Title    string `json:"title"`
	Account  string `json:"account,omitempty"`
	Region   string `json:"region,omitempty"`
	Resource string `json:"resource,omitempty"`
	// Findings are the last known. They stay after a fix until the end is recorded,
	// so that only a run that has checked them announces it.
	Findings findingList `json:"findings"`
	// StateSets holds, once each, the sets of states that Findings refer to.
	StateSets table[stateSet] `json:"state_sets,omitempty"`
	// Paths maps the ID of each path involved to the kinds of stage that were broken on it.
	Paths table[[]results.StageKind] `json:"paths,omitempty"`

	Phase phase     `json:"phase,omitempty"`
	Since time.Time `json:"since"`
	// Changed is the time of the run that last changed Findings or Clean.
	Changed time.Time `json:"changed"`
	Checked time.Time `json:"checked,omitzero"`
	// Held is when the grace period first held back news of the incident.
	Held time.Time `json:"held,omitzero"`
	// Clean is when a run first found its drift gone, unless the drift came back.
	Clean    time.Time `json:"clean,omitzero"`
	Flapping bool      `json:"flapping,omitempty"`
	// Causes holds all that causesOf has returned for it.
	Causes []string `json:"causes,omitempty"`
	Taken  taken    `json:"taken,omitzero"`
	// Formerly holds the titles before a regrouping that has yet to be told.
	Formerly []string `json:"formerly,omitempty"`
	Told     told     `json:"told,omitzero"`
}

// told is all that a destination has heard of an incident.
type told struct {
	At    time.Time `json:"at,omitzero"`
	Title string    `json:"title,omitempty"`
	// Severity is the highest announced. It and Critical also count what came later and cost no more traffic.
	Severity results.Severity `json:"severity,omitempty"`
	// Critical holds the announced critical findings by fingerprint, until they have been gone so long that a return is news.
	Critical table[announcedOutage] `json:"critical,omitempty"`
	// Lost holds, by ID, the paths that were announced as degraded or broken.
	Lost table[loss] `json:"lost,omitempty"`
	// Partly is set if the last message arrived without its details.
	Partly bool `json:"partly,omitempty"`
	// Change is set once the destination has heard who caused the incident.
	Change bool `json:"change,omitempty"`

	// Message is the incident's one open message, and Shown a hash of what it says.
	Message string `json:"message,omitempty"`
	Shown   string `json:"shown,omitempty"`
	// FollowUp is the last reply that was shown in the channel too.
	FollowUp string `json:"follow_up,omitempty"`
	// Earlier holds the messages that Message superseded, oldest first. They too get the incident's end.
	Earlier []string `json:"earlier,omitempty"`
	// Digest is the message that last announced the incident among many others.
	Digest string `json:"digest,omitempty"`
}

// announcedOutage is a critical finding that was announced.
type announcedOutage struct {
	// Gone is when a run first checked it and did not find it, unless it came back.
	Gone time.Time `json:"gone,omitzero"`
}

// stateSet maps the identities of states to their names.
type stateSet = table[string]

// ended is an incident that had its last message a short while ago. It tells a
// return from a new incident, and stops a slower, older run from announcing it again.
type ended struct {
	At           time.Time         `json:"at"`
	Kind         results.AlertKind `json:"kind"`
	Fingerprints []string          `json:"fingerprints"`
	Causes       []string          `json:"causes,omitempty"`
	Message      string            `json:"message,omitempty"`
}

// digest is a message that announced many incidents.
type digest struct {
	Total    int `json:"total"`
	Resolved int `json:"resolved,omitempty"`
	// Shown is a hash of the incidents that it lists as open.
	Shown string `json:"shown"`
}

// failure is a failing audit that was announced.
type failure struct {
	Since   time.Time `json:"since"`
	Checked time.Time `json:"checked,omitzero"`
}

// table is a map that can be added to while it is nil.
type table[V any] map[string]V

func (t *table[V]) put(key string, value V) {
	if *t == nil {
		*t = table[V]{}
	}
	(*t)[key] = value
}

func (t table[V]) sortedKeys() []string { return slices.Sorted(maps.Keys(t)) }

// Key hashes an identity, so that one that is secret, as a webhook URL is, can be stored.
func Key(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:12])
}

func (m *Memory) history(destination string) *history {
	if m.Destinations[destination] == nil {
		m.Destinations.put(destination, &history{})
	}
	return m.Destinations[destination]
}

func (h *history) empty() bool {
	return len(h.Incidents)+len(h.Ended)+len(h.Superseded)+len(h.Digests)+len(h.Gaps)+len(h.Failures) == 0
}

// OpenStates returns the names of the states behind the incidents that any destination has open.
func (m *Memory) OpenStates() []string {
	states := table[bool]{}
	for _, h := range m.Destinations {
		for _, in := range h.Incidents {
			for _, set := range in.StateSets {
				for _, name := range set {
					states[name] = true
				}
			}
		}
	}
	return states.sortedKeys()
}

// FollowedPaths returns the IDs of the paths of the incidents that any destination has open.
func (m *Memory) FollowedPaths() map[string]bool {
	paths := map[string]bool{}
	for _, h := range m.Destinations {
		for _, in := range h.Incidents {
			for id := range in.Paths {
				paths[id] = true
			}
		}
	}
	return paths
}

func (in *incident) announced() bool { return !in.Told.At.IsZero() }
