// Package memory remembers what each destination was told, and decides what is news.
//
// A run calls Decide, sends the alerts, and calls Record for those that arrived.
// Both can be repeated on a fresher copy of the memory, which is how overlapping
// runs merge. Decide never marks anything as told, so a run that dies before
// Record repeats an alert and never loses one.
package memory

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/enidrift/enidrift/reconcile"
)

const (
	// version must grow with any change to the stored fields: a reader refuses fields that it would drop.
	version = 1
	maxSize = 128 << 20
)

// Stored data that cannot be understood is never overwritten.
var (
	ErrDamaged = errors.New("it is damaged, or is not alert memory")
	ErrNewer   = errors.New("a newer enidrift wrote it")

	errTooLarge = fmt.Errorf("it is over the limit of %d MiB; give each set of states its own --memory", maxSize>>20)
)

// Memory is the stored document. The zero value remembers nothing.
type Memory struct {
	Version int `json:"version"`
	// Destinations is indexed by Key.
	Destinations map[string]*ledger          `json:"destinations,omitempty"`
	Addresses    []reconcile.EndpointAddress `json:"addresses,omitempty"`
}

// ledger is what one destination knows.
type ledger struct {
	Incidents map[string]incident `json:"incidents,omitempty"`
	Gaps      map[string]gap      `json:"gaps,omitempty"`
	// Failures holds, by the Key of a run's description, when it began to fail.
	Failures map[string]time.Time `json:"failures,omitempty"`
}

// incident is an open incident.
type incident struct {
	Title    string    `json:"title"`
	Account  string    `json:"account,omitempty"`
	Region   string    `json:"region,omitempty"`
	Resource string    `json:"resource,omitempty"`
	Findings []finding `json:"findings"`
	Since    time.Time `json:"since"`
	// Changed is the time of the run that last changed Findings.
	Changed time.Time `json:"changed"`
	// Held is when the grace period first held back news of the incident.
	Held time.Time `json:"held,omitzero"`
	Told told      `json:"told,omitzero"`
}

// told is all that a destination has heard of an incident.
type told struct {
	At time.Time `json:"at"`
	// Severity is the highest announced.
	Severity reconcile.Severity `json:"severity"`
	// Critical holds the announced critical findings by fingerprint, until they
	// have been gone for the grace period: one that flaps is news only once.
	Critical map[string]outage `json:"critical,omitempty"`
	Threads  []string          `json:"threads,omitempty"`
	// Partly is set if the last message arrived without its details.
	Partly bool `json:"partly,omitempty"`
}

// IsZero keeps an incident that nobody has heard of short in the stored document.
func (t told) IsZero() bool { return t.At.IsZero() }

// outage is a critical finding that was announced.
type outage struct {
	// Gone is when a run first checked it and did not find it, unless it came back.
	Gone time.Time `json:"gone,omitzero"`
}

// finding holds what Coverage.Checked needs.
type finding struct {
	Fingerprint string             `json:"fingerprint"`
	Rule        string             `json:"rule"`
	Severity    reconcile.Severity `json:"severity"`
	Account     string             `json:"account,omitempty"`
	Region      string             `json:"region,omitempty"`
	Resource    string             `json:"resource,omitempty"`
	Related     []string           `json:"related,omitempty"`
	// States are the identities of the whole incident's states: a finding can need a state that it does not name.
	States []string `json:"states,omitempty"`
}

// gap is a gap that was announced.
type gap struct {
	Reason  string    `json:"reason"`
	State   string    `json:"state,omitempty"`
	Account string    `json:"account,omitempty"`
	Region  string    `json:"region,omitempty"`
	Call    string    `json:"call,omitempty"`
	Since   time.Time `json:"since"`
	// Shards are those that suffer a gap without an account. Every shard reads
	// every state, and one's success says nothing of another's.
	Shards []int `json:"shards,omitempty"`
}

// Key hashes an identity, so that one that is secret, as a webhook URL is, can be stored.
func Key(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:12])
}

func (m *Memory) ledger(destination string) *ledger {
	if m.Destinations == nil {
		m.Destinations = map[string]*ledger{}
	}
	l := m.Destinations[destination]
	if l == nil {
		l = &ledger{}
		m.Destinations[destination] = l
	}
	if l.Incidents == nil {
		l.Incidents = map[string]incident{}
	}
	if l.Gaps == nil {
		l.Gaps = map[string]gap{}
	}
	if l.Failures == nil {
		l.Failures = map[string]time.Time{}
	}
	return l
}

// decode reads stored data. No bytes at all, as `touch` leaves, are an empty memory.
func decode(data []byte) (*Memory, error) {
	m := &Memory{}
	if len(data) == 0 {
		return m, nil
	}
	if len(data) > maxSize {
		return nil, errTooLarge
	}
	damaged := func(cause error) error {
		return fmt.Errorf("%w (%w); restore it, delete it to start afresh, or choose another --memory", ErrDamaged, cause)
	}
	var head struct {
		Version int     `json:"version"`
		Lineage *string `json:"lineage"`
	}
	switch err := json.Unmarshal(data, &head); {
	case err != nil:
		return nil, damaged(err)
	case head.Lineage != nil:
		return nil, fmt.Errorf("%w (it looks like a Terraform state); choose another --memory", ErrDamaged)
	case head.Version > version:
		return nil, fmt.Errorf("%w (format version %d, and this one reads %d); upgrade enidrift, or choose another --memory", ErrNewer, head.Version, version)
	case head.Version < 1:
		return nil, damaged(errors.New("it has no format version"))
	}
	strict := json.NewDecoder(bytes.NewReader(data))
	strict.DisallowUnknownFields()
	if err := strict.Decode(m); err != nil {
		return nil, damaged(err)
	}
	for _, l := range m.Destinations {
		if l == nil {
			return nil, damaged(errors.New("a destination is null"))
		}
		for id, in := range l.Incidents {
			// Any run at all would take such an incident for resolved.
			if len(in.Findings) == 0 {
				return nil, damaged(fmt.Errorf("incident %q has no findings", id))
			}
		}
	}
	return m, nil
}

// encode gives equal memories equal bytes.
func (m *Memory) encode() ([]byte, error) {
	m.Version = version
	maps.DeleteFunc(m.Destinations, func(_ string, l *ledger) bool {
		return len(l.Incidents)+len(l.Gaps)+len(l.Failures) == 0
	})
	data, err := json.MarshalIndent(m, "", " ")
	if len(data) >= maxSize {
		return nil, errTooLarge
	}
	return append(data, '\n'), err
}
