package tfstate

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

// Each input holds a secret wherever it can. notState marks what a listing may pass over in silence.
var refusals = []struct {
	name, input, cause string
	notState           bool
}{
	{"empty", "", "it is empty", true},
	{"white space", "\ufeff \r\n", "it is empty", true},
	{"text", "password=hunter2", "does not start with a JSON object", true},
	{"array", `["hunter2"]`, "does not start with a JSON object", true},
	{"zip", "PK\x03\x04hunter2", "zip archive", true},
	{"other JSON", `{"name": "hunter2", "version": 4, "resources": []}`, "JSON, but not a Terraform state", true},
	{"other JSON, broken", `{"name": hunter2}`, "not a Terraform state, and it is not valid JSON", true},
	{"lock", `{"ID": "hunter2", "Operation": "OperationTypeApply", "Version": "1.15.5"}`, "not a Terraform state", true},
	{"plan", `{"format_version": "1.2", "terraform_version": "1.15.5", "variables": {"a": {"value": "hunter2"}}, "planned_values": {}}`, "enidrift plan", true},
	{"backend stub", `{"version": 3, "serial": 1, "backend": {"type": "s3", "config": {"secret_key": "hunter2"}},
		"modules": [{"path": ["root"], "outputs": {}, "resources": {}}]}`, "backend stub", true},
	{"backend stub without modules", `{"version": 3, "terraform_version": "1.15.5", "backend": {"type": "hunter2"}}`, "backend stub", true},

	{"OpenTofu encryption", `{"serial": 1, "lineage": "x", "meta": {}, "encrypted_data": "hunter2", "encryption_version": "v0"}`, "it is encrypted", false},
	{"later encryption", `{"serial": 1, "encrypted_data": "aHVudGVyMg==", "encryption_version": "hunter2"}`, "encryption_version is not v0", false},
	{"damaged encryption", `{"meta": {"a": "hunter2!"}, "encrypted_data": "aHVudGVyMg==", "encryption_version": "v0"}`, "encrypted, and damaged", false},
	{"broken gzip", "\x1f\x8bhunter2", "compressed with gzip", false},
	{"sops", `{"version": "ENC[hunter2]", "serial": "ENC[hunter2]", "resources": [], "sops": {}}`, "it is encrypted", false},
	{"format 1", `{"version": 1, "serial": 1, "modules": [{"path": ["root"], "outputs": {"a": "hunter2"}}]}`, "state format 1", false},
	{"format 2", `{"version": 2, "serial": 1, "modules": []}`, "state format 2", false},
	{"format 5", `{"version": 5, "serial": 1, "resources": {"a": "hunter2"}}`, "state format 5", false},
	{"show-json 2", `{"format_version": "2.hunter2", "values": {}}`, "format_version is not supported", false},
	{"no version", `{"version": "hunter2", "serial": 1, "resources": []}`, "format version is missing", false},
	{"wrong shape", `{"version": 4, "serial": 1, "resources": {"a": "hunter2"}}`, "does not have the shape", false},
	{"no type", stateV4(`{"name": "hunter2", "instances": [{}]}`), "a resource has no type", false},
	{"no ID", stateV4(resourceV4("aws_subnet.a", withAttributes(`"id": "hunter2"`))), "aws_subnet.a lacks the ID", false},
	{"text for a list", endpointWith(`"subnet_ids": "hunter2"`), "the subnet_ids of aws_vpc_endpoint.a is not of the type", false},
	{"object for a list", endpointWith(`"network_interface_ids": {"hunter2": "eni-1"}`), "the network_interface_ids of", false},
	{"number in a list", endpointWith(`"subnet_ids": ["subnet-1", 7]`), "the subnet_ids of", false},
	{"other text in a list of IDs", endpointWith(`"subnet_ids": ["hunter2"]`), "the subnet_ids of", false},
	{"list for an ID", endpointWith(`"vpc_id": ["hunter2"]`), "the vpc_id of", false},
	{"number for an ID", endpointWith(`"vpc_id": 7`), "the vpc_id of", false},
	{"text for a flag", endpointWith(`"private_dns_enabled": "hunter2"`), "the private_dns_enabled of", false},
	{"text for a block", endpointWith(`"subnet_configuration": ["hunter2"]`), "the subnet_configuration of", false},
	{"wrong type within a block", endpointWith(`"subnet_configuration": [{"ipv4": ["hunter2"]}]`), "the subnet_configuration of", false},
	{"text for a port", stateV4(resourceV4("aws_lb_target_group_attachment.a",
		withAttributes(`"target_group_arn": "$GROUP", "target_id": "i-1", "port": "hunter2"`))), "the port of", false},
	{"merge conflict", "{\"version\": 4,\n<<<<<<< hunter2\n\"serial\": 2}", "not valid JSON (near byte 15)", false},
	{"bad escape", stateV4(resourceV4("a_b.c", withAttributes(`"hunter2": "\hunter2"`))), "not valid JSON", false},
	{"trailing text", stateV4() + "\nhunter2", "more text after", false},
	{"two states", stateV4() + stateV4(), "more text after", false},
	{"trailing fragment", stateV4() + `"hunter2`, "more text after", false},
}

