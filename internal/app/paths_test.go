package app

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestPathsPostsAndStoresNothing(t *testing.T) {
	w := newWorld(t)
	w.webhook()
	w.stored("a.tfstate").move()
	dir := t.TempDir()
	// The route's variable is not set, which would stop an audit.
	shared := w.config("format: sarif\nschedule: '@hourly'\nslack: {routes: [{rules: [eni-dangling], webhook_env: TEAM_HOOK}]}")
	o := w.run("paths", "--state", allStates, "--memory", filepath.Join(dir, "memory.json"), shared).says("the audit has 1 incident", "Audited 1 of 1 state")
	if files, _ := os.ReadDir(dir); o.exit != exitFindings || len(files) > 0 {
		t.Errorf("exit %d, and it stored %v", o.exit, files)
	}
	w.wantPosts(0, "")
	w.run("paths", "--state", allStates, "--format", "sarif").fails("paths has no format sarif")
	w.run("paths").fails("no state to audit")
}

func TestAPageHoldsTheStagesOfHealthyPaths(t *testing.T) {
	w := newWorld(t)
	address := w.stored("a.tfstate").endpoint.IPs()[0]
	w.run("--state", allStates, "--format", "html").says(address)
	w.run("paths", "--state", allStates, "--format", "html").says(address)
	get := w.daemon("--serve-report")
	eventually(t, "a page with "+address, func() bool { _, page := get("/"); return strings.Contains(page, address) })
}

func TestEachCommandWritesAPage(t *testing.T) {
	w := newWorld(t)
	w.stored("a.tfstate").move()
	w.run("--state", allStates, "--format", "html").says("<title>enidrift audit: 1 incident", "register-targets", "<time ")
	w.run("paths", "--state", allStates, "--format", "html").says("<title>enidrift paths: ")
	w.run("plan", "../preflight/testdata/move-subnets-aws6.json", "--format", "html").says("<title>enidrift plan check: ", "merge into your configuration")
}
