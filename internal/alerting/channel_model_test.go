package alerting

import (
	"fmt"
	"html"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/results"
)

// The models in this file know only what a reader of the channel knows: the words of its messages.

// statement is what a message says of one incident.
type statement struct{ state, title string }

func (s statement) open() bool {
	return slices.ContainsFunc([]string{"Critical", "Warning", "Flapping", "listed"}, func(word string) bool { return strings.HasPrefix(s.state, word) })
}

var (
	headline  = regexp.MustCompile(`^\S+ \*([A-Z][A-Za-z ,;]+): ([^*]+)\*`)
	listedOne = regexp.MustCompile(`^(🔴|🟠|•) (.+?) · `)
	counted   = regexp.MustCompile(`^(all )?\d+ (incident|gap)`)
)

// statements reads a message. A line in a list has the state of the list's heading, or else "listed".
func statements(m fakeaws.Message) (all []statement) {
	var heading string
	// A reader sees no marks around the host names in a title.
	for _, line := range strings.Split(strings.ReplaceAll(html.UnescapeString(m.Content()), "`", ""), "\n")[1:] {
		if match := headline.FindStringSubmatch(line); match != nil && counted.MatchString(match[2]) {
			heading = match[1]
		} else if match != nil && !strings.HasPrefix(match[1], "Still open") && match[1] != "Closed" {
			all = append(all, statement{match[1], match[2]})
		} else if match := listedOne.FindStringSubmatch(line); match != nil && match[1] == "•" {
			all = append(all, statement{heading, match[2]})
		} else if match != nil {
			all = append(all, statement{"listed", match[2]})
		}
	}
	return all
}

func isDigest(m fakeaws.Message) bool {
	return regexp.MustCompile(`^\S+ (\d+ incidents:|Still open, of)`).MatchString(m.Text)
}

// subject is what a reader takes a message to be about: the IDs of an incident, its findings and its paths. One that it may be about is false.
type subject map[string]bool

// audited indexes the incidents of a report that are due a message.
type audited map[string]subject

func dueIn(report *judge.Report) audited {
	due := audited{}
	for _, in := range report.Incidents {
		if in.Severity == results.Info {
			continue
		}
		due[in.Title] = subject{in.ID: true}
		for _, f := range report.FindingsOf(in.ID) {
			due[in.Title][f.Fingerprint] = true
		}
		for _, p := range in.Paths {
			due[in.Title][p.ID] = true
		}
	}
	return due
}

// faultsIn returns the findings that stand and the paths that are broken.
func faultsIn(truth *judge.Report) subject {
	faults := subject{}
	for _, f := range truth.Findings {
		faults[f.Fingerprint] = true
	}
	for _, p := range truth.Paths {
		faults[p.ID] = p.Status == results.StatusBroken && p.InUse
	}
	return faults
}

func (s subject) overlaps(other subject) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(s)), func(id string) bool { _, shared := other[id]; return shared })
}

// reader follows one channel.
type reader struct {
	slack   *fakeaws.Slack
	channel string
	// posts and edits count what has been read.
	posts, edits int
	// about holds the subject of each open message: by its timestamp for a bot, and by its title for a webhook.
	about map[string]subject
	// resolved holds all that was called resolved, until a post tells of it again.
	resolved subject
	// orphans holds the messages that a run posted in the instant before it was killed. No later run can know of them.
	orphans map[string]bool
}

func newReader(slack *fakeaws.Slack, channel string) *reader {
	return &reader{slack: slack, channel: channel, about: map[string]subject{}, resolved: subject{}, orphans: map[string]bool{}}
}

// news returns the posts that show in the channel, and the edits, since the last call.
func (r *reader) news() (posts, edits []fakeaws.Message) {
	posts, edits = r.slack.Messages()[r.posts:], r.slack.Updates()[r.edits:]
	r.posts, r.edits = r.posts+len(posts), r.edits+len(edits)
	unseen := func(m fakeaws.Message) bool { return m.Channel != r.channel || m.ThreadTS != "" && !m.Broadcast }
	return slices.DeleteFunc(posts, unseen), slices.DeleteFunc(edits, unseen)
}

// hear notes that a post drew the reader's attention to an incident.
func (r *reader) hear(s statement, due audited) {
	if s.open() {
		maps.DeleteFunc(r.resolved, func(id string, _ bool) bool { return due[s.title][id] })
	}
}

