package inventory

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// Fingerprint hashes what identifies a finding, an incident or a path. Stored
// alert memory depends on its results, so they never change.
func Fingerprint(kind string, scope Scope, identities ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(append([]string{kind, scope.Account, scope.Region}, identities...), "\x00")))
	return hex.EncodeToString(sum[:8])
}
