package collect_test

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestRemoteStateIsHeldOnlyWhileItChanges(t *testing.T) {
	Cases{
		"a new ETag for the same bytes is no change": func(w *World) {
			state, finding := doomed(w.A2)
			var n atomic.Int64
			useSources(w, serveTLS(w, http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) {
				out.Header().Set("ETag", fmt.Sprintf(`W/"%d"`, n.Add(1)))
				_, _ = out.Write(state)
			}))+"/net")
			w.Expect(finding)
		},
		"a command in HCP's local mode holds a lock, which ages": func(w *World) {
			state, finding := doomed(w.A2)
			net := useHCP(w).Workspace("net").Put(state)
			for _, product := range []string{"Terraform", "OpenTofu"} {
				net.LockByCommand(product, time.Now())
				w.Equal("transient", w.Expect(Gap("state-locked")).Gaps[0].Transient, true)
			}
			net.LockByCommand("Terraform", time.Now().Add(-3*time.Hour))
			says(w, w.Expect(finding).Notices, "lock-stale")
		},
	}.Run(t)
}
