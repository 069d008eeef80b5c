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

	"github.com/enidrift/enidrift/reconcile"
)

func reportSchema(t *testing.T) *jsonschema.Schema {
	t.Helper()
	schema, err := jsonschema.NewCompiler().Compile("../../docs/schemas/report.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func TestSchemaHasTheFieldsOfTheTypes(t *testing.T) {
	var compare func(s *jsonschema.Schema, goType reflect.Type)
	compare = func(s *jsonschema.Schema, goType reflect.Type) {
		if s.Ref != nil {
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
			for field := range goType.Fields() {
				if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); field.IsExported() && name != "-" {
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
	compare(reportSchema(t), reflect.TypeFor[reconcile.Report]())
}

func TestReportsMatchTheSchema(t *testing.T) {
	schema := reportSchema(t)
	for _, r := range []*reconcile.Report{auditSample(), planSample(), compose(reconcile.Report{})} {
		value, err := jsonschema.UnmarshalJSON(strings.NewReader(render(t, r, Options{Format: "json"})))
		if err != nil {
			t.Fatal(err)
		}
		if err := schema.Validate(value); err != nil {
			t.Error(err)
		}
	}
}
