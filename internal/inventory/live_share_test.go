package inventory

import (
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"unsafe"
)

func TestShareStringsChangesNoAnswer(t *testing.T) {
	questions := []Question{{Key: "eni-1"}, {Key: "eni-2"}, {Key: "absent"}, {Key: "tgw-1"}}
	answers := func() Live {
		live := Live{questions[2]: {Presence: Absent}, questions[3]: GatewayOwners.Found("owner")}
		for _, q := range questions[:2] {
			live[q] = ENIs.Found(&LiveENI{ID: strings.Clone(q.Key), SecurityGroups: []string{strings.Clone("sg-1")}, Primary: netip.MustParseAddr("10.0.0.1")})
		}
		return live
	}
	live := answers()
	live.ShareStrings(questions)
	if !reflect.DeepEqual(live, answers()) {
		t.Errorf("the answers changed: %+v", live)
	}
	first, second := ENIs.Value(live[questions[0]]), ENIs.Value(live[questions[1]])
	for _, pair := range [][2]string{{first.ID, questions[0].Key}, {first.SecurityGroups[0], second.SecurityGroups[0]}} {
		if unsafe.StringData(pair[0]) != unsafe.StringData(pair[1]) {
			t.Errorf("%s is held twice", pair[0])
		}
	}
}
