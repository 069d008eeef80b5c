package tfstate

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/enidrift/enidrift/internal/tfaddr"
)

// Plan is what the plan check reads of `terraform show -json PLAN`.
type Plan struct {
	// Errored is set if planning failed. The plan then lacks whatever failed and all that depends on it.
	Errored bool
	// MayHaveErrored is set for Terraform 1.4 and 1.5, which save a failed plan without saying that it failed.
	MayHaveErrored bool
	// Incomplete is set if Terraform left part of the configuration out, as with -target.
	Incomplete bool
	// Changes holds every planned instance, those with nothing to do included.
	Changes []Change
	// Drift holds what the refresh found changed or gone outside Terraform.
	Drift []Change
	// Prior is the refreshed state. It alone holds the lookups that were read while planning.
	Prior []PriorInstance
	// Blocks lists the configuration's resources, lookups and module calls, each call before its contents.
	Blocks []*Block
	// Outputs is keyed by module and name, as in "module.network.subnet_ids".
	Outputs map[string]Expression
	// Variables holds the root module's, by name.
	Variables map[string]Literals
	// Relevant lists the attributes that feed a change, through locals too. Terraform 1.2 added it.
	Relevant []Reference

	secrets secrets
}

const showPlan = "run `terraform plan -out=PLAN`, then `terraform show -json PLAN | enidrift plan -`"

// DecodePlan reads the output of `terraform show -json PLAN`, from Terraform
// 0.12 on or from OpenTofu. Its errors name the cause and quote nothing from the input.
func DecodePlan(r io.Reader) (*Plan, error) {
	dec := newDecoder(r)
	if dec.PeekKind() != '{' {
		return nil, notPlanJSON(dec)
	}
	var doc planDocument
	objects := newObjectReader()
	entries := json.WithUnmarshalers(json.JoinUnmarshalers(json.UnmarshalFromFunc(objects.change), json.UnmarshalFromFunc(objects.prior)))
	if err := json.UnmarshalDecode(dec, &doc, entries); err != nil {
		return nil, explain(err)
	}
	if err := doc.classify(); err != nil {
		return nil, err
	}
	if _, err := dec.ReadToken(); !errors.Is(err, io.EOF) || errors.As(err, new(*ReadError)) {
		if cause := explain(err); isLimitOrRead(cause) {
			return nil, cause
		}
		return nil, errors.New("it has more text after the plan's JSON; keep only what `terraform show -json PLAN` printed, without a wrapper's logs")
	}
	return doc.plan(), nil
}

var planText = regexp.MustCompile(`(Terraform|OpenTofu) (will perform|used the selected|planned the|has compared)|` +
	`No changes\.|Refreshing state|: Reading\.\.\.|\d+ to add, |Planning failed|Changes to Outputs|Acquiring state lock`)

// notPlanJSON explains input that does not start with an object.
func notPlanJSON(dec *jsontext.Decoder) error {
	head := bytes.Clone(dec.UnreadBuffer())
	_, err := dec.ReadToken()
	switch cause := explain(err); {
	case isLimitOrRead(cause):
		return cause
	case errors.Is(err, io.EOF):
		return errors.New("it is empty; if it came through a pipe, `terraform show -json PLAN` failed")
	case bytes.HasPrefix(head, []byte("PK")):
		return errors.New("it is a binary plan file; convert it with `terraform show -json PLAN | enidrift plan -`")
	case planText.Match(head):
		return errors.New("it is a plan's text output, not its JSON; " + showPlan)
	}
	return errors.New("it is text or other data, not a plan's JSON; " + showPlan)
}

// planDocument is the top level of a plan, with the keys that give away its look-alikes.
type planDocument struct {
	FormatVersion planWord       `json:"format_version"`
	Version       planWord       `json:"terraform_version"`
	Errored       *bool          `json:"errored"`
	Complete      *bool          `json:"complete"`
	Changes       []plannedEntry `json:"resource_changes"`
	Drift         []plannedEntry `json:"resource_drift"`
	PlannedValues planKey        `json:"planned_values"`
	Prior         struct {
		Values struct {
			Root priorModule `json:"root_module"`
		} `json:"values"`
	} `json:"prior_state"`
	Configuration *struct {
		Root configModule `json:"root_module"`
	} `json:"configuration"`
	Variables map[string]struct {
		Value any `json:"value"`
	} `json:"variables"`
	Relevant []struct {
		Resource  string `json:"resource"`
		Attribute []any  `json:"attribute"`
	} `json:"relevant_attributes"`

	LogLevel  planKey `json:"@level"`
	Encrypted planKey `json:"encrypted_data"`
	Serial    planKey `json:"serial"`
	Lineage   planKey `json:"lineage"`
}

// planKey notes that a key is there, and passes over its value.
type planKey bool

func (k *planKey) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	*k = true
	return dec.SkipValue()
}

// planWord is a string or number, as text.
type planWord string

func (w *planWord) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	value, err := dec.ReadValue()
	*w = planWord(scalar(value))
	return err
}

func (d *planDocument) classify() error {
	isPlan := bool(d.PlannedValues) || d.Configuration != nil || d.Changes != nil || d.Errored != nil
	major, _, _ := strings.Cut(string(d.FormatVersion), ".")
	switch {
	case bool(d.LogLevel):
		return errors.New("it is the log stream of `terraform plan -json`, not the plan; " + showPlan)
	case bool(d.Encrypted):
		return errors.New("it is an encrypted OpenTofu plan or state; convert a plan with `tofu show -json PLAN | enidrift plan -`")
	case !isPlan && (bool(d.Serial || d.Lineage) || major != ""):
		return errors.New("it is a state, not a plan; audit it with `enidrift --state FILE`, or " + showPlan)
	case !isPlan || major == "":
		return errors.New("it is JSON, but not a Terraform plan; " + showPlan)
	case major != "0" && major != "1":
		return errors.New("its format_version is not supported: only 0.x and 1.x are; try a newer enidrift")
	}
	return nil
}

func (d *planDocument) plan() *Plan {
	p := &Plan{
		Errored:    d.Errored != nil && *d.Errored,
		Incomplete: d.Complete != nil && !*d.Complete,
		Outputs:    map[string]Expression{},
		Variables:  map[string]Literals{},
	}
	p.MayHaveErrored = d.Errored == nil && (strings.HasPrefix(string(d.Version), "1.4.") || strings.HasPrefix(string(d.Version), "1.5."))
	p.Changes, p.Drift = p.changes(d.Changes), p.changes(d.Drift)
	p.addPrior(&d.Prior.Values.Root)
	for name, variable := range d.Variables {
		p.Variables[name] = literalsOf(variable.Value)
	}
	if d.Configuration != nil {
		p.addModule(nil, &d.Configuration.Root)
		for name, variable := range d.Configuration.Root.Variables {
			if variable.Sensitive {
				p.secrets.add(appendStrings(nil, d.Variables[name].Value)...)
			}
		}
	}
	for _, relevant := range d.Relevant {
		module, rest := tfaddr.SplitModule(relevant.Resource)
		ref := parseReference(rest)
		ref.Name = tfaddr.Join(module.Static(), ref.Name)
		for _, step := range relevant.Attribute {
			if name, ok := step.(string); ok {
				ref.Path = append(ref.Path, name)
			}
		}
		p.Relevant = append(p.Relevant, ref)
	}
	return p
}
