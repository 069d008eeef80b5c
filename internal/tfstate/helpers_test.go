package tfstate

import (
	"bytes"
	"fmt"
	"maps"
	"net/netip"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"

	"github.com/enidrift/enidrift/internal/inventory"
)

// expand fills in the long names that test states and their expected records share.
var expand = strings.NewReplacer(
	"$GROUP", "arn:aws:elasticloadbalancing:eu-west-1:111122223333:targetgroup/api/0123456789abcdef",
	"$OTHER", "arn:aws:elasticloadbalancing:eu-west-1:111122223333:targetgroup/web/fedcba9876543210",
	"$BALANCER", "arn:aws:elasticloadbalancing:eu-west-1:111122223333:loadbalancer/net/edge/0123456789abcdef",
	"$LISTENER", "arn:aws:elasticloadbalancing:eu-west-1:111122223333:listener/net/edge/0123456789abcdef/00aa",
	"$RULE", "arn:aws:elasticloadbalancing:eu-west-1:111122223333:listener-rule/net/edge/0123456789abcdef/00aa/00bb",
	"$AWS", `provider[\"registry.terraform.io/hashicorp/aws\"]`,
).Replace

// stateV4 wraps resources in a state of format 4.
func stateV4(resources ...string) string {
	return expand(`{"version": 4, "terraform_version": "1.15.5", "serial": 1, "outputs": {}, "resources": [` + strings.Join(resources, ",") + `]}`)
}

// resourceV4 writes the resource "[data.]type.name".
func resourceV4(address string, instances ...string) string {
	mode := "managed"
	if rest, ok := strings.CutPrefix(address, "data."); ok {
		mode, address = "data", rest
	}
	kind, name, _ := strings.Cut(address, ".")
	return fmt.Sprintf(`{"mode": %q, "type": %q, "name": %q, "provider": "$AWS", "instances": [%s]}`, mode, kind, name, strings.Join(instances, ","))
}

func withAttributes(attributes string) string { return `{"attributes": {` + attributes + `}}` }

// recordedStates returns the readable states that Terraform wrote, by file name.
func recordedStates(t testing.TB) map[string][]byte {
	t.Helper()
	states := map[string][]byte{}
	for _, pattern := range []string{"testdata/*.tfstate", "testdata/*.show.json"} {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			if !strings.Contains(path, "encrypted") {
				states[filepath.Base(path)] = readFile(t, path)
			}
		}
	}
	if len(states) == 0 {
		t.Fatal("testdata holds no state")
	}
	return states
}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	// Git may have checked the file out with CRLF.
	return bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
}

// decodeToLines returns one sorted line for each record and provider of a state.
func decodeToLines(t *testing.T, text string) []string {
	t.Helper()
	state, err := Decode(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return stateLines(state)
}

func sameLines(t *testing.T, want, got []string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("records differ (-want +got):\n%s", diff)
	}
}

// stateLines prints every field that is set, so that a new field cannot escape the tests.
func stateLines(state *inventory.State) []string {
	var lines []string
	records := reflect.ValueOf(state.Records)
	for field, list := range records.Fields() {
		for _, record := range list.Seq2() {
			lines = append(lines, field.Name+" "+printed(record))
		}
	}
	for name, provider := range maps.All(state.Providers) {
		lines = append(lines, "Provider "+name+" "+printed(reflect.ValueOf(*provider)))
	}
	if state.Lineage != "" {
		lines = append(lines, "Lineage "+state.Lineage)
	}
	for i := range lines {
		lines[i] = strings.ReplaceAll(lines[i], `provider["registry.terraform.io/hashicorp/aws"]`, "AWS")
	}
	slices.Sort(lines)
	return lines
}

func printed(v reflect.Value) string {
	switch value := v.Interface().(type) {
	case inventory.Scope:
		return value.Account + "/" + value.Region
	case inventory.RefKind:
		return []string{"used", "owned", "listed", "imported", "unused"}[value]
	case inventory.Owner:
		return string(value.Kind) + "/" + value.ID
	case inventory.SettingValue:
		return inventory.Settings[value.Index].Attribute + "=" + strings.Join(value.Values, "+")
	case netip.Addr, inventory.Name:
		return fmt.Sprint(value)
	case netip.Prefix:
		return strings.Replace(value.String(), "invalid Prefix", "none", 1)
	}
	var parts []string
	switch v.Kind() {
	case reflect.Pointer:
		return printed(v.Elem())
	case reflect.Slice:
		for _, element := range v.Seq2() {
			parts = append(parts, printed(element))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case reflect.Struct:
		for field, value := range v.Fields() {
			switch {
			// The form of a reference shows in its value, and TestClassify covers it.
			case value.IsZero(), field.Name == "Form":
			case field.Name == "Dependencies":
				parts = append(parts, "After="+printed(value.Elem().FieldByName("Blocks")))
			case field.Anonymous, field.Type == reflect.TypeFor[string]() && field.Name == "Address":
				parts = append(parts, printed(value))
			case value.Kind() == reflect.Bool:
				parts = append(parts, field.Name)
			default:
				parts = append(parts, field.Name+"="+printed(value))
			}
		}
		return strings.Join(parts, " ")
	}
	return fmt.Sprint(v.Interface())
}

// reordered returns JSON without white space, with the members of every object put in order.
func reordered(t *testing.T, text string, order func(members []string)) string {
	t.Helper()
	dec := jsontext.NewDecoder(strings.NewReader(text))
	next := func() string {
		value, err := dec.ReadValue()
		if err != nil {
			t.Fatal(err)
		}
		return string(value)
	}
	var rewrite func() string
	rewrite = func() string {
		kind := dec.PeekKind()
		if kind != '{' && kind != '[' {
			return next()
		}
		_, _ = dec.ReadToken()
		var parts []string
		for dec.PeekKind() != '}' && dec.PeekKind() != ']' {
			name := ""
			if kind == '{' {
				name = next() + ":"
			}
			parts = append(parts, name+rewrite())
		}
		_, _ = dec.ReadToken()
		if kind == '[' {
			return "[" + strings.Join(parts, ",") + "]"
		}
		order(parts)
		return "{" + strings.Join(parts, ",") + "}"
	}
	return rewrite()
}
