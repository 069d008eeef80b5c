package app

import "testing"

func TestDoctorNotesABucketWithoutLockTable(t *testing.T) {
	w := newWorld(t)
	w.bucket.Put("net.tfstate", []byte(`{"version": 4, "serial": 1, "resources": []}`))
	if o := w.run("doctor", "--state", allStates).says("note  bucket states: it has no lock_table", "dynamodb_table"); o.exit != exitClean {
		t.Errorf("exit %d, want 0", o.exit)
	}
}
