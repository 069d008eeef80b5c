package app

import "testing"

func TestPlanStopsAtADeadAddress(t *testing.T) {
	const plan = "../preflight/testdata/modular/lookup-race.json"
	w := newWorld(t)
	check := func(args ...string) outcome {
		return w.run(append([]string{"plan", plan, "--fail-on", "critical"}, args...)...)
	}
	// The plan has no change to its targets, and 10.60.9.9 is none of them.
	if o := check("--dead-address", "10.60.9.9"); o.exit != exitClean {
		t.Errorf("exit %d for an address that is no target:\n%s", o.exit, o.stdout)
	}
	if o := check("--dead-address", "10.60.9.9:443"); o.exit != exitFailed {
		t.Errorf("exit %d for an address with a port", o.exit)
	}

	w.stdin = `{"format_version": "1.2", "resource_changes": [{"mode": "managed", "type": "aws_lb_target_group_attachment", "name": "api",
		"change": {"actions": ["create"], "after": {"target_id": "10.0.1.5"}}}]}`
	o := w.run("plan", "-", "--dead-address", "10.0.0.5", "--dead-address", "10.0.1.5").says("plan-dead-target", "10.0.1.5")
	if o.exit != exitFindings {
		t.Errorf("exit %d for a plan that registers a dead address", o.exit)
	}
}

func TestACleanPlanCheckSaysWhatItChecked(t *testing.T) {
	const hub = "../preflight/testdata/hub/"
	w := newWorld(t)
	alone := w.run("plan", hub+"replace-eni.json").says("No problem found in the plan, but other states were not checked", "--state", "1 change", "did not ask AWS")
	given := w.run("plan", hub+"replace-eni.json", "--state", hub+"spoke.tfstate").says("plan-breaks-reference", "aws_route.out")
	if alone.exit != exitClean || given.exit != exitFindings {
		t.Errorf("exit %d alone, and %d with the other state", alone.exit, given.exit)
	}
	w.run("plan", hub+"move-by-name.json", "--state", hub+"spoke.tfstate").says("No problem found in the plan.", "against 1 of 1 state")
}
