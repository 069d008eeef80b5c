package tfstate

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/enidrift/enidrift/internal/tfaddr"
)

// Action is what a plan does to an instance.
type Action int

// The actions. Read is a lookup that waits for the apply.
const (
	NoOp Action = iota
	Create
	Read
	Update
	Delete
	DeleteThenCreate
	CreateThenDelete
	Forget
)

// Creates reports whether the action makes a new object.
func (a Action) Creates() bool { return a == Create || a.Replaces() }

// Deletes reports whether the action destroys the present object.
func (a Action) Deletes() bool { return a == Delete || a.Replaces() }

// Replaces reports whether the action does both, in either order.
func (a Action) Replaces() bool { return a == DeleteThenCreate || a == CreateThenDelete }

// Change is the plan for one instance.
type Change struct {
	Address tfaddr.Address
	Action  Action
	// Deposed marks the leftover of an earlier replacement.
	Deposed bool
	// Before is empty for what does not exist yet, and After for what will not.
	Before, After Values
	// ForcedBy lists the attributes whose change forces a replacement. It is empty if the replacement has
	// another reason, such as -replace or a taint, and in plans from before Terraform 0.15.
	ForcedBy []string
	// WaitsForChange is set for a lookup that Terraform says is deferred although all its arguments are known.
	WaitsForChange bool
	// Imported is set if the plan imports the object.
	Imported bool
	// Marked is set if the plan marks any of its values as sensitive.
	Marked bool
	// MovedFrom is the address that the state has for it, if a moved block changes that.
	MovedFrom string
}

// PriorInstance is an instance in the refreshed state.
type PriorInstance struct {
	Address tfaddr.Address
	Values  Values
	// DependsOn lists, by Block address, all that a managed resource depended on
	// when it was last planned or applied, through locals too.
	DependsOn []string
}

type entryName struct {
	Mode  string `json:"mode"`
	Type  string `json:"type"`
	Name  string `json:"name"`
	Index any    `json:"index"`
}

// in builds the address from its parts, because Terraform 0.12 leaves module and key out of some.
func (n entryName) in(module string) tfaddr.Address {
	path, _ := tfaddr.SplitModule(module)
	return tfaddr.Address{Module: path, Data: n.Mode == "data", Type: n.Type, Name: n.Name, Key: instanceKey(n.Index)}
}

// plannedEntry shrinks a change as it is read, so that a large plan is never held whole.
type plannedEntry struct {
	change  *Change
	secrets []string
}

func (r *objectReader) change(dec *jsontext.Decoder, e *plannedEntry) error {
	var entry struct {
		entryName
		Module   string `json:"module_address"`
		Deposed  string `json:"deposed"`
		Previous string `json:"previous_address"`
		Reason   string `json:"action_reason"`
		Change   struct {
			Actions         []string       `json:"actions"`
			ReplacePaths    [][]any        `json:"replace_paths"`
			Importing       planKey        `json:"importing"`
			Before          jsontext.Value `json:"before"`
			After           jsontext.Value `json:"after"`
			Unknown         any            `json:"after_unknown"`
			BeforeSensitive any            `json:"before_sensitive"`
			AfterSensitive  any            `json:"after_sensitive"`
		} `json:"change"`
	}
	if err := json.UnmarshalDecode(dec, &entry); err != nil {
		return err
	}
	c := entry.Change
	before, old, err := r.read(entry.entryName, c.Before, nil)
	// Most instances of a large plan do not change.
	after, planned := before, old
	if err == nil && (hasMark(c.Unknown) || !bytes.Equal(c.Before, c.After)) {
		after, planned, err = r.read(entry.entryName, c.After, c.Unknown)
	}
	if err != nil {
		return err
	}
	e.change = &Change{Address: entry.in(entry.Module), Action: actionOf(c.Actions), Deposed: entry.Deposed != "",
		Before: before, After: after, Imported: bool(c.Importing), MovedFrom: entry.Previous,
		Marked:         hasMark(c.BeforeSensitive) || hasMark(c.AfterSensitive),
		WaitsForChange: entry.Reason == "read_because_dependency_pending"}
	r.seen[hashOf(entry.entryName, c.Before)] = &e.change.Before
	if entry.Reason == "" || entry.Reason == "replace_because_cannot_update" {
		for _, path := range c.ReplacePaths {
			e.change.ForcedBy = append(e.change.ForcedBy, listOf[string](path[:min(len(path), 1)])...)
		}
	}
	e.secrets = appendMarked(appendMarked(nil, old, c.BeforeSensitive), planned, c.AfterSensitive)
	return nil
}

func actionOf(actions []string) Action {
	create, del := slices.Index(actions, "create"), slices.Index(actions, "delete")
	switch {
	case create >= 0 && del > create:
		return CreateThenDelete
	case create >= 0 && del >= 0:
		return DeleteThenCreate
	case create >= 0:
		return Create
	case del >= 0:
		return Delete
	case slices.Contains(actions, "update"):
		return Update
	case slices.Contains(actions, "read"):
		return Read
	case slices.Contains(actions, "forget"):
		return Forget
	}
	return NoOp
}

func (p *Plan) changes(entries []plannedEntry) []Change {
	changes := make([]Change, 0, len(entries))
	for _, entry := range entries {
		if entry.change != nil {
			changes = append(changes, *entry.change)
		}
		p.secrets.add(entry.secrets...)
	}
	return changes
}

type priorModule struct {
	Address   string        `json:"address"`
	Resources []priorEntry  `json:"resources"`
	Children  []priorModule `json:"child_modules"`
}

type priorEntry struct {
	name      entryName
	deposed   bool
	values    *Values
	dependsOn []string
	secrets   []string
}

func (r *objectReader) prior(dec *jsontext.Decoder, e *priorEntry) error {
	var entry struct {
		entryName
		Deposed   string         `json:"deposed_key"`
		Values    jsontext.Value `json:"values"`
		Sensitive any            `json:"sensitive_values"`
		DependsOn []string       `json:"depends_on"`
	}
	if err := json.UnmarshalDecode(dec, &entry); err != nil {
		return err
	}
	*e = priorEntry{name: entry.entryName, deposed: entry.Deposed != "", values: r.seen[hashOf(entry.entryName, entry.Values)], dependsOn: entry.DependsOn}
	if e.values != nil && !hasMark(entry.Sensitive) {
		return nil
	}
	values, object, err := r.read(entry.entryName, entry.Values, nil)
	e.values, e.secrets = &values, appendMarked(nil, object, entry.Sensitive)
	return err
}

func (p *Plan) addPrior(module *priorModule) {
	for _, entry := range module.Resources {
		p.secrets.add(entry.secrets...)
		if !entry.deposed && entry.values != nil {
			p.Prior = append(p.Prior, PriorInstance{entry.name.in(module.Address), *entry.values, entry.dependsOn})
		}
	}
	for i := range module.Children {
		p.addPrior(&module.Children[i])
	}
}