func endpointWith(attribute string) string {
	return stateV4(resourceV4("aws_vpc_endpoint.a", withAttributes(`"id": "vpce-1", `+attribute)))
}

func refused(t *testing.T, r io.Reader, cause string, notState bool) error {
	t.Helper()
	state, err := Decode(r)
	switch {
	case err == nil || state != nil:
		t.Fatalf("got a state, want an error with %q", cause)
	case !strings.Contains(err.Error(), cause), strings.Contains(err.Error(), "hunter2"):
		t.Fatalf("got %q, want %q and no quotation", err, cause)
	case errors.Is(err, ErrNotState) != notState:
		t.Fatalf("%q: is ErrNotState = %t, want %t", err, !notState, notState)
	}
	return err
}

func TestRefusals(t *testing.T) {
	for _, c := range refusals {
		t.Run(c.name, func(t *testing.T) { _ = refused(t, strings.NewReader(c.input), c.cause, c.notState) })
	}
	_ = refused(t, bytes.NewReader(readFile(t, "testdata/opentofu-encrypted.tfstate")), "it is encrypted", false)
}

func TestTruncatedAtAnyByte(t *testing.T) {
	states := []string{string(bytes.TrimSpace(readFile(t, "testdata/subnet-lookup.tfstate")))}
	for _, c := range recordCases {
		states = append(states, expand(c.state), reordered(t, expand(c.state), slices.Sort))
	}
	for _, state := range states {
		for end := 1; end < len(state); end++ {
			_ = refused(t, strings.NewReader(state[:end]), "it is truncated", false)
		}
	}
}

func TestFailingReader(t *testing.T) {
	state := stateV4(resourceV4("aws_subnet.a", withAttributes(`"id": "subnet-1"`)))
	// A download that breaks off gives io.ErrUnexpectedEOF, which is not the state's fault.
	for _, failure := range []error{errors.New("connection reset"), io.ErrUnexpectedEOF} {
		for _, text := range []string{state, `{"name": "other JSON"`} {
			for end := range len(text) + 1 {
				err := refused(t, io.MultiReader(strings.NewReader(text[:end]), iotest.ErrReader(failure)), "reading it failed", false)
				if !errors.Is(err, failure) || !errors.As(err, new(*ReadError)) {
					t.Fatalf("after %d bytes: %v does not wrap the reader's error", end, err)
				}
			}
		}
	}
}

func TestNestingLimit(t *testing.T) {
	nested := func(depth int) string {
		return strings.Repeat("[", depth) + `"eni-0000000a"` + strings.Repeat("]", depth)
	}
	sameLines(t, []string{"Refs a_b.c ID=eni-0000000a Attribute=deep"}, decodeToLines(t, stateV4(resourceV4("a_b.c", withAttributes(`"deep": `+nested(9000))))))
	for _, state := range []string{
		stateV4(resourceV4("a_b.c", withAttributes(`"deep": `+nested(10_000)))),
		`{"version": 4, "serial": 1, "checks": ` + nested(10_000) + `}`,
		`{"format_version": "1.0", "values": {"root_module": ` + strings.Repeat(`{"child_modules": [`, 10_000),
	} {
		_ = refused(t, strings.NewReader(state), "limit of 10,000 levels", false)
	}
}

// repeated yields its text without end.
type repeated struct {
	text string
	at   int
}

func (r *repeated) Read(p []byte) (int, error) {
	n := copy(p, r.text[r.at:])
	r.at = (r.at + n) % len(r.text)
	return n, nil
}

func TestSizeLimit(t *testing.T) {
	endless := io.MultiReader(strings.NewReader(`{"version": 4, "serial": 1, "checks": [`), &repeated{text: `"` + strings.Repeat("x", 8<<10) + `",`})
	if err := refused(t, endless, "limit of 512 MiB", false); !errors.Is(err, ErrTooLarge) {
		t.Errorf("%v is not ErrTooLarge", err)
	}
}
