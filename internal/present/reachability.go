package present

import (
	"github.com/enidrift/enidrift/internal/results"
)

// Reachability is the answer of `enidrift reach`.
type Reachability struct {
	SchemaVersion int `json:"schema_version"`
	// From says what the source is.
	From    string        `json:"from"`
	Results []Reached     `json:"results"`
	Gaps    []results.Gap `json:"gaps"`
}

// Reached says whether one destination answers.
type Reached struct {
	// To is the destination as it was given, and Traffic the protocol and port that were tried.
	To      string         `json:"to"`
	Traffic string         `json:"traffic"`
	Status  results.Status `json:"status"`
	// Obstacle is the ID of the first stage that makes it broken or degraded.
	Obstacle string `json:"obstacle"`
	// EndsAt names where the way leaves what can be seen, if it does.
	EndsAt string `json:"ends_at,omitempty"`
	Stages []Hop  `json:"stages"`
}

// Hop is a stage on the way to a destination or back.
type Hop struct {
	results.Stage
	// Toward is the address or target that the stage is on the way to, since a destination can have several.
	Toward string `json:"toward"`
	// Reply marks a stage on the way back.
	Reply bool `json:"reply"`
	// OpenAsRecorded is set for a closed stage that the states would have open.
	OpenAsRecorded bool `json:"open_as_recorded"`
	// ClosedAsRecorded is set for one that was compared, and that no difference from the states closes.
	ClosedAsRecorded bool `json:"-"`
}
