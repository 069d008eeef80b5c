package tfstate

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/enidrift/enidrift/internal/inventory"
)

var updateRecords = flag.Bool("update", false, "rewrite testdata/records")

func TestRecordedStates(t *testing.T) {
	for name, state := range recordedStates(t) {
		t.Run(name, func(t *testing.T) {
			got, path := decodeToLines(t, string(state)), "testdata/records/"+name+".txt"
			if *updateRecords {
				if err := os.WriteFile(path, []byte(strings.Join(got, "\n")+"\n"), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			sameLines(t, strings.Split(strings.TrimSpace(string(readFile(t, path))), "\n"), got)
			spellingChangesNothing(t, string(state))
		})
	}
}

// spellingChangesNothing rewrites a state as editors, shells and jq do.
func spellingChangesNothing(t *testing.T, state string) {
	t.Helper()
	utf16 := func(order unicode.Endianness) string {
		text, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(state)
		return text
	}
	want := decodeToLines(t, state)
	for name, text := range map[string]string{
		"byte-order mark": "\ufeff" + state,
		"UTF-16LE":        utf16(unicode.LittleEndian),
		"UTF-16BE":        utf16(unicode.BigEndian),
		"CRLF":            strings.ReplaceAll(state+"\n", "\n", "\r\n"),
		"minified":        reordered(t, state, func([]string) {}),
		"sorted keys":     reordered(t, state, slices.Sort),
		"reversed keys":   reordered(t, state, slices.Reverse),
	} {
		t.Run(name, func(t *testing.T) { sameLines(t, want, decodeToLines(t, text)) })
	}
	t.Run("a byte at a time", func(t *testing.T) {
		got, err := Decode(iotest.DataErrReader(iotest.OneByteReader(strings.NewReader(state))))
		if err != nil {
			t.Fatal(err)
		}
		sameLines(t, want, stateLines(got))
	})
}

func TestShowJSONAgreesWithItsState(t *testing.T) {
	states := recordedStates(t)
	records := func(name string) []string {
		lines := decodeToLines(t, string(states[name]))
		for i := range lines {
			lines[i] = strings.ReplaceAll(lines[i], "registry.terraform.io/hashicorp/aws", "AWS")
		}
		return slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(line, "Lineage") })
	}
	sameLines(t, records("privatelink-aws6-after-move.tfstate"), records("privatelink-aws6.show.json"))
}

func TestStatesWithoutResources(t *testing.T) {
	for _, state := range []string{
		stateV4(),
		stateV4(resourceV4("aws_subnet.none")),
		`{"version": 4, "serial": 0, "outputs": null, "resources": null}`,
		`{"version": 3, "serial": 1, "modules": [{"path": ["root"], "outputs": {}, "resources": {}}]}`,
		`{"format_version": "1.0"}`,
	} {
		sameLines(t, nil, decodeToLines(t, state))
	}
}

// attributesThatRecordersRead returns every string in the recorders' source that could name an attribute.
func attributesThatRecordersRead(t *testing.T) []string {
	t.Helper()
	var names []string
	files, _ := filepath.Glob("record*.go")
	for _, file := range files {
		for _, m := range regexp.MustCompile(`"([a-z][a-z0-9_]*)"`).FindAllSubmatch(readFile(t, file), -1) {
			if !strings.HasSuffix(file, "_test.go") {
				names = append(names, string(m[1]))
			}
		}
	}
	return inventory.Sorted(names)
}

