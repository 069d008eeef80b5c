package source

import (
	"cmp"
	"slices"
	"time"

	"github.com/enidrift/enidrift/internal/inventory"
)

// These types hold what is needed of HCP Terraform's JSON:API documents.

type identifier struct{ ID, Type string }

// relationship has no Data if it is empty. A pointer to it is nil if the server left it out.
type relationship struct{ Data *identifier }

type workspace struct {
	identifier
	Attributes struct {
		Name         string
		Locked       bool
		LockedReason string    `json:"locked-reason"`
		Updated      time.Time `json:"updated-at"`
		Resources    *int      `json:"resource-count"`
		Execution    string    `json:"execution-mode"`
		Repository   *struct{} `json:"vcs-repo"`
	}
	Relationships struct {
		State    *relationship `json:"current-state-version"`
		LockedBy *relationship `json:"locked-by"`
	}
}

func (w *workspace) recognised() bool {
	return hcpName.MatchString(w.ID) && w.Attributes.Name != ""
}

// runs says where the workspace's plans run. Older servers give no execution mode, and run them remotely.
func (w *workspace) runs() inventory.Runs {
	switch {
	case w.Attributes.Execution == "local":
		return inventory.RunsLocally
	case w.Attributes.Repository != nil:
		return inventory.RunsFromVCS
	}
	return inventory.RunsRemotely
}

// stateVersion returns the ID of the current state version, or "" if the workspace does not give it.
func (w *workspace) stateVersion() string {
	if state := w.Relationships.State; state != nil && state.Data != nil {
		return state.Data.ID
	}
	return ""
}

// neverApplied reports whether the workspace is known to have no state. Asking
// for that state would give a 404, which a missing permission gives too.
func (w *workspace) neverApplied() bool {
	if count := w.Attributes.Resources; count != nil {
		return *count == 0 && w.stateVersion() == ""
	}
	return w.Relationships.State != nil && w.stateVersion() == ""
}

// lockingRun returns the ID of the run that holds the lock, or "" if none or a person does.
func (w *workspace) lockingRun() string {
	if by := w.Relationships.LockedBy; w.Attributes.Locked && by != nil && by.Data != nil && by.Data.Type == "runs" {
		return by.Data.ID
	}
	return ""
}

// localLock returns the lock that a command in local execution mode holds, or nil.
//
// Plans take the same lock, so it may be an apply's. The service does not say when it was
// taken; the last change to the workspace stands in for that, so that an abandoned lock ages.
func (w *workspace) localLock() *Lock {
	if a := w.Attributes; a.Locked && (a.LockedReason == "Locked by Terraform" || a.LockedReason == "Locked by OpenTofu") {
		return &Lock{Applying: true, Since: a.Updated}
	}
	return nil
}

type run struct {
	identifier
	Attributes struct {
		Status     string
		Created    time.Time `json:"created-at"`
		Timestamps struct {
			Applying time.Time `json:"applying-at"`
		} `json:"status-timestamps"`
	}
}

// lock describes the lock that a run holds. Its new state becomes current only
// when it unlocks, so it counts as applying until then.
func (r *run) lock() *Lock {
	a := r.Attributes
	if a.Timestamps.Applying.IsZero() && !slices.Contains([]string{"applying", "applied"}, a.Status) {
		return &Lock{}
	}
	return &Lock{Applying: true, Since: cmp.Or(a.Timestamps.Applying, a.Created, time.Now())}
}

type workspacePage struct {
	Data     []workspace
	Included []run
	Links    struct{ Next string }
	Meta     struct {
		Pagination struct {
			Current int `json:"current-page"`
			Next    int `json:"next-page"`
			Pages   int `json:"total-pages"`
			Total   int `json:"total-count"`
		}
	}
}

func (d *workspacePage) recognised() bool {
	return (len(d.Data) > 0 || d.Meta.Pagination.Current > 0) &&
		!slices.ContainsFunc(d.Data, func(w workspace) bool { return !w.recognised() })
}

// cutShort reports whether a page that names no next one is not the end all the
// same, given how many workspaces the listing has had.
func (d *workspacePage) cutShort(listed int) bool {
	p := d.Meta.Pagination
	return listed < p.Total || p.Current < p.Pages || p.Current == 0 && len(d.Data) >= hcpPageSize
}

type workspaceDocument struct {
	Data     workspace
	Included []run
}

func (d *workspaceDocument) recognised() bool { return d.Data.recognised() }

type runDocument struct{ Data run }

func (d *runDocument) recognised() bool { return d.Data.Attributes.Status != "" }

type stateVersionDocument struct {
	Data struct {
		identifier
		Attributes struct {
			Created time.Time `json:"created-at"`
			// DownloadURL is a secret.
			DownloadURL string `json:"hosted-state-download-url"`
		}
	}
}

func (d *stateVersionDocument) recognised() bool { return d.Data.ID != "" }
