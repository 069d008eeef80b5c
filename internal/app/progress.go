package app

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"
)

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// progress keeps one line up to date on a terminal, once an audit has taken a while.
type progress struct {
	// out is nil where there is no terminal.
	out io.Writer

	mu    sync.Mutex
	next  time.Time
	width int
}

const (
	progressDelay    = 500 * time.Millisecond
	progressInterval = 100 * time.Millisecond
)

func newProgress(out io.Writer) *progress {
	if !isTerminal(out) {
		return &progress{}
	}
	return &progress{out: out}
}

func (p *progress) show(stage string, done, total int) {
	if p.out == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	if p.next.IsZero() {
		p.next = now.Add(progressDelay)
	}
	// A stage with no count is told once, so it cannot wait for its turn.
	if total > 0 {
		if now.Before(p.next) {
			return
		}
		stage = fmt.Sprintf("%s: %d of %d", stage, done, total)
	}
	_, _ = fmt.Fprintf(p.out, "\r%-*s", p.width, stage)
	p.next, p.width = now.Add(progressInterval), max(p.width, len(stage))
}

func (p *progress) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.width > 0 {
		_, _ = fmt.Fprintf(p.out, "\r%*s\r", p.width, "")
	}
	p.next, p.width = time.Time{}, 0
}
