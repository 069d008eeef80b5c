package inventory

import (
	"maps"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"unsafe"
)

func TestLiveKeepsEachAnswerApart(t *testing.T) {
	home, other := Scope{"1", "r"}, Scope{"2", "r"}
	want := map[Question]Answer{
		{Kind: "a", Scope: home, Key: "k"}:              {Presence: Present, Call: "A", value: "first"},
		{Kind: "a", Scope: home, Key: "l"}:              {Presence: Present, Call: "A", value: "second"},
		{Kind: "a", Scope: other, Key: "k"}:             {Presence: Unknown, Call: "A", Gap: &Gap{Message: "denied"}},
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

func TestCompactChangesNoAnswer(t *testing.T) {
	questions := []Question{{Key: "eni-1"}, {Key: "eni-2"}, {Key: "absent"}, {Key: "tgw-1"}}
	answers := func() Live {
		live := Live{}
		live.Put(questions[2], Answer{Presence: Absent})
		live.Put(questions[3], GatewayOwners.Found("owner"))
		for _, q := range questions[:2] {
			live.Put(q, ENIs.Found(&LiveENI{ID: strings.Clone(q.Key), SecurityGroups: []string{strings.Clone("sg-1")}, Primary: netip.MustParseAddr("10.0.0.1")}))
		}
		return live
	}
	live := answers()
	live.Compact(questions)
	if !reflect.DeepEqual(live, answers()) {
		t.Errorf("the answers changed: %+v", live)
	}
	first, second := ENIs.Value(live.Get(questions[0])), ENIs.Value(live.Get(questions[1]))
	for _, pair := range [][2]string{{first.ID, questions[0].Key}, {first.SecurityGroups[0], second.SecurityGroups[0]}} {
		if unsafe.StringData(pair[0]) != unsafe.StringData(pair[1]) {
			t.Errorf("%s is held twice", pair[0])
		}
	}
}
