package paths_test

import (
	"testing"

	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestMain(m *testing.M) { Main(m) }
