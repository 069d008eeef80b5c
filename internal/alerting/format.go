package alerting

import (
	"bytes"
	"errors"
	"fmt"
	"maps"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

const (
	// version must grow with any change to the stored fields: a reader refuses fields that it would drop.
	version = 3
	maxSize = 128 << 20
)

// Stored data that cannot be understood is never overwritten.
var (
	ErrDamaged = errors.New("it is damaged, or is not alert memory")
	ErrNewer   = errors.New("a newer enidrift wrote it")

	errTooLarge = fmt.Errorf("it is over the limit of %d MiB; give each set of states its own --memory", maxSize>>20)
	errNull     = errors.New("a record is null")
)

// options give equal memories equal bytes, and refuse a field that would be dropped.
var options = json.JoinOptions(json.Deterministic(true), json.RejectUnknownMembers(true),
	jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true), jsonv1.OmitEmptyWithLegacySemantics(true))

// decode reads stored data of any format up to the present one. Nil data means that nothing is stored.
func decode(data []byte) (*Memory, error) {
	if data == nil {
		return &Memory{}, nil
	}
	if len(data) > maxSize {
		return nil, errTooLarge
	}
	// An editor may have added a byte order mark to a restored copy.
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	m := &Memory{}
	err := json.Unmarshal(data, m, options)
	if err != nil || m.Version != version {
		var head struct {
			Version int     `json:"version"`
			Lineage *string `json:"lineage"`
		}
		switch headErr := json.Unmarshal(data, &head); {
		case len(data) == 0:
			err = errors.New("it is empty")
		case headErr != nil:
			err = headErr
		case head.Lineage != nil:
			return nil, fmt.Errorf("%w (it looks like a Terraform state); choose another --memory", ErrDamaged)
		case head.Version > version:
			return nil, fmt.Errorf("%w (format version %d, and this one reads %d); upgrade enidrift, or choose another --memory", ErrNewer, head.Version, version)
		case head.Version < 1:
			err = errors.New("it has no format version")
		case head.Version == 1:
			m = &Memory{}
			err = m.decodeFormat1(data)
		case head.Version == 2:
			m = &Memory{}
			err = m.decodeFormat2(data)
		}
	}
	if err == nil {
		err = m.validate()
	}
	if err != nil {
		return nil, fmt.Errorf("%w (%w); restore it, delete it to start afresh, or choose another --memory", ErrDamaged, err)
	}
	return m, nil
}

func (m *Memory) validate() error {
	if hasNull(m.Destinations) || hasNull(m.Owners) || hasNull(m.Searches) {
		return errNull
	}
	for _, h := range m.Destinations {
		if hasNull(h.Incidents) || hasNull(h.Ended) || hasNull(h.Digests) || hasNull(h.Gaps) || hasNull(h.Failures) {
			return errNull
		}
		for id, in := range h.Incidents {
			if !in.Phase.known() {
				return fmt.Errorf("incident %q is in an unknown phase", id)
			}
			// Any run at all would take such an incident for resolved.
			if len(in.Findings) == 0 {
				return fmt.Errorf("incident %q has no findings", id)
			}
		}
	}
	return nil
}

func hasNull[V any](records table[*V]) bool {
	for _, record := range records {
		if record == nil {
			return true
		}
	}
	return false
}

// encode takes a guess at the size, which saves growing a large buffer.
func (m *Memory) encode(guess int) ([]byte, error) {
	m.Version = version
	maps.DeleteFunc(m.Destinations, func(_ string, h *history) bool { return h.empty() })
	out := bytes.NewBuffer(make([]byte, 0, guess+guess/2))
	if err := json.MarshalWrite(out, m, options); err != nil {
		return nil, err
	}
	if out.Len() >= maxSize {
		return nil, errTooLarge
	}
	return append(out.Bytes(), '\n'), nil
}
