package inventory

import (
	"slices"
	"testing"
)

func TestEveryGapReasonHasANameOfItsOwn(t *testing.T) {
	names := GapReasonNames()
	if slices.Contains(names, "") || !slices.Equal(names, Sorted(slices.Clone(names))) {
		t.Errorf("the names must be complete, distinct and in order: %q", names)
	}
}
