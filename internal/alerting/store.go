package alerting

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"sync"
)

// Store keeps a Memory. Its errors name the place and the next step.
type Store interface {
	// Load returns a copy of the memory, which is empty if nothing is stored yet.
	Load(ctx context.Context) (*Memory, error)
	// Update applies change to the stored memory, atomically. After a conflict
	// with another writer it calls change again, on that writer's result. It
	// writes nothing if nothing changed, or if the stored data is not understood.
	Update(ctx context.Context, change func(*Memory)) error
	// Check verifies that the memory can be read and written, and leaves it as it is.
	Check(ctx context.Context) error
}

// apply returns the data with change applied, or nil if that makes no difference.
func apply(data []byte, change func(*Memory)) ([]byte, error) {
	m, err := decode(data)
	if err != nil {
		return nil, err
	}
	change(m)
	changed, err := m.encode(len(data))
	if err != nil || bytes.Equal(changed, data) {
		return nil, err
	}
	return changed, nil
}

// readAll reads a little more than decode accepts, into a buffer of the expected size. It never returns nil data.
func readAll(r io.Reader, size int64) ([]byte, error) {
	buffer := bytes.NewBuffer(make([]byte, 0, min(max(size, 0), maxSize)+bytes.MinRead))
	_, err := buffer.ReadFrom(io.LimitReader(r, maxSize+1))
	return buffer.Bytes(), err
}

func describe(place string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("alert memory %s: %w", place, err)
}

type inProcess struct {
	mu   sync.Mutex
	data []byte
}

// NewInProcess returns a store that lasts as long as the process.
func NewInProcess() Store { return &inProcess{} }

func (s *inProcess) Load(context.Context) (*Memory, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return decode(s.data)
}

func (s *inProcess) Update(_ context.Context, change func(*Memory)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	changed, err := apply(s.data, change)
	if changed != nil {
		s.data = changed
	}
	return describe("in process", err)
}

func (s *inProcess) Check(context.Context) error { return nil }
