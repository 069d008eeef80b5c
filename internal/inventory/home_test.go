package inventory

import (
	"fmt"
	"reflect"
	"testing"
)

func TestHomesThatDifferInOneFieldStayApart(t *testing.T) {
	here, there := Scope{Account: "111111111111", Region: "eu-west-1"}, Scope{Account: "222222222222", Region: "eu-west-1"}
	given := []Home{
		{Scope: here}, {Scope: there}, {Scope: here, Guessed: true}, {Scope: here, Foreign: true},
		{Scope: here, Candidates: []Scope{here, there}}, {Scope: here, Candidates: []Scope{there, here}}, {Scope: here},
	}
	var homes Homes
	if home, found := homes.Of("0"); found {
		t.Errorf("empty Homes hold %+v", home)
	}
	for i, home := range given {
		homes.Set(fmt.Sprint(i), home)
	}
	// The last ID has the first one's home, which must not move with it.
	given[len(given)-1] = Home{Scope: there}
	homes.Set(fmt.Sprint(len(given)-1), Home{Scope: there})
	for i, want := range given {
		if got, found := homes.Of(fmt.Sprint(i)); !found || !reflect.DeepEqual(got, want) {
			t.Errorf("ID %d: got %+v, want %+v", i, got, want)
		}
	}
}
