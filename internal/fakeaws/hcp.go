package fakeaws

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// HCP serves one organisation of HCP Terraform: what enidrift reads, and what
// `terraform state pull` does. Its actions are Discover, ListWorkspaces,
// ReadWorkspace, ReadRun, ReadStateVersion, DownloadState, Ping and ReadEntitlements.
type HCP struct {
	cloud               *Cloud
	organisation, token string

	mu         sync.Mutex
	workspaces []*Workspace
	versions   map[string][]byte
	archivist  string
	terse      bool
}

// Workspace is a workspace of an HCP.
type Workspace struct {
	Name string

	hcp            *HCP
	id, version    string
	written        time.Time
	lockedBy       string // "runs", "users" or empty
	runStatus      string
	runSince       time.Time
	lockReason     string
	updated        time.Time
	hidden, denied bool
	execution      string
	repository     any
}

// HCPDownloadSecret is part of the address of every download from an archivist.
const HCPDownloadSecret = "dmF1bHQ6djE6c2VjcmV0" //nolint:gosec // It opens nothing.

// HCP returns a handler for an organisation that wants this token. Serve it over TLS.
func (c *Cloud) HCP(organisation, token string) *HCP {
	return &HCP{cloud: c, organisation: organisation, token: token, versions: map[string][]byte{}}
}

func (h *HCP) lock() func() {
	h.mu.Lock()
	return h.mu.Unlock
}

// UseArchivist hands out downloads at another URL, which must serve this HCP too. It refuses any token.
func (h *HCP) UseArchivist(url string) {
	defer h.lock()()
	h.archivist = url
}

// BeTerse leaves out of workspaces what a server need not give: the current state version and included runs.
func (h *HCP) BeTerse() {
	defer h.lock()()
	h.terse = true
}

// Workspace returns the named workspace, first creating it with no state if there is none.
func (h *HCP) Workspace(name string) *Workspace {
	defer h.lock()()
	if i := slices.IndexFunc(h.workspaces, func(w *Workspace) bool { return w.Name == name }); i >= 0 {
		return h.workspaces[i]
	}
	w := &Workspace{Name: name, hcp: h, id: fmt.Sprintf("ws-%016x", scramble(len(h.workspaces)+1))}
	h.workspaces = append(h.workspaces, w)
	return w
}

// Put makes a state the workspace's current version.
func (w *Workspace) Put(state []byte) *Workspace {
	defer w.hcp.lock()()
	w.version, w.written = fmt.Sprintf("sv-%016x", scramble(len(w.hcp.versions)+1)), time.Now()
	w.hcp.versions[w.version] = slices.Clone(state)
	return w
}

// LockByRun locks the workspace for a run that has had a status, such as "planning" or "applying", since a time.
func (w *Workspace) LockByRun(status string, since time.Time) {
	defer w.hcp.lock()()
	w.lockedBy, w.runStatus, w.runSince = "runs", status, since
}

// LockByUser locks the workspace as a person does.
func (w *Workspace) LockByUser() {
	defer w.hcp.lock()()
	w.lockedBy, w.lockReason = "users", "Frozen for the release"
}

// LockByCommand locks the workspace as "Terraform" or "OpenTofu" does in local execution mode.
func (w *Workspace) LockByCommand(product string, since time.Time) {
	defer w.hcp.lock()()
	w.lockedBy, w.lockReason, w.updated = "users", "Locked by "+product, since
}

// RunRemotely has the service run the workspace's plans. A repository, unless it is "", connects it to version control.
func (w *Workspace) RunRemotely(repository string) {
	defer w.hcp.lock()()
	w.execution = "remote"
	if repository != "" {
		w.repository = fields{"identifier": repository}
	}
}

// Hide takes away all access to the workspace, which then looks deleted.
func (w *Workspace) Hide() {
	defer w.hcp.lock()()
	w.hidden = true
}

// DenyState takes away access to the workspace's state versions, which then give 404.
func (w *Workspace) DenyState() {
	defer w.hcp.lock()()
	w.denied = true
}

func (h *HCP) ServeHTTP(w http.ResponseWriter, hr *http.Request) { h.cloud.serveAs(h, w, hr) }

// identify sets Key to the name or ID that the path ends in or is about.
func (h *HCP) identify(r *request) {
	r.Service, r.Params = "hcp", r.http.URL.Query()
	organisation := "/api/v2/organizations/" + h.organisation
	for _, route := range []struct{ prefix, suffix, action string }{
		{"/.well-known/terraform.json", "", "Discover"},
		{"/api/v2/ping", "", "Ping"},
		{organisation + "/entitlement-set", "", "ReadEntitlements"},
		{organisation + "/workspaces/", "", "ReadWorkspace"},
		{organisation + "/workspaces", "", "ListWorkspaces"},
		{"/api/v2/workspaces/", "/current-state-version", "ReadStateVersion"},
		{"/api/v2/runs/", "", "ReadRun"},
		{"/api/state-versions/", "/hosted_state", "DownloadState"},
		{"/v1/object/" + HCPDownloadSecret + "/", "", "DownloadState"},
	} {
		if rest, ok := strings.CutPrefix(r.http.URL.Path, route.prefix); ok && strings.HasSuffix(rest, route.suffix) {
			r.Action, r.Key = route.action, strings.TrimSuffix(rest, route.suffix)
			return
		}
	}
}

