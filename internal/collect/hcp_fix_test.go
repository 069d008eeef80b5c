package collect_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestHCPFixesAndOpenTofu(t *testing.T) {
	Cases{
		"the fix is one that the workspace takes": func(w *World) {
			workspace := useHCP(w).Workspace("net").Put(stateOf(w.A.Record("aws_subnet.a")))
			w.A.Delete()
			holds := func() []bool {
				fix := strings.Join(w.Fix(), "\n")
				return []bool{strings.Contains(fix, "-out="), strings.Contains(fix, "terraform apply"), strings.Contains(fix, "Start a run of workspace net")}
			}
			w.Equal("local runs", holds(), []bool{true, true, false})
			workspace.RunRemotely("")
			w.Equal("remote runs", holds(), []bool{false, true, false})
			workspace.RunRemotely("acme/infra")
			w.Equal("a VCS connection", holds(), []bool{false, false, true})
		},
		"finds the token that tofu login stored": func(w *World) {
			o, config := useHCP(w), t.TempDir()
			o.Workspace("net").Put(stateOf(w.Anchor()))
			_ = os.Mkdir(filepath.Join(config, "opentofu"), 0o700)
			stored := fmt.Appendf(nil, `{"credentials": {%q: {"token": %q}}}`, o.host, hcpToken)
			if err := os.WriteFile(filepath.Join(config, "opentofu", "credentials.tfrc.json"), stored, 0o600); err != nil {
				w.Fatalf("%v", err)
			}
			setEnv(w, map[string]string{"HOME": t.TempDir(), "XDG_CONFIG_HOME": config})
			w.Equal("states", w.Quiet().Summary.StatesAudited, 1)
		},
	}.Run(t)
}