// end closes a message, and checks that "Resolved" is true. What has passed to an incident of the run is that incident's.
func (r *reader) end(key string, s statement, due audited, truth func() subject) error {
	was := r.about[key]
	delete(r.about, key)
	if s.state != "Resolved" || len(was) == 0 {
		return nil
	}
	for id, certain := range was {
		elsewhere := !certain
		for title, other := range due {
			elsewhere = elsewhere || other[id] && title != s.title
		}
		for _, other := range r.about {
			elsewhere = elsewhere || other[id]
		}
		if !elsewhere && truth()[id] {
			return fmt.Errorf("#%s says %q is resolved, while %s is not", r.channel, s.title, id)
		}
		r.resolved[id] = r.resolved[id] || !elsewhere
	}
	return nil
}

// readCards follows a bot's messages through one run.
func (r *reader) readCards(due audited, truth func() subject) error {
	posts, edits := r.news()
	for _, m := range slices.Concat(posts, edits) {
		said := statements(m)
		switch {
		case m.ThreadTS != "" || isDigest(m):
		case len(said) == 0:
			delete(r.about, m.TS)
		case !said[0].open():
			if err := r.end(m.TS, said[0], due, truth); err != nil {
				return err
			}
		case due[said[0].title] != nil && !strings.HasPrefix(said[0].state, "Flapping"):
			r.about[m.TS] = due[said[0].title]
		}
	}
	for _, m := range posts {
		for _, s := range statements(m) {
			r.hear(s, due)
		}
	}
	return nil
}

// openCards counts, by title, the messages of their own that incidents have open, and the digests that list them.
func (r *reader) openCards() (cards, digests map[string]int) {
	cards, digests = map[string]int{}, map[string]int{}
	for _, m := range r.slack.Timeline() {
		for _, s := range statements(m) {
			switch {
			case m.Channel != r.channel || r.orphans[m.TS] || !s.open() || strings.HasPrefix(s.state, "Flapping"):
			case isDigest(m):
				digests[s.title]++
			default:
				cards[s.title]++
			}
		}
	}
	return cards, digests
}

// stillOpen lists what a bot's channel shows as open or as still down.
func (r *reader) stillOpen() (open []string) {
	edited := map[string]bool{}
	for _, m := range r.slack.Updates() {
		edited[m.TS] = true
	}
	for _, m := range r.slack.Timeline() {
		for _, s := range statements(m) {
			if m.Channel == r.channel && !r.orphans[m.TS] && (s.open() || edited[m.TS] && strings.Contains(s.state, "still down")) {
				open = append(open, m.Text)
			}
		}
	}
	return open
}

// readPosts follows a webhook's messages through one run. They cannot be edited, so a later one takes over from an earlier one.
func (r *reader) readPosts(due audited, truth func() subject, delivered, complete bool) error {
	posts, _ := r.news()
	var said []statement
	for _, m := range posts {
		said = append(said, statements(m)...)
	}
	for _, s := range said {
		r.hear(s, due)
		if s.open() {
			continue
		}
		if err := r.end(s.title, s, due, truth); err != nil {
			return err
		}
	}
	fresh := map[string]subject{}
	for _, s := range said {
		if s.open() {
			fresh[s.title] = due[s.title]
		}
	}
	// Findings come and go under an open message in silence.
	for _, title := range slices.Sorted(maps.Keys(due)) {
		for _, old := range slices.Sorted(maps.Keys(r.about)) {
			if delivered && fresh[title] == nil && fresh[old] == nil && (old == title || due[old] == nil && r.about[old].overlaps(due[title])) {
				fresh[old] = due[title]
			}
		}
	}
	for _, old := range slices.Sorted(maps.Keys(r.about)) {
		was := r.about[old]
		for title, now := range fresh {
			if delivered && (was.overlaps(now) || title == old) {
				delete(r.about, old)
			}
			if r.about[old] == nil && !complete && (was.overlaps(now) || title == old) {
				// What the run could not check is still some message's, though after a split the reader cannot tell whose.
				fresh[title] = subject{}
				for id := range was {
					fresh[title][id] = false
				}
				maps.Copy(fresh[title], now)
			}
		}
	}
	maps.Copy(r.about, fresh)
	return nil
}