func jsonAPI(document fields) reply {
	return jsonReply(http.StatusOK, "application/vnd.api+json", document)
}

func (h *HCP) serve(r *request) reply {
	defer h.lock()()
	authorization := r.http.Header.Get("Authorization")
	switch {
	case r.http.Method != http.MethodGet:
		return webError(http.StatusMethodNotAllowed)
	case r.Action == "Discover":
		return jsonReply(http.StatusOK, "application/json", fields{"tfe.v2": "/api/v2/", "tfe.v2.1": "/api/v2/", "tfe.v2.2": "/api/v2/", "state.v2": "/api/v2/"})
	case strings.HasPrefix(r.http.URL.Path, "/v1/object/"):
		if authorization != "" && h.archivist != "" {
			return webError(http.StatusBadRequest)
		}
		return newReply(http.StatusOK, "application/octet-stream", h.versions[r.Key])
	case authorization != "Bearer "+h.token:
		return webError(http.StatusUnauthorized)
	case r.Action == "Ping":
		return reply{status: http.StatusNoContent, header: http.Header{}}.with("TFP-API-Version", "2.6").with("TFP-AppName", "HCP Terraform")
	case r.Action == "ReadEntitlements":
		return jsonAPI(fields{"data": fields{"id": "org-1", "type": "entitlement-sets", "attributes": fields{"operations": true, "state-storage": true}}})
	case r.Action == "ListWorkspaces":
		return h.list(r)
	}
	for _, w := range h.workspaces {
		if answer, ok := w.serve(r); ok && !w.hidden {
			return answer
		}
	}
	return webError(http.StatusNotFound)
}

func (h *HCP) list(r *request) reply {
	number, _ := strconv.Atoi(r.Params.Get("page[number]"))
	size, _ := strconv.Atoi(r.Params.Get("page[size]"))
	if size == 0 {
		size = 20
	}
	number, size = max(number, 1), r.capped(min(size, 100))
	visible := slices.DeleteFunc(slices.Clone(h.workspaces), func(w *Workspace) bool { return w.hidden })
	data, included := []fields{}, []fields{}
	for _, w := range visible[min((number-1)*size, len(visible)):min(number*size, len(visible))] {
		data, included = append(data, w.document()), append(included, w.included(r)...)
	}
	pagination := fields{"current-page": number, "next-page": nil, "total-count": len(visible)}
	if number*size < len(visible) {
		pagination["next-page"] = number + 1
	}
	return jsonAPI(fields{"data": data, "included": included, "meta": fields{"pagination": pagination}})
}

// serve answers a request if it is about this workspace.
func (w *Workspace) serve(r *request) (reply, bool) {
	switch readable := w.version != "" && !w.denied; {
	case r.Action == "ReadWorkspace" && strings.EqualFold(r.Key, w.Name):
		return jsonAPI(fields{"data": w.document(), "included": w.included(r)}), true
	case r.Action == "ReadRun" && r.Key == w.lockID():
		return jsonAPI(fields{"data": w.run()}), true
	case r.Action == "ReadStateVersion" && r.Key == w.id && readable:
		return jsonAPI(fields{"data": fields{"id": w.version, "type": "state-versions", "attributes": fields{
			"created-at": w.written.UTC().Format(time.RFC3339), "status": "finalized", "resources-processed": true,
			"hosted-state-download-url": "https://" + r.http.Host + "/api/state-versions/" + w.version + "/hosted_state"}}}), true
	case r.Action == "DownloadState" && r.Key == w.version && readable:
		return reply{status: http.StatusFound, header: http.Header{}}.with("Location", w.hcp.archivist+"/v1/object/"+HCPDownloadSecret+"/"+w.version), true
	}
	return reply{}, false
}

func (w *Workspace) document() fields {
	relationships := fields{"organization": fields{"data": fields{"id": w.hcp.organisation, "type": "organizations"}}}
	resources, state := 0, any(nil)
	if w.version != "" {
		resources, state = 1, fields{"id": w.version, "type": "state-versions"}
	}
	if !w.hcp.terse {
		relationships["current-state-version"] = fields{"data": state}
	}
	if w.lockedBy != "" {
		relationships["locked-by"] = fields{"data": fields{"id": w.lockID(), "type": w.lockedBy}}
	}
	return fields{"id": w.id, "type": "workspaces", "relationships": relationships, "attributes": fields{
		"name": w.Name, "locked": w.lockedBy != "", "resource-count": resources, "execution-mode": cmp.Or(w.execution, "local"), "vcs-repo": w.repository, "terraform-version": "latest",
		"locked-reason": w.lockReason, "updated-at": w.updated.UTC().Format(time.RFC3339)}}
}

func (w *Workspace) lockID() string { return strings.TrimSuffix(w.lockedBy, "s") + w.id[len("ws"):] }

func (w *Workspace) included(r *request) []fields {
	switch {
	case w.hcp.terse || r.Params.Get("include") != "locked_by" || w.lockedBy == "":
		return []fields{}
	case w.lockedBy == "users":
		return []fields{{"id": w.lockID(), "type": "users", "attributes": fields{"username": "someone"}}}
	}
	return []fields{w.run()}
}

func (w *Workspace) run() fields {
	since := w.runSince.UTC().Format(time.RFC3339)
	return fields{"id": w.lockID(), "type": "runs", "attributes": fields{
		"status": w.runStatus, "created-at": since, "status-timestamps": fields{w.runStatus + "-at": since}}}
}
