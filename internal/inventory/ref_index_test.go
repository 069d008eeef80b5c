package inventory

import (
	"slices"
	"testing"
)

func TestRefIndexGroupsByValueInTheOrderOfStates(t *testing.T) {
	var facts Facts
	for _, held := range [][2]string{{"eni-b", "1"}, {"subnet-a", "2"}, {"eni-a", "3"}, {"eni-b", "4"}, {"eni-bb", "5"}} {
		form := FormENI
		if held[0] == "subnet-a" {
			form = FormSubnet
		}
		facts.Refs = append(facts.Refs, Ref{ID: held[0], Form: form, Attribute: NameOf(held[1])})
	}
	attributes := func(refs []*Ref) (all string) {
		for _, ref := range refs {
			all += ref.Attribute.String()
		}
		return all
	}
	index := NewRefIndex(facts.Refs)
	for id, want := range map[string]string{"": "", "eni-a": "3", "eni-b": "14", "eni-c": "", "subnet-a": "2", "vpce-a": ""} {
		if got := attributes(index.RefsTo(id)); got != want {
			t.Errorf("references to %q: got %q, want %q", id, got, want)
		}
	}
	var got []string
	for id, refs := range index.Referenced(FormENI) {
		got = append(got, id+" "+attributes(refs))
	}
	if want := []string{"eni-a 3", "eni-b 14", "eni-bb 5"}; !slices.Equal(got, want) {
		t.Errorf("referenced ENIs: got %q, want %q", got, want)
	}
}
