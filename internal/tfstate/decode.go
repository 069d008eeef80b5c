// Package tfstate turns Terraform's state and plan JSON into typed facts. It
// streams states and keeps only what is audited, so their secrets go no further.
package tfstate

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/enidrift/enidrift/internal/inventory"
)

// ErrNotState matches the errors for input that is plainly something other than a state.
var ErrNotState = errors.New("it is not a Terraform state")

// ErrEmpty is the error for input with no content, which Terraform takes as no state.
var ErrEmpty = notState("it is empty, so Terraform has stored no state in it")

type notState string

func (e notState) Error() string      { return string(e) }
func (notState) Is(target error) bool { return target == ErrNotState }

// envelope notes the top-level keys that tell a state from its look-alikes.
type envelope struct {
	version, formatVersion string
	// stamped is set by a key that only Terraform writes.
	stamped, hasBody, hasValues bool
	sops, backend, plan         bool
	foreign                     bool
	// encrypted is set by a key of OpenTofu's encrypted form, and meta is then its key providers' data.
	encrypted *Encrypted
	meta      []byte
}

// decoder reads one state.
type decoder struct {
	stream
	envelope
	flat  flattener
	build builder
	// name holds an attribute's name while its value is read.
	name []byte
}

// Decode reads a state in format 4 or 3, or the output of `terraform show -json`.
// Its errors name the cause and quote nothing from the input. For a state that
// OpenTofu has encrypted, the error is an *Encrypted. Of tags it keeps Name and tagKeys.
func Decode(r io.Reader, tagKeys ...string) (*inventory.State, error) {
	return DecodeWithin(r, 0, unlimited, tagKeys...)
}

// DecodeWithin is Decode for a caller that shares memory among several states.
// A size above 0 is that of the input, and halves the memory that an encrypted state takes.
func DecodeWithin(r io.Reader, size int64, room Room, tagKeys ...string) (*inventory.State, error) {
	d, raw := newStateDecoder(), buffered(r)
	d.build.tagKeeper = keepingTags(tagKeys)
	switch {
	case isGzip(raw):
		return nil, explainGzip(raw)
	case size > freeRoom && startsEncrypted(raw):
		if size > maxEncryptedSize {
			return nil, errEncryptedTooLarge
		}
		if err := room(size); err != nil {
			return nil, &ReadError{err}
		}
		// Nearly all of it is one string, for which the decoder would double its buffer again and again.
		whole := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
		if _, err := whole.ReadFrom(io.LimitReader(raw, size+1)); err != nil {
			return nil, explain(err)
		}
		return d.decode(jsontext.NewDecoder(whole, lenient...))
	}
	return d.decode(jsonDecoder(raw, room, d.weight))
}

func newStateDecoder() *decoder { return &decoder{build: newBuilder()} }

// weight estimates the bytes that have been kept of the state so far.
func (d *decoder) weight() int { return d.flat.weight + d.build.weight }

func (d *decoder) decode(dec *jsontext.Decoder) (*inventory.State, error) {
	d.dec = dec
	if d.dec.PeekKind() != '{' {
		return nil, d.notAnObject()
	}
	for name := range d.members() {
		d.topLevel(string(name))
	}
	if d.err != nil {
		return nil, d.broken()
	}
	if err := d.classify(); err != nil {
		return nil, err
	}
	if _, err := d.dec.ReadToken(); !errors.Is(err, io.EOF) || errors.As(err, new(*ReadError)) {
		if cause := explain(err); isLimitOrRead(cause) {
			return nil, cause
		}
		return nil, errors.New("it has more text after the state's JSON; keep only what Terraform wrote")
	}
	return d.build.finish(), nil
}

// sharedText is text for values that recur, which it spares an allocation.
func (d *decoder) sharedText() string { return d.build.internBytes(scalar(d.raw())) }

var lineageShape = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

func (d *decoder) noteLineage(lineage string) {
	if lineage != "" {
		sum := sha256.Sum256([]byte(lineage))
		d.build.state.Lineage, d.build.state.LineageHash = lineageShape.FindString(lineage), binary.BigEndian.Uint64(sum[:])
	}
}

