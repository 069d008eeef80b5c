package source

import (
	"encoding/json"
	"time"
)

// Lock is what matters of a lock on a state. Who holds it stays out of reports.
type Lock struct {
	// Applying is false for a plan, which changes nothing.
	Applying bool
	// Since is when it was taken, or the zero time if that is not known.
	Since time.Time
	// Released is set if it was listed but is gone now, so the state may have been written since.
	Released bool
}

// lockRef is what a listing showed of a lock.
type lockRef struct {
	// key is the lock's object or file, or the ID of the run that holds it.
	key string
	// modified is zero if the lock was not listed, and may not exist.
	modified time.Time
	size     int64
	// known is set if the listing showed all of it.
	known *Lock
}

const maxLockSize = 64 << 10

// parseLock reads Terraform's lock information, and reports whether it could.
// An unparseable lock counts as an apply in progress since it was written.
func parseLock(text []byte, written time.Time) (lock *Lock, parsed bool) {
	var info struct {
		Operation string
		Created   time.Time
	}
	err := json.Unmarshal(text, &info)
	if info.Created.IsZero() {
		info.Created = written
	}
	return &Lock{Applying: info.Operation != "OperationTypePlan", Since: info.Created}, err == nil && info.Operation != ""
}
