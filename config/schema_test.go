package config

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"
)

func configSchema(t *testing.T) *jsonschema.Schema {
	t.Helper()
	schema, err := jsonschema.NewCompiler().Compile("../docs/schemas/config.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func TestSchemaHasTheKeysOfTheStruct(t *testing.T) {
	var compare func(s *jsonschema.Schema, goType reflect.Type, key string)
	compare = func(s *jsonschema.Schema, goType reflect.Type, key string) {
		switch {
		case s.Ref != nil:
			compare(s.Ref, goType, key)
			return
		case goType == reflect.TypeFor[State]() && len(s.OneOf) == 2:
			s = s.OneOf[1]
		}
		want := map[reflect.Kind]string{reflect.Struct: "object", reflect.Slice: "array", reflect.Bool: "boolean", reflect.Float64: "number",
			reflect.String: "string", reflect.Pointer: "string", reflect.Int64: "string", reflect.Map: "object"}[goType.Kind()]
		if !slices.Contains(s.Types.ToStrings(), want) {
			t.Fatalf("%s is %v in the schema, and %v in Go", key, s.Types, goType)
		}
		switch {
		case want == "array":
			compare(s.Items2020, goType.Elem(), key)
		case goType.Kind() == reflect.Struct:
			fields := fieldsOf(goType)
			if diff := cmp.Diff(slices.Sorted(maps.Keys(fields)), slices.Sorted(maps.Keys(s.Properties))); diff != "" {
				t.Fatalf("keys of %q (-Go +schema): %s", key, diff)
			}
			if s.AdditionalProperties != false {
				t.Errorf("%q allows unknown keys", key)
			}
			for name, property := range s.Properties {
				if property.Description == "" {
					t.Errorf("%s has no description", child(key, name))
				}
				compare(property, fields[name].Type, child(key, name))
			}
		}
	}
	compare(configSchema(t), reflect.TypeFor[Config](), "")
}

func TestSchemaGivesTheDefaultsAndChoices(t *testing.T) {
	var defaults func(s *jsonschema.Schema, shape string) string
	defaults = func(s *jsonschema.Schema, shape string) string {
		var entries []string
		for name, property := range s.Properties {
			own := fmt.Sprintf(shape, "{"+name+": %v}")
			if property.Default != nil {
				entries = append(entries, fmt.Sprintf("%s: %v", name, *property.Default))
			} else if len(property.Properties) > 0 {
				entries = append(entries, name+": "+defaults(property, own))
			}
			if property.Enum != nil {
				var choices []string
				for _, choice := range property.Enum.Values {
					choices = append(choices, fmt.Sprint(choice))
				}
				_, err := Load(strings.NewReader(fmt.Sprintf(own, "other")))
				if err == nil || !strings.Contains(err.Error(), "takes "+series(choices, "or")+",") {
					t.Errorf("the schema has %s for %s, but: %v", choices, name, err)
				}
			}
		}
		return "{" + strings.Join(entries, ", ") + "}"
	}

	root, err := parse([]byte(defaults(configSchema(t), "%s")))
	if err != nil {
		t.Fatal(err)
	}
	var got Config
	(&decoder{lines: map[string]int{}}).value(root, reflect.ValueOf(&got).Elem(), "")
	if diff := cmp.Diff(Default(), got); diff != "" {
		t.Error(diff)
	}
}

func TestSchemaAgreesWithLoad(t *testing.T) {
	schema := configSchema(t)
	// Editors read a date as a string, where the YAML library makes a time of it.
	full := strings.Replace(fullFile(t), "2027-03-01", `"2027-03-01"`, 1)
	for _, text := range []string{full, "{states: [], memory: ''}", "timeout: 0", "timeout: 30", "state: []", "api_budget: 0",
		"only: {accounts: ['123']}", "only: {regions: [eu-west-1a]}", "ignore: [{rule: a}]", "ignore: [{reason: a}]",
		"ignore: [{reason: a, incident: 4f1c0a7be2d95c31}]", "ignore: [{reason: a, incident: 4f1c}]", "ignore: [{reason: a, gap: b, incident: 4f1c0a7be2d95c31}]",
		"slack: {routes: [{channel: a, tags: {Team: orders}}]}", "slack: {routes: [{channel: a, tags: [Team]}]}", "slack: {routes: [{channel: a, tags: {Team: }}]}",
		"slack: {routes: [{channel: a, tags: {Team: [a]}}]}", "slack: {routes: [{channel: a, tags: {'': a}}]}",
		"ignore: [{reason: a, gap: b, rule: c}]", "slack: {routes: [{rules: [a]}]}", "role_name: arn:aws:iam::111111111111:role/a"} {
		var value any
		if err := yaml.Unmarshal([]byte(text), &value); err != nil {
			t.Fatal(err)
		}
		asJSON, err := json.Marshal(value)
		if err != nil {
			t.Fatal(err)
		}
		if err := json.Unmarshal(asJSON, &value); err != nil {
			t.Fatal(err)
		}
		_, loadErr := Load(strings.NewReader(text))
		if schemaErr := schema.Validate(value); (loadErr == nil) != (schemaErr == nil) {
			t.Errorf("%q:\nLoad: %v\nschema: %v", text, loadErr, schemaErr)
		}
	}
}
