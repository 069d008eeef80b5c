package inventory

import (
	"maps"
	"testing"

	"github.com/enidrift/enidrift/internal/results"
)

func TestLiveKeepsEachAnswerApart(t *testing.T) {
	home, other := Scope{"1", "r"}, Scope{"2", "r"}
	want := map[Question]Answer{
		{Kind: "a", Scope: home, Key: "k"}:              {Presence: Present, Call: "A", value: "first"},
		{Kind: "a", Scope: home, Key: "l"}:              {Presence: Present, Call: "A", value: "second"},
		{Kind: "a", Scope: other, Key: "k"}:             {Presence: Unknown, Call: "A", Gap: &results.Gap{Message: "denied"}},
		{Kind: "a", Scope: home, Within: "w", Key: "k"}: {Presence: Absent, Call: "A"},
		{Kind: "b", Scope: home, Key: "k"}:              {Presence: Absent, Call: "B"},
	}
	live := Live{}
	for q, a := range want {
		live.Put(q, a)
	}
	forgotten := Question{Kind: "a", Scope: home, Key: "l"}
	live.Forget(forgotten)
	delete(want, forgotten)
	if got := maps.Collect(live.All()); !maps.Equal(got, want) || live.Get(forgotten) != (Answer{}) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
