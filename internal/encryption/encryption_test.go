package encryption

import (
	"bytes"
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/tfstate"
)

const passphrase = "enidrift-test-passphrase-0001"

func sample(t *testing.T, name string) []byte {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func envelope(t testing.TB, state []byte) *tfstate.Encrypted {
	t.Helper()
	_, err := tfstate.DecodeWithin(bytes.NewReader(state), int64(len(state)), func(int64) error { return nil })
	e, ok := errors.AsType[*tfstate.Encrypted](err)
	if !ok {
		t.Fatalf("no envelope: %v", err)
	}
	return e
}

func TestStatesThatOpenTofuWrote(t *testing.T) {
	for name, dataKey := range map[string]string{
		"pbkdf2": "", "pbkdf2-alias": "",
		"aws_kms":   "ac2a64ec4d7ba3c07f2ef2dadc337fa9c265c23e13970f0c1ef7c0aa5ec5a518",
		"kms-chain": "72458bd373d76441fe5be8b73c8e9ec5440dfb78187ef1acbd2b1ff7fb5dfdcb",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := envelope(t, sample(t, name+".tfstate"))
			plaintext, err := NewKeyring().Decrypt(t.Context(), e.Meta, e.Data, Secrets{Passphrase: passphrase,
				KMS: func(context.Context, []byte, map[string]string) ([]byte, error) { return hex.DecodeString(dataKey) }})
			if err != nil || !bytes.Contains(plaintext, []byte(`"terraform_data"`)) {
				t.Fatalf("got %q and %v", plaintext, err)
			}
			if name == "pbkdf2" {
				var got, want struct{ Serial, Lineage, Outputs, Resources any }
				if err := errors.Join(json.Unmarshal(plaintext, &got), json.Unmarshal(sample(t, "pbkdf2.plain.json"), &want)); err != nil {
					t.Fatal(err)
				}
				if diff := cmp.Diff(want, got); diff != "" {
					t.Error(diff)
				}
			}
		})
	}
}

func TestRefusalsNameTheCauseAndDeriveNothing(t *testing.T) {
	params := func(iterations, hash string, length int) []byte {
		return fmt.Appendf(nil, `{"salt": "c2FsdA==", "iterations": %s, "hash_function": %q, "key_length": %d}`, iterations, hash, length)
	}
	many := map[string][]byte{}
	for i := range 9 {
		many[fmt.Sprint(i)] = params("1", "sha256", 32)
	}
	for _, c := range []struct {
		cause string
		meta  map[string][]byte
	}{
		{"10,000,000", map[string][]byte{"a": params("2000000000", "sha512", 32)}},
		{"10,000,000", map[string][]byte{"a": params("6000000", "sha512", 32), "b": params("6000000", "sha512", 32)}},
		{"iterations", map[string][]byte{"a": params("1e40", "sha512", 32)}},
		{"iterations", map[string][]byte{"a": params("-1", "sha512", 32)}},
		{"hash_function", map[string][]byte{"a": params("1", "md5", 32)}},
		{"key_length", map[string][]byte{"a": params("1", "sha512", 1<<30)}},
		{"limit of 8", many},
		{"the key provider gcp_kms", map[string][]byte{"key_provider.gcp_kms.k": []byte(`{"ciphertext": "eA=="}`)}},
		{"another key provider", map[string][]byte{"alias": []byte(`{"ciphertext": "eA=="}`)}},
		{"damaged", map[string][]byte{"key_provider.aws_kms.k": []byte(`{`)}},
		{"no key provider", nil},
	} {
		ring := NewKeyring()
		_, err := ring.Decrypt(t.Context(), c.meta, make([]byte, 64), Secrets{Passphrase: passphrase})
		if err == nil || !strings.Contains(err.Error(), c.cause) || len(ring.keys) > 0 {
			t.Errorf("got %v after %d derivations, want %q", err, len(ring.keys), c.cause)
		}
	}
}

func TestEachKeyIsDerivedOnce(t *testing.T) {
	ring, cheap := NewKeyring(), fakeaws.Encryption{Passphrase: passphrase, Iterations: 1000}
	states := []*tfstate.Encrypted{envelope(t, cheap.Encrypt([]byte("a"))), envelope(t, cheap.Encrypt([]byte("b")))}
	decryptAll := func() {
		var all sync.WaitGroup
		for i := range 20 {
			all.Go(func() {
				e := states[i%2]
				if got, err := ring.Decrypt(t.Context(), e.Meta, e.Data, Secrets{Passphrase: passphrase}); err != nil || string(got) != "ab"[i%2:i%2+1] {
					t.Errorf("got %q and %v", got, err)
				}
			})
		}
		all.Wait()
	}
	decryptAll()
	// With every core taken, only a key that is already known can be had.
	for range cap(ring.cores) {
		ring.cores <- struct{}{}
	}
	decryptAll()

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := ring.Decrypt(ctx, states[0].Meta, states[0].Data, Secrets{Passphrase: "another"}); !errors.Is(err, ErrOutOfTime) {
		t.Errorf("got %v for a key that there is no time to derive", err)
	}
}

func TestDamageAndStrayNewlines(t *testing.T) {
	e := envelope(t, fakeaws.Encryption{Passphrase: passphrase, Iterations: 10}.Encrypt([]byte("state")))
	if got, err := NewKeyring().Decrypt(t.Context(), e.Meta, e.Data, Secrets{Passphrase: passphrase + "\r\n"}); string(got) != "state" {
		t.Errorf("with a newline after the passphrase: %v", err)
	}
	e.Data[len(e.Data)/2] ^= 1
	for _, data := range [][]byte{e.Data, e.Data[:5]} {
		if got, err := NewKeyring().Decrypt(t.Context(), e.Meta, data, Secrets{Passphrase: passphrase}); got != nil || !strings.Contains(fmt.Sprint(err), "damaged") {
			t.Errorf("got %q and %v", got, err)
		}
	}
}

// BenchmarkDefaultKey derives a key with OpenTofu's default parameters.
func BenchmarkDefaultKey(b *testing.B) {
	for b.Loop() {
		if _, err := NewKeyring().derive(b.Context(), passphrase, pbkdf2Params{[]byte("salt"), 600_000, "sha512", 32}); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkLargeState reads a state that is 100 MB once encrypted. Its B/op bounds the memory that this takes.
func BenchmarkLargeState(b *testing.B) {
	resource := `{"mode": "managed", "type": "terraform_data", "name": "x", "instances": [{"attributes": {"input": "` + strings.Repeat("x", 900) + `"}}]}`
	state := `{"version": 4, "serial": 1, "resources": [` + strings.Repeat(resource+",", 75_000_000/len(resource)) + resource + "]}"
	encrypted := fakeaws.Encryption{Passphrase: passphrase, Iterations: 1}.Encrypt([]byte(state))
	b.SetBytes(int64(len(encrypted)))
	b.ReportAllocs()
	for b.Loop() {
		e := envelope(b, encrypted)
		plaintext, err := NewKeyring().Decrypt(b.Context(), e.Meta, e.Data, Secrets{Passphrase: passphrase})
		if err == nil {
			_, err = tfstate.Decode(bytes.NewReader(plaintext))
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