func TestNoSecretIsKept(t *testing.T) {
	var everything []string
	for _, name := range attributesThatRecordersRead(t) {
		everything = append(everything, `"`+name+`": "hunter2 !"`)
	}
	resources := []string{
		resourceV4("aws_db_instance.db", `{"private": "hunter2", "identity": {"account_id": "hunter2", "region": "hunter2"}, "attributes": {
			"region": "eu-west-1 hunter2", "password": "hunter2", `+strings.Join(everything, ",")+`}}`),
		resourceV4("aws_ssm_parameter.p", withAttributes(`"arn": "arn:aws:ssm:eu-west-1:111122223333:parameter/hunter2"`)),
		resourceV4("helm_release.app", withAttributes(`"values": ["password: hunter2\ngroup: $GROUP\ntoken: hunter2"]`)),
		resourceV4("data.aws_subnets.secret", `{"attributes": {"ids": [], "filter": [{"name": "tag:Key", "values": ["hunter2"]}]},
			"sensitive_attributes": [[{"type": "get_attr", "value": "filter"}, {"type": "index", "value": {"value": 0, "type": "number"}}]]}`),
		resourceV4("data.aws_subnets.tagged", `{"attributes": {"ids": [], "tags": {"Key": "hunter2"}},
			"sensitive_attributes": [[{"type": "get_attr", "value": "tags"}]]}`),
		resourceV4("aws_instance.web", withAttributes(`"id": "i-1", "user_data": "hunter2", "tags": {"Token": "hunter2"}`)),
		resourceV4("aws_lb_target_group.api", withAttributes(`"arn": "$GROUP", "name": "hunter2", "tags": {"Token": "hunter2"}`)),
	}
	// Deposed instances are recorded although every attribute is of the wrong shape.
	for kind := range recorders {
		for _, id := range []string{"vpce-1", "eni-1", "i-1", "subnet-1", "tgw-rtb-1", "tgw-attach-1", "$GROUP", "$BALANCER", "$LISTENER", "vpc-1", "vpce-svc-1", "Z1"} {
			attributes := strings.Replace(strings.Join(everything, ","), `"id": "hunter2 !"`, `"id": "`+id+`"`, 1)
			resources = append(resources, resourceV4(kind+".x", `{"deposed": "00000001", "attributes": {`+attributes+`}}`))
		}
	}
	state := strings.Replace(stateV4(resources...), `"outputs": {}`, `"lineage": "hunter2", "outputs": {"password": {"value": "hunter2"}}`, 1)

	for _, text := range []string{state, reordered(t, state, slices.Sort)} {
		lines := decodeToLines(t, text)
		if len(lines) < 10 {
			t.Fatalf("too little was recorded to prove anything: %q", lines)
		}
		for _, line := range lines {
			// An Auto Scaling group has no ID but its name, which can be any text.
			if strings.Contains(line, "hunter2") && !strings.HasPrefix(line, "Fillers aws_autoscaling_group.x ") {
				t.Errorf("kept: %s", line)
			}
		}
	}
}

func FuzzIsGroupARN(f *testing.F) {
	group := expand("$GROUP")
	for i := range len(group) + 1 {
		f.Add(group[:i])
		f.Add(group[:i] + "-" + group[i:])
	}
	f.Fuzz(func(t *testing.T, text string) {
		if want := text != "" && groupARN.FindString(text) == text; inventory.IsTargetGroupARN(text) != want {
			t.Errorf("IsTargetGroupARN(%q) = %t", text, !want)
		}
	})
}

func FuzzDecode(f *testing.F) {
	for _, c := range recordCases {
		f.Add([]byte(expand(c.state)))
	}
	for _, c := range refusals {
		f.Add([]byte(c.input))
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		state, err := Decode(bytes.NewReader(input))
		if (state == nil) == (err == nil) {
			t.Fatalf("got state %v and error %v", state, err)
		}
		again, errAgain := Decode(iotest.OneByteReader(bytes.NewReader(input)))
		if (err == nil) != (errAgain == nil) {
			t.Fatalf("read whole: %v; a byte at a time: %v", err, errAgain)
		}
		if err != nil {
			return
		}
		sameLines(t, stateLines(state), stateLines(again))
		if text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), input); !json.Valid(text) {
			t.Fatal("invalid JSON passed as a state")
		}
	})
}
