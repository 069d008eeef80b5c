package tfstate

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"errors"

	"github.com/go-json-experiment/json"
)

// Encrypted is a state that OpenTofu has encrypted. Decode returns it as its
// error; once Data is decrypted, Decode can read that.
type Encrypted struct {
	// Meta holds each key provider's JSON, by a name such as key_provider.pbkdf2.main or by its alias.
	Meta map[string][]byte
	Data []byte

	version string
	damaged bool
}

func (*Encrypted) Error() string {
	return "it is encrypted; audit a decrypted copy, as in `tofu state pull | enidrift --state -`"
}

// startsEncrypted reports whether the first few kilobytes are those of an encrypted state as OpenTofu writes it.
func startsEncrypted(raw *bufio.Reader) bool {
	start, _ := raw.Peek(4 << 10)
	return bytes.HasPrefix(start, []byte("{")) && bytes.Contains(start, []byte(`"encrypted_data"`))
}

func (d *decoder) encryptedField(name string) {
	if d.encrypted == nil {
		d.encrypted = &Encrypted{}
	}
	if name == "encryption_version" {
		d.encrypted.version = d.text()
		return
	}
	var err error
	d.encrypted.Data, err = base64.StdEncoding.AppendDecode(nil, scalar(d.raw()))
	d.encrypted.damaged = err != nil
}

func (d *decoder) finishEncrypted() error {
	e := d.encrypted
	switch {
	case e.version != "v0":
		return errors.New("it is encrypted, and its encryption_version is not v0, the only one that is supported; try a newer enidrift")
	case e.damaged || len(e.Data) == 0 || d.meta != nil && json.Unmarshal(d.meta, &e.Meta) != nil:
		return errors.New("it is encrypted, and damaged: its meta or encrypted_data is not the base64 that OpenTofu writes")
	}
	return e
}
