package fakeaws

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	terraformVersion = "1.15.5"
	outputPrefix     = "output."
)

// Resource is one resource instance or output, as a state records it. It is an
// immutable value: it does not follow later changes to the cloud, its methods
// return changed copies, and it can be added to any number of states.
type Resource struct {
	// Address is such as `module.a.data.aws_subnet.x["k"]`, or "output.name".
	Address string

	attributes    fields
	identity      fields
	schemaVersion int
	alias         string
	dependencies  []string
	status        string
	deposed       string
	sensitive     []string
}

// Generic records a resource of any type. The attributes must encode as JSON.
func Generic(address string, attributes map[string]any) Resource {
	parseAddress(address)
	return Resource{Address: address, attributes: maps.Clone(attributes)}
}

// Output records a root output.
func Output(name string, value any) Resource {
	return Resource{Address: outputPrefix + name, attributes: fields{"value": value}}
}

// With sets an attribute. On an output, With("sensitive", true) marks it so.
func (r Resource) With(name string, value any) Resource {
	attributes := fields{}
	maps.Copy(attributes, r.attributes)
	attributes[name] = value
	r.attributes = attributes
	return r
}

// Sensitive marks whole attributes as sensitive.
func (r Resource) Sensitive(names ...string) Resource {
	r.sensitive = slices.Concat(r.sensitive, names)
	return r
}

// sensitivePaths gives the marks as a state writes them.
func (r Resource) sensitivePaths() []any {
	paths := []any{}
	for _, name := range r.sensitive {
		paths = append(paths, []fields{{"type": "get_attr", "value": name}})
	}
	return paths
}

// Without drops attributes. The name "identity" drops the instance's identity.
func (r Resource) Without(names ...string) Resource {
	r.attributes = maps.Clone(r.attributes)
	for _, name := range names {
		delete(r.attributes, name)
	}
	if slices.Contains(names, "identity") {
		r.identity = nil
	}
	return r
}

// Provider5 drops what version 5.38 of the provider does not record: the
// region, the identity and an endpoint's subnet_configuration.
func (r Resource) Provider5() Resource {
	return r.Without("region", "identity", "subnet_configuration")
}

// DependsOn adds dependencies: resource addresses without instance keys.
func (r Resource) DependsOn(addresses ...string) Resource {
	r.dependencies = slices.Compact(slices.Sorted(slices.Values(slices.Concat(r.dependencies, addresses))))
	return r
}

// Alias puts the resource under an aliased provider configuration.
func (r Resource) Alias(alias string) Resource {
	r.alias = alias
	return r
}

// Tainted marks the instance for replacement.
func (r Resource) Tainted() Resource {
	r.status = "tainted"
	return r
}

// Deposed makes this a deposed instance, which may share its address with the
// current one. Terraform's keys are eight hex digits.
func (r Resource) Deposed(key string) Resource {
	r.deposed = key
	return r
}

// State is a Terraform state in format 4. Unlike a Cloud, it is not safe for
// concurrent use.
type State struct {
	// Lineage, if empty, is derived from the resources at the first call of JSON.
	Lineage string
	// Serial starts at 1, and goes up with each Add and Remove.
	Serial int

	resources map[instanceKey]Resource
}

type instanceKey struct{ address, deposed string }

// NewState returns a state that holds the resources.
func NewState(resources ...Resource) *State {
	return (&State{resources: map[instanceKey]Resource{}}).Add(resources...)
}

// Add records resources, each in place of any at its address.
func (s *State) Add(resources ...Resource) *State {
	for _, r := range resources {
		s.resources[instanceKey{r.Address, r.deposed}] = r
	}
	s.Serial++
	return s
}

// Remove forgets the resources at the addresses.
func (s *State) Remove(addresses ...string) *State {
	maps.DeleteFunc(s.resources, func(k instanceKey, _ Resource) bool { return slices.Contains(addresses, k.address) })
	s.Serial++
	return s
}

type stateFile struct {
	Version          int                    `json:"version"`
	TerraformVersion string                 `json:"terraform_version"`
	Serial           int                    `json:"serial"`
	Lineage          string                 `json:"lineage"`
	Outputs          map[string]stateOutput `json:"outputs"`
	Resources        []stateResource        `json:"resources"`
	CheckResults     any                    `json:"check_results"`
}

type stateOutput struct {
	Value     any  `json:"value"`
	Type      any  `json:"type"`
	Sensitive bool `json:"sensitive,omitempty"`
}

type stateResource struct {
	resourceName
	Provider  string          `json:"provider"`
	Instances []stateInstance `json:"instances"`
}

type resourceName struct {
	Module string `json:"module,omitempty"`
	Mode   string `json:"mode"`
	Type   string `json:"type"`
	Name   string `json:"name"`
}

