// Package encryption decrypts the states that OpenTofu encrypts with aes_gcm,
// under a key from pbkdf2, from aws_kms, or from the two chained. Keys and
// plaintext stay in memory, and no error holds any part of them.
package encryption

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"errors"
	"fmt"
	"iter"
	"strings"
)

// Secrets is what may unlock a state.
type Secrets struct {
	// Passphrase is the value of the variable PassphraseEnv.
	Passphrase, PassphraseEnv string
	// KMS returns the data key in a ciphertext blob.
	KMS func(ctx context.Context, blob []byte, encryptionContext map[string]string) ([]byte, error)
}

const (
	nonceSize = 12
	tagSize   = 16
)

// Decrypt returns a state's plaintext, given its envelope's meta and encrypted_data.
func (r *Keyring) Decrypt(ctx context.Context, meta map[string][]byte, data []byte, secrets Secrets) ([]byte, error) {
	providers, err := parseProviders(meta)
	if err != nil {
		return nil, err
	}
	if len(data) < nonceSize+tagSize {
		return nil, errors.New("it is encrypted, and damaged: its encrypted_data is too short")
	}
	var plaintext []byte
	var failure error
	for key, err := range r.candidates(ctx, providers, secrets) {
		if err != nil {
			failure = err
		} else if gcm := newGCM(key); gcm != nil {
			if plaintext == nil {
				plaintext = make([]byte, 0, len(data))
			}
			if opened, err := gcm.Open(plaintext, data[:nonceSize], data[nonceSize:], nil); err == nil {
				return opened, nil
			}
		}
	}
	if failure != nil {
		return nil, failure
	}
	return nil, providers.explain(secrets)
}

// newGCM returns nil for a key of a length that AES does not take, as one that only feeds a chain can have.
func newGCM(key []byte) cipher.AEAD {
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil
	}
	gcm, _ := cipher.NewGCM(block)
	return gcm
}

// candidates yields each key that the state could be under, the cheapest first.
// An envelope does not say which of its providers was used, nor how they were chained.
func (r *Keyring) candidates(ctx context.Context, p providers, secrets Secrets) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		var passphrases []string
		for _, wrapped := range p.kms {
			key, err := secrets.KMS(ctx, wrapped.Blob, wrapped.Context)
			if !yield(key, err) {
				return
			}
			if err == nil {
				passphrases = append(passphrases, string(key))
			}
		}
		if given := secrets.Passphrase; given != "" {
			passphrases = append(passphrases, given)
			// A secret that was made from a file often ends in a newline.
			if trimmed := strings.TrimRight(given, "\r\n"); trimmed != given {
				passphrases = append(passphrases, trimmed)
			}
		}
		for _, passphrase := range passphrases {
			for _, params := range p.pbkdf2 {
				if !yield(r.derive(ctx, passphrase, params)) {
					return
				}
			}
		}
	}
}

// explain says why no key opened a state.
func (p providers) explain(secrets Secrets) error {
	const (
		pull  = "audit a decrypted copy, as in `tofu state pull | enidrift --state -`"
		other = "its method sets aad or is not aes_gcm, or it is damaged"
	)
	switch {
	case p.unsupported != "":
		return fmt.Errorf("it is encrypted with %s, and only pbkdf2 and aws_kms are supported; %s", p.unsupported, pull)
	case len(p.pbkdf2) > 0 && secrets.Passphrase == "":
		return fmt.Errorf("it is encrypted with a passphrase, and %s is not set", secrets.PassphraseEnv)
	case len(p.pbkdf2) > 0:
		return fmt.Errorf("it is encrypted, and the passphrase in %s does not decrypt it: the passphrase is wrong, %s", secrets.PassphraseEnv, other)
	case len(p.kms) > 0:
		return fmt.Errorf("it is encrypted, and the key that KMS gave does not decrypt it: %s", other)
	}
	return errors.New("it is encrypted, and names no key provider; " + pull)
}
