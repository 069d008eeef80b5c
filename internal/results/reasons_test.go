package results

import (
	"slices"
	"testing"
)

func TestGapReasonsAreDistinctAndSorted(t *testing.T) {
	if !slices.Equal(GapReasons, slices.Compact(slices.Sorted(slices.Values(GapReasons)))) {
		t.Errorf("got %q", GapReasons)
	}
}
