package awsread

import (
	"context"
	"time"

	"github.com/enidrift/enidrift/internal/inventory"
)

// Inquiry asks AWS questions in rounds. A batch that is slow goes on in the
// background, so that the next round need not wait for it. It is not safe for concurrent use.
type Inquiry struct {
	session  *Session
	live     inventory.Live
	progress func(done, total int)

	answers chan answered
	ended   chan ended
	// running holds the batches that have not ended.
	running     map[*batch]bool
	done, total int
}

type answered struct {
	question inventory.Question
	answer   inventory.Answer
}

type ended struct {
	batch    *batch
	panicked any
}

// Inquire returns an Inquiry that stores its answers in live. It touches live, and
// calls progress, only during Round. Call Round until Idle reports true.
func (s *Session) Inquire(live inventory.Live, progress func(done, total int)) *Inquiry {
	return &Inquiry{session: s, live: live, progress: progress,
		answers: make(chan answered), ended: make(chan ended), running: map[*batch]bool{}}
}

// Idle reports whether every question has its answer.
func (in *Inquiry) Idle() bool { return len(in.running) == 0 }

// Round asks questions in as few calls as the APIs allow, and waits for their answers.
// Without questions, it waits for those of earlier rounds. Once impatient has
// fired, it returns as soon as it has stored any answer. A question that is
// still under way is then Unknown in live, until a later round stores its answer.
func (in *Inquiry) Round(ctx context.Context, questions []inventory.Question, impatient <-chan time.Time) {
	awaited := in.running
	if len(questions) > 0 {
		awaited = in.start(ctx, questions)
	}
	in.progress(in.done, in.total)
	for before, patient := in.done, true; len(awaited) > 0 && (patient || in.done == before); {
		select {
		case got := <-in.answers:
			in.live.Put(got.question, got.answer)
			in.done++
			in.progress(in.done, in.total)
		case end := <-in.ended:
			delete(in.running, end.batch)
			delete(awaited, end.batch)
			if end.panicked != nil {
				in.abandon()
				// The daemon can recover from it here.
				panic(end.panicked)
			}
		case <-impatient:
			patient = false
		}
	}
}

// start sets off a batch for each kind of question in each scope, and returns them.
func (in *Inquiry) start(ctx context.Context, questions []inventory.Question) map[*batch]bool {
	groups := map[inventory.Question][]inventory.Question{}
	for _, q := range questions {
		key := inventory.Question{Kind: q.Kind, Scope: q.Scope}
		if isGlobal(topicOf(q.Kind).action) {
			key.Scope.Region = inventory.Partition(q.Scope.Region)
		}
		groups[key] = append(groups[key], q)
		in.live.Put(q, inventory.Answer{Presence: inventory.Unknown})
	}
	in.total += len(questions)

	started := map[*batch]bool{}
	for _, group := range groups {
		b := &batch{questions: group, record: func(q inventory.Question, a inventory.Answer) { in.answers <- answered{q, a} }}
		started[b], in.running[b] = true, true
		go func() {
			defer func() { in.ended <- ended{b, recover()} }()
			in.session.run(ctx, b)
		}()
	}
	return started
}

// abandon lets the running batches end, though nobody wants their answers.
func (in *Inquiry) abandon() {
	go func() {
		for left := len(in.running); left > 0; {
			select {
			case <-in.answers:
			case <-in.ended:
				left--
			}
		}
	}()
}
