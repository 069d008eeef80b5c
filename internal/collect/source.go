package collect

import (
	"cmp"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/source"
)

// Source is a place to find states.
type Source struct {
	// Location is s3://bucket/key, s3://bucket/prefix/, a file, a folder, a glob of either kind,
	// hcp://host/organisation with an optional /workspace-glob, the https:// URL of an http backend, or "-".
	Location string
	// Account and Region place resources that their state does not.
	Account, Region string
	// PassphraseEnv names the variable that holds the passphrase of encrypted
	// states; empty means ENIDRIFT_STATE_PASSPHRASE.
	PassphraseEnv string
	// KMSKeyARN is the key of OpenTofu's aws_kms key provider. KMS is asked in its
	// region, or else in Region, the bucket's region or the caller's.
	KMSKeyARN string
	// UsernameEnv and PasswordEnv name the variables that hold the credentials of an http backend.
	UsernameEnv, PasswordEnv string
}

// settings is what the user says of all states in a source.
type settings struct {
	fallback                         inventory.Scope
	passphraseEnv, keyRegion, bucket string
}

// or fills what s leaves open from the settings of another source that found the same state.
func (s *settings) or(other *settings) *settings {
	return &settings{fallback: cmp.Or(s.fallback, other.fallback), bucket: s.bucket,
		passphraseEnv: cmp.Or(s.passphraseEnv, other.passphraseEnv), keyRegion: cmp.Or(s.keyRegion, other.keyRegion)}
}

// openSources returns the sources that the options give, and the settings of each.
func openSources(opts Options) ([]source.Source, []*settings, error) {
	var specs []source.Spec
	var all []*settings
	for _, given := range opts.Sources {
		location, err := source.Parse(given.Location)
		if err != nil {
			return nil, nil, err
		}
		specs = append(specs, source.Spec{Location: given.Location, UsernameEnv: given.UsernameEnv, PasswordEnv: given.PasswordEnv})
		all = append(all, &settings{fallback: inventory.Scope{Account: given.Account, Region: given.Region}, bucket: location.Bucket,
			passphraseEnv: given.PassphraseEnv, keyRegion: inventory.ScopeOfARN(given.KMSKeyARN).Region})
	}
	sources, err := source.New(specs, source.Options{Stdin: opts.Stdin, Getenv: opts.Getenv, Buckets: opts.AWS.Buckets,
		HTTPClient: opts.HTTPClient, CallTimeout: opts.AWS.CallTimeout, Shards: opts.Shards})
	return sources, all, err
}
