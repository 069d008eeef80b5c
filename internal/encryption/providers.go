package encryption

import (
	"crypto/sha256"
	"crypto/sha512"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"maps"
	"regexp"
	"slices"
)

// A state says how much work its key takes, so a damaged or hostile one could ask for days.
const (
	maxProviders = 8
	// maxIterations is for all of a state's providers together. OpenTofu's default is 600,000.
	maxIterations = 10_000_000
	maxKeyLength  = 64
)

type pbkdf2Params struct {
	Salt       []byte `json:"salt"`
	Iterations int    `json:"iterations"`
	Hash       string `json:"hash_function"`
	KeyLength  int    `json:"key_length"`
}

var hashes = map[string]func() hash.Hash{"sha256": sha256.New, "sha512": sha512.New}

type wrappedKey struct {
	Blob    []byte            `json:"ciphertext_blob"`
	Context map[string]string `json:"encryption_context"`
}

// providers is what an envelope says of its key providers.
type providers struct {
	pbkdf2 []pbkdf2Params
	kms    []wrappedKey
	// unsupported describes another provider, if there is one.
	unsupported string
}

var providerName = regexp.MustCompile(`^key_provider\.([a-z0-9_]{1,24})\.`)

// NeedsDerivedKey reports whether an envelope's meta names pbkdf2, which takes about a second of CPU.
func NeedsDerivedKey(meta map[string][]byte) bool {
	p, err := parseProviders(meta)
	return err == nil && len(p.pbkdf2) > 0
}

// parseProviders tells providers apart by their fields, since an alias can replace any name.
func parseProviders(meta map[string][]byte) (p providers, _ error) {
	if len(meta) > maxProviders {
		return p, fmt.Errorf("it is encrypted, and names more than the limit of %d key providers", maxProviders)
	}
	iterations := 0
	for _, name := range slices.Sorted(maps.Keys(meta)) {
		var fields struct {
			pbkdf2Params
			wrappedKey
		}
		err := json.Unmarshal(meta[name], &fields)
		switch params := fields.pbkdf2Params; {
		case len(fields.Blob) > 0 && err == nil:
			p.kms = append(p.kms, fields.wrappedKey)
		case len(params.Salt) == 0:
			p.unsupported = "another key provider"
			if kind := providerName.FindStringSubmatch(name); kind != nil && (kind[1] == "pbkdf2" || kind[1] == "aws_kms") {
				return p, fmt.Errorf("it is encrypted, and damaged: the data of its %s key provider is not what OpenTofu writes", kind[1])
			} else if kind != nil {
				p.unsupported = "the key provider " + kind[1]
			}
		case params.Iterations > maxIterations-iterations:
			return p, errors.New("it is encrypted, and its key takes more than the limit of 10,000,000 pbkdf2 iterations")
		case err != nil || params.Iterations < 1 || hashes[params.Hash] == nil || params.KeyLength < 1 || params.KeyLength > maxKeyLength:
			return p, errors.New("it is encrypted, and its pbkdf2 iterations, hash_function or key_length is not one that is supported")
		default:
			p.pbkdf2, iterations = append(p.pbkdf2, params), iterations+params.Iterations
		}
	}
	return p, nil
}
