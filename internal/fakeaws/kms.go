package fakeaws

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha512"
	"encoding/json"
	"maps"
	"net/http"
)

const serviceKMS = "kms"

// dataKey is a key that KMS has wrapped. It opens only in its own account and region.
type dataKey struct {
	scope     scope
	plaintext []byte
	context   map[string]string
}

// WrapKey makes KMS in this region answer a Decrypt of blob with plaintext.
func (g *Region) WrapKey(blob, plaintext []byte, encryptionContext map[string]string) {
	g.cloud.dataKeys.Store(string(blob), dataKey{scope{g.Account, g.Name}, plaintext, encryptionContext})
}

func (g *Region) serveKMS(r *request) reply {
	var in struct {
		CiphertextBlob    []byte
		EncryptionContext map[string]string
	}
	if r.Action != "Decrypt" || json.Unmarshal(r.body, &in) != nil {
		return r.unknownAction()
	}
	stored, _ := g.cloud.dataKeys.Load(string(in.CiphertextBlob))
	switch key, known := stored.(dataKey); {
	case !known || !maps.Equal(key.context, in.EncryptionContext):
		return r.fail(badRequest("InvalidCiphertextException", ""))
	case key.scope != scope{g.Account, g.Name}:
		return r.fail(badRequest("AccessDeniedException", "The ciphertext refers to a customer master key that does not exist, "+
			"does not exist in this region, or you are not allowed to access."))
	default:
		return jsonReply(http.StatusOK, "application/x-amz-json-1.1", map[string][]byte{"Plaintext": key.plaintext})
	}
}

// Encryption is a way for OpenTofu to encrypt a state with aes_gcm.
type Encryption struct {
	// KMS, if not nil, is the region of an aws_kms key provider, with its encryption context.
	KMS     *Region
	Context map[string]string
	// Iterations, if not zero, adds a pbkdf2 key provider. It is chained to KMS if there is one, and otherwise takes Passphrase.
	Iterations int
	Passphrase string
}

// Encrypt returns a state in OpenTofu's envelope, under a new salt or data key.
func (e Encryption) Encrypt(state []byte) []byte {
	random := func(n int) []byte {
		b := make([]byte, n)
		_, _ = rand.Read(b) // It never fails.
		return b
	}
	meta, key := map[string][]byte{}, []byte(e.Passphrase)
	if e.KMS != nil {
		blob := random(48)
		key = random(32)
		e.KMS.WrapKey(blob, key, e.Context)
		meta["key_provider.aws_kms.main"] = encodeJSON(map[string]any{"ciphertext_blob": blob, "encryption_context": e.Context}, "")
	}
	if e.Iterations > 0 {
		salt := random(32)
		key, _ = pbkdf2.Key(sha512.New, string(key), salt, e.Iterations, 32)
		meta["key_provider.pbkdf2.main"] = encodeJSON(map[string]any{"salt": salt, "iterations": e.Iterations, "hash_function": "sha512", "key_length": 32}, "")
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		misuse("an Encryption needs KMS or Iterations")
	}
	gcm, _ := cipher.NewGCMWithRandomNonce(block)

	var envelope struct {
		Serial  int               `json:"serial"`
		Lineage string            `json:"lineage"`
		Meta    map[string][]byte `json:"meta"`
		Data    []byte            `json:"encrypted_data"`
		Version string            `json:"encryption_version"`
	}
	_ = json.Unmarshal(state, &envelope) // What is no state has no serial.
	envelope.Meta, envelope.Data, envelope.Version = meta, gcm.Seal(nil, nil, state, nil), "v0"
	return encodeJSON(envelope, "")
}