type stateInstance struct {
	IndexKey              any      `json:"index_key,omitempty"`
	Status                string   `json:"status,omitempty"`
	Deposed               string   `json:"deposed,omitempty"`
	SchemaVersion         int      `json:"schema_version"`
	Attributes            fields   `json:"attributes"`
	SensitiveAttributes   []any    `json:"sensitive_attributes"`
	IdentitySchemaVersion int      `json:"identity_schema_version"`
	Identity              fields   `json:"identity,omitempty"`
	Dependencies          []string `json:"dependencies,omitempty"`
}

// JSON returns the state as Terraform would write it: sorted and indented.
func (s *State) JSON() []byte {
	file := stateFile{Version: 4, TerraformVersion: terraformVersion, Serial: s.Serial, Outputs: map[string]stateOutput{}, Resources: []stateResource{}}
	type entry struct {
		address
		Resource
	}
	var entries []entry
	for _, r := range s.resources {
		if name, ok := strings.CutPrefix(r.Address, outputPrefix); ok {
			var value any
			_ = json.Unmarshal(encodeJSON(r.attributes["value"], ""), &value) // It was just encoded.
			file.Outputs[name] = stateOutput{r.attributes["value"], typeOf(value), r.attributes["sensitive"] == true}
		} else {
			entries = append(entries, entry{parseAddress(r.Address), r})
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(a.compare(b.address), cmp.Compare(a.deposed, b.deposed)) })

	var seed strings.Builder
	for i, e := range entries {
		if i == 0 || entries[i-1].resourceName != e.resourceName {
			file.Resources = append(file.Resources, stateResource{resourceName: e.resourceName, Provider: provider(e.Type, e.alias)})
		}
		last := &file.Resources[len(file.Resources)-1]
		last.Instances = append(last.Instances, stateInstance{
			IndexKey: e.key, Status: e.status, Deposed: e.deposed, SchemaVersion: e.schemaVersion,
			Attributes: e.attributes, SensitiveAttributes: e.sensitivePaths(), Identity: e.identity, Dependencies: e.dependencies,
		})
		fmt.Fprintln(&seed, e.Address, e.attributes["id"])
	}
	if s.Lineage == "" {
		s.Lineage = uuid(seed.String() + string(encodeJSON(file.Outputs, "")))
	}
	file.Lineage = s.Lineage
	return append(encodeJSON(file, "  "), '\n')
}

func provider(resourceType, alias string) string {
	name, _, _ := strings.Cut(resourceType, "_")
	source := "registry.terraform.io/hashicorp/" + name
	if name == "terraform" {
		source = "terraform.io/builtin/terraform"
	}
	return strings.TrimSuffix(`provider["`+source+`"].`+alias, ".")
}

// typeOf gives Terraform's type expression for a decoded JSON value.
func typeOf(value any) any {
	switch value := value.(type) {
	case string:
		return "string"
	case bool:
		return "bool"
	case float64:
		return "number"
	case []any:
		types := make([]any, len(value))
		for i, v := range value {
			types[i] = typeOf(v)
		}
		return []any{"tuple", types}
	case fields:
		types := fields{}
		for name, v := range value {
			types[name] = typeOf(v)
		}
		return []any{"object", types}
	}
	return "dynamic"
}

type address struct {
	resourceName
	key any // nil, int or string
}

const keyPattern = `\d+|"(?:[^"\\]|\\.)*"`

var addressPattern = regexp.MustCompile(`^((?:module\.[\w-]+(?:\[(?:` + keyPattern + `)\])?\.)*)(data\.)?([\w-]+)\.([\w-]+)(?:\[(` + keyPattern + `)\])?$`)

func parseAddress(text string) address {
	m := addressPattern.FindStringSubmatch(text)
	if m == nil || m[3] == "module" || m[3] == "data" {
		misuse("%q is not a resource address", text)
	}
	a := address{resourceName: resourceName{Module: strings.TrimSuffix(m[1], "."), Mode: "managed", Type: m[3], Name: m[4]}}
	if m[2] != "" {
		a.Mode = "data"
	}
	if n, err := strconv.Atoi(m[5]); err == nil {
		a.key = n
	} else if s, err := strconv.Unquote(m[5]); err == nil {
		a.key = s
	} else if m[5] != "" {
		misuse("%q has a malformed key", text)
	}
	return a
}

func (a address) compare(b address) int {
	an, _ := a.key.(int)
	bn, _ := b.key.(int)
	as, _ := a.key.(string)
	bs, _ := b.key.(string)
	return cmp.Or(cmp.Compare(a.Module, b.Module), cmp.Compare(a.Mode, b.Mode), cmp.Compare(a.Type, b.Type),
		cmp.Compare(a.Name, b.Name), cmp.Compare(an, bn), cmp.Compare(as, bs))
}

func encodeJSON(value any, indent string) []byte {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", indent)
	if err := enc.Encode(value); err != nil {
		misuse("encoding JSON: %v", err)
	}
	return bytes.TrimSuffix(buf.Bytes(), []byte("\n"))
}

func uuid(seed string) string {
	h := sha256.Sum256([]byte(seed))
	return fmt.Sprintf("%x-%x-%x-%x-%x", h[:4], h[4:6], h[6:8], h[8:10], h[10:16])
}