func (d *decoder) topLevel(name string) {
	switch name {
	case "version":
		d.version = d.text()
	case "format_version":
		d.formatVersion = d.text()
	case "lineage":
		d.stamped = true
		d.noteLineage(d.text())
	case "serial":
		d.stamped = true
		d.build.state.Serial, _ = strconv.ParseInt(d.text(), 10, 64)
	case "encrypted_data", "encryption_version":
		d.stamped = true
		d.encryptedField(name)
	case "meta":
		d.foreign, d.meta = true, bytes.Clone(d.raw())
	case "resources":
		d.hasBody = true
		d.resourcesV4()
	case "outputs":
		d.outputs("")
	case "modules":
		d.hasBody = true
		d.modulesV3()
	case "values":
		d.hasValues = true
		d.shownValues()
	default:
		switch name {
		case "terraform_version":
			d.stamped = true
		case "sops":
			d.sops = true
		case "backend":
			d.backend = true
		case "planned_values", "resource_changes", "prior_state", "configuration":
			d.plan = true
		case "checks", "check_results":
		default:
			d.foreign = true
		}
		d.skip()
	}
}

func isLimitOrRead(cause error) bool {
	return errors.As(cause, new(*ReadError)) || errors.Is(cause, ErrTooLarge)
}

func (d *decoder) notAnObject() error {
	_, err := d.dec.ReadToken()
	switch cause := explain(err); {
	case isLimitOrRead(cause):
		return cause
	case errors.Is(err, io.EOF):
		return ErrEmpty
	case strings.HasPrefix(string(d.dec.UnreadBuffer()), "PK"):
		return notState("it is a zip archive, such as a binary plan, not a state; check a plan with `terraform show -json PLAN | enidrift plan -`")
	}
	return notState("it is not a Terraform state: it does not start with a JSON object; `terraform state pull` prints a state")
}

// broken explains input that failed part-way. It passes as no state only if
// what came before the fault was plainly something else.
func (d *decoder) broken() error {
	cause := explain(d.err)
	neverJSON := d.version == "" && d.formatVersion == "" && !errors.Is(d.err, io.ErrUnexpectedEOF) && !isLimitOrRead(cause)
	if (d.foreign || neverJSON) && !d.stamped && !d.hasBody && !d.hasValues && !errors.As(cause, new(*ReadError)) {
		return notState("it is not a Terraform state, and " + cause.Error())
	}
	return cause
}

func (d *decoder) classify() error {
	version, err := strconv.Atoi(d.version)
	numbered := err == nil && (d.stamped || d.hasBody && !d.foreign)
	switch {
	case d.encrypted != nil:
		return d.finishEncrypted()
	case d.sops && d.stamped:
		return errors.New("it is encrypted with SOPS; audit a decrypted copy, as in `sops decrypt FILE | enidrift --state -`")
	case d.plan && d.formatVersion != "":
		return notState("it is a plan, not a state; check it with `enidrift plan FILE`")
	case d.backend && d.version != "" && d.build.instances == 0:
		return notState("it is a backend stub from a .terraform folder, which only points to the state; give the backend's own s3://, hcp:// or https:// address")
	case numbered && version < 3:
		return fmt.Errorf("it has state format %d, and only formats 3 and 4 are supported; a refresh with Terraform 0.7 to 0.11 upgrades it", version)
	case numbered && version > 4:
		return fmt.Errorf("it has state format %d, and only formats 3 and 4 are supported; try a newer enidrift", version)
	case numbered:
	case d.formatVersion != "" && (d.hasValues || !d.foreign):
		if !strings.HasPrefix(d.formatVersion, "0.") && !strings.HasPrefix(d.formatVersion, "1.") {
			return errors.New("its format_version is not supported: only 0.x and 1.x are; try a newer enidrift")
		}
	case d.stamped && d.hasBody:
		return errors.New("it is damaged: its format version is missing, or is no whole number")
	default:
		return notState("it is JSON, but not a Terraform state; `terraform state pull` prints a state")
	}
	if d.misshapen {
		return errors.New("it is damaged: its JSON does not have the shape that Terraform writes")
	}
	return d.build.err
}
