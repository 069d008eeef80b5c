package reconcile_test

import (
	"testing"

	. "github.com/enidrift/enidrift/internal/audittest"
)

func TestMain(m *testing.M) { Main(m) }
