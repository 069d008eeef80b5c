package source

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/enidrift/enidrift/internal/results"
)

const hcpPageSize = 100

// hcpSource is the workspaces of an organisation, those that match a glob, or one.
type hcpSource struct {
	host     *hcpHost
	location Location
}

func (h *hcpSource) Name() string { return h.location.Name }

func (h *hcpSource) Server() string { return origin(h.host.home) }

func (h *hcpSource) prefix() string {
	return "hcp://" + h.location.Host + "/" + h.location.Organisation + "/"
}

func (h *hcpSource) Covers(state string) bool {
	name, ok := strings.CutPrefix(state, h.prefix())
	// The service ignores the case of names.
	return ok && (h.location.Path == "" || doublestar.MatchUnvalidated(strings.ToLower(h.location.Path), strings.ToLower(name)))
}

// ProvesDeleted is never true: a workspace that the token may no longer see looks like a deleted one.
func (*hcpSource) ProvesDeleted(string) bool { return false }

func (*hcpSource) Advice() string {
	return "Check the organisation and the glob, and that the token's team has access to the workspaces."
}

func (h *hcpSource) List(ctx context.Context, s *Session) (found Listing) {
	page, err := h.workspaces(ctx, s)
	if err != nil {
		found.fail(h, err)
	}
	for _, w := range page.Data {
		name := h.prefix() + w.Attributes.Name
		if !h.Covers(name) {
			continue
		}
		e := &Entry{Name: name, Place: name, key: w.ID, Version: w.stateVersion(), Size: UnknownSize, Named: true, Reopens: true,
			Unwritten: w.neverApplied(), Workspace: w.Attributes.Name, Runs: w.runs()}
		if id := w.lockingRun(); id != "" {
			e.MayBeLocked, e.lock.key = true, id
			if i := slices.IndexFunc(page.Included, func(r run) bool { return r.ID == id && r.Attributes.Status != "" }); i >= 0 {
				e.lock.known = page.Included[i].lock()
			}
		} else if lock := w.localLock(); lock != nil {
			e.MayBeLocked, e.lock.known = true, lock
		}
		if e.Unwritten && !e.MayBeLocked {
			found.PassedOver = append(found.PassedOver, name)
		} else {
			found.add(s, e)
		}
	}
	return found
}

// workspaces returns the one workspace that the source names, or all pages of the organisation's as one.
func (h *hcpSource) workspaces(ctx context.Context, s *Session) (workspacePage, error) {
	api, err := h.host.locate(ctx, s)
	if err != nil {
		return workspacePage{}, err
	}
	target, query := api.JoinPath("organizations", h.location.Organisation, "workspaces"), url.Values{"include": {"locked_by"}}
	if name := h.location.Path; hcpName.MatchString(name) {
		target = target.JoinPath(name)
		target.RawQuery = query.Encode()
		one, err := fetch[workspaceDocument](ctx, s, h.host, readWorkspace, target, "There is no such workspace, or the token may not see it.")
		if err != nil {
			return workspacePage{}, err
		}
		return workspacePage{Data: []workspace{one.Data}, Included: one.Included}, nil
	}

	return shared(s, h.prefix(), func() (all workspacePage, _ error) {
		query.Set("page[size]", strconv.Itoa(hcpPageSize))
		seen := map[string]bool{}
		for number := 1; ; number++ {
			query.Set("page[number]", strconv.Itoa(number))
			target.RawQuery = query.Encode()
			page, err := fetch[workspacePage](ctx, s, h.host, listWorkspaces, target, "There is no such organisation, or the token may not see it.")
			if err != nil {
				return all, err
			}
			before := len(seen)
			for _, w := range page.Data {
				if !seen[w.ID] {
					seen[w.ID], all.Data = true, append(all.Data, w)
				}
			}
			all.Included = append(all.Included, page.Included...)
			switch last := page.Meta.Pagination.Next == 0 && page.Links.Next == ""; {
			case last && page.cutShort(len(seen)):
				return all, &webFailure{reason: results.GapConnectionFailed, call: listWorkspaces,
					message: listWorkspaces + " failed: its pages ended before all workspaces were listed."}
			case last:
				return all, nil
			case len(seen) == before || len(seen) > MaxStates:
				return all, &webFailure{reason: results.GapConnectionFailed, call: listWorkspaces, message: listWorkspaces + " failed: its pages do not end."}
			}
		}
	})
}

func (h *hcpSource) Open(ctx context.Context, s *Session, e *Entry, known string, read func(io.Reader, int64)) (Opened, error) {
	api, err := h.host.locate(ctx, s)
	if err != nil {
		return Opened{}, err
	}
	const permission = "the token's team may not read its state versions: reading outputs is not enough."
	current, err := fetch[stateVersionDocument](ctx, s, h.host, readStateVersion, api.JoinPath("workspaces", e.key, "current-state-version"),
		"The workspace has no state, or "+permission)
	if err != nil {
		return Opened{}, err
	}
	if current.Data.ID == known {
		return Opened{}, ErrNotModified
	}
	address, err := api.Parse(current.Data.Attributes.DownloadURL)
	if err != nil || current.Data.Attributes.DownloadURL == "" {
		return Opened{}, &webFailure{reason: results.GapAccessDenied, call: readStateVersion,
			message: readStateVersion + " gave no address to download. The state is still being uploaded, or " + permission}
	}

	req, err := h.host.request(downloadState, address, "The state is gone, or "+permission)
	if err != nil {
		return Opened{}, err
	}
	opened := Opened{Version: current.Data.ID, Modified: current.Data.Attributes.Created, Unexpected: req.classify(ctx, errForeignReply)}
	return opened, h.host.web.get(ctx, s, req, func(reply *http.Response, body io.Reader) error {
		read(body, reply.ContentLength)
		return nil
	})
}

func (h *hcpSource) Lock(ctx context.Context, s *Session, e *Entry) (*Lock, error) {
	if e.lock.known != nil {
		return e.lock.known, nil
	}
	api, err := h.host.locate(ctx, s)
	if err != nil {
		return nil, err
	}
	holder, err := fetch[runDocument](ctx, s, h.host, readRun, api.JoinPath("runs", url.PathEscape(e.lock.key)),
		"A run holds the workspace's lock, and the token's team may not read runs.")
	if err != nil {
		return nil, err
	}
	return holder.Data.lock(), nil
}
