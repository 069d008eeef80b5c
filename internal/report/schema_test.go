package report

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/enidrift/enidrift/internal/present"
	"github.com/enidrift/enidrift/internal/results"
)

func schemaOf(t *testing.T, name string) *jsonschema.Schema {
	t.Helper()
	schema, err := jsonschema.NewCompiler().Compile("../../docs/schemas/" + name + ".schema.json")
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func TestSchemaHasTheFieldsOfTheTypes(t *testing.T) {
	var compare func(s *jsonschema.Schema, goType reflect.Type)
	compare = func(s *jsonschema.Schema, goType reflect.Type) {
		for s.Ref != nil {
			s = s.Ref
		}
		if goType.Kind() == reflect.Pointer {
			goType = goType.Elem()
		}
		if goType == reflect.TypeFor[time.Time]() {
			goType = reflect.TypeFor[string]()
		}
		want := map[reflect.Kind]string{reflect.Struct: "object", reflect.Slice: "array", reflect.Bool: "boolean", reflect.Int: "integer", reflect.String: "string"}[goType.Kind()]
		if !slices.Equal(s.Types.ToStrings(), []string{want}) {
			t.Fatalf("%s is %v, and %v in Go", s.Location, s.Types, goType)
		}
		switch want {
		case "array":
			compare(s.Items2020, goType.Elem())
		case "object":
			fields := map[string]reflect.Type{}
			for _, field := range reflect.VisibleFields(goType) {
				if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); field.IsExported() && !field.Anonymous && name != "-" {
					fields[name] = field.Type
				}
			}
			if diff := cmp.Diff(slices.Sorted(maps.Keys(fields)), slices.Sorted(maps.Keys(s.Properties))); diff != "" {
				t.Fatalf("fields of %v (-Go +schema): %s", goType, diff)
			}
			if s.AdditionalProperties != nil {
				t.Errorf("%s must allow the fields that a later release adds", s.Location)
			}
			for name, property := range s.Properties {
				if property.Description == "" {
					t.Errorf("%s has no description", property.Location)
				}
				compare(property, fields[name])
			}
		}
	}
	compare(schemaOf(t, "report"), reflect.TypeFor[document]())
	compare(schemaOf(t, "paths"), reflect.TypeFor[pathList]())
	compare(schemaOf(t, "explain"), reflect.TypeFor[present.Explanation]())
	compare(schemaOf(t, "reach"), reflect.TypeFor[present.Reachability]())
}

func validate(t *testing.T, schema, output string) {
	t.Helper()
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(output))
	if err != nil {
		t.Fatal(err)
	}
	if err := schemaOf(t, schema).Validate(value); err != nil {
		t.Error(err)
	}
}

func TestReportsMatchTheSchema(t *testing.T) {
	for _, r := range []*results.Report{withPaths(3), planSample(), compose(results.Report{})} {
		validate(t, "report", render(t, r, Options{Format: "json"}))
		validate(t, "report", render(t, r, Options{Format: "json", Served: &Served{}}))
		validate(t, "paths", renderPaths(t, r, "json"))
	}
}
