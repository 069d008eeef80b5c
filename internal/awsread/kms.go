package awsread

import (
	"cmp"
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/kms"
)

const kmsDecrypt = "kms:Decrypt"

// KMS decrypts the data keys of encrypted states, for one audit.
type KMS struct {
	session *Session
	outages memo[string, *breaker]
}

// KMS returns a client for the session.
func (s *Session) KMS() *KMS { return &KMS{session: s} }

// KeyAccess says where and as whom to ask KMS, since an encrypted state names neither key nor region.
type KeyAccess struct {
	// Bucket holds the state, and its identity is used. If it is empty, the caller's is.
	Bucket string
	// Region, if empty, is the bucket's, or else the caller's.
	Region string
}

// Decrypt returns the data key in a ciphertext blob.
func (k *KMS) Decrypt(ctx context.Context, access KeyAccess, blob []byte, encryptionContext map[string]string) ([]byte, error) {
	cfg, err := k.config(ctx, access)
	if err != nil {
		return nil, err
	}
	outage, _ := k.outages.get(cfg.Region, func() (*breaker, error) { return &breaker{faultsOnly: true}, nil })
	client := kms.NewFromConfig(cfg)
	var key []byte
	err = k.session.call(ctx, request{action: kmsDecrypt, credentials: cfg.Credentials, breaker: outage}, func(ctx context.Context) error {
		out, err := client.Decrypt(ctx, &kms.DecryptInput{CiphertextBlob: blob, EncryptionContext: encryptionContext})
		if err != nil {
			return err
		}
		if key = out.Plaintext; len(key) == 0 {
			return errForeignReply
		}
		return nil
	})
	// KMS answers for a key of another region as it does for a denial or a damaged blob.
	if failure := AsFailure(err); failure != nil && !failure.retryable && (failure.Reason == ReasonDenied || failure.Reason == ReasonAWS) {
		return nil, &Failure{Reason: failure.Reason, Call: kmsDecrypt, Message: fmt.Sprintf(
			"%s KMS was asked in %s. Set kms_key_arn for this source under states in the config, so that it is asked in the key's region and `enidrift iam-policy` grants the key.",
			failure.Message, cfg.Region)}
	}
	return key, err
}

func (k *KMS) config(ctx context.Context, access KeyAccess) (aws.Config, error) {
	if access.Bucket == "" {
		cfg, err := k.session.credentials(ctx, Access{}, access.Region)
		cfg.Region = cmp.Or(access.Region, cfg.Region)
		return cfg, err
	}
	store, err := k.session.Store(ctx, access.Bucket)
	if err != nil {
		return aws.Config{}, err
	}
	cfg := store.config
	cfg.Region = cmp.Or(access.Region, store.client.Load().region)
	return cfg, nil
}
