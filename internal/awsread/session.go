package awsread

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/enidrift/enidrift/internal/inventory"
)

// Session is one audit's use of a Reader. It remembers failures, so that they
// are not repeated, and the next Session tries afresh.
type Session struct {
	*Reader
	calls atomic.Int64

	identities memo[Access, identity]
	accounts   memo[string, aws.Config]
	scopes     memo[inventory.Scope, *scoped]
	buckets    memo[string, *Store]
	// reached is set once any identity has proved good.
	reached atomic.Bool
	// noCredentials is the failure of the caller's own credentials, if they failed.
	noCredentials atomic.Pointer[Failure]
}

// Session starts an audit.
func (r *Reader) Session() *Session {
	if r.refused.Swap(false) {
		r.mu.Lock()
		defer r.mu.Unlock()
		clear(r.configs)
	}
	return &Session{Reader: r}
}

// Calls returns how many requests the session has sent, retries included.
func (s *Session) Calls() int { return int(s.calls.Load()) }

// Fatal returns an error if the caller's credentials were needed and are no
// good, and no other identity worked either.
func (s *Session) Fatal() error {
	if failure := s.noCredentials.Load(); failure != nil && !s.reached.Load() {
		return failure
	}
	return nil
}

// memo computes each key's value once, however many goroutines ask.
type memo[K comparable, V any] struct{ entries sync.Map }

func (m *memo[K, V]) get(key K, compute func() (V, error)) (V, error) {
	entry, _ := m.entries.LoadOrStore(key, sync.OnceValues(compute))
	return entry.(func() (V, error))()
}

// identity is a set of credentials, with the account and ARN that STS gives for them.
type identity struct {
	config       aws.Config
	account, arn string
}

// Caller returns the ARN of the caller's own identity.
func (s *Session) Caller(ctx context.Context) (string, error) {
	id, err := s.identify(ctx, Access{}, "")
	return id.arn, err
}

// credentials returns a configuration whose credentials have been obtained.
func (s *Session) credentials(ctx context.Context, access Access, region string) (aws.Config, error) {
	if access.RoleARN != "" {
		if _, err := s.credentials(ctx, Access{Profile: access.Profile}, region); err != nil {
			return aws.Config{}, err
		}
	}
	cfg, err := s.config(ctx, access, region)
	if err == nil {
		err = s.obtain(ctx, cfg, access)
	}
	if err == nil && access.RoleARN != "" {
		cfg.Region = s.issuingRegion(access)
	}
	s.noteCredentials(access, err)
	return cfg, err
}

func (s *Session) obtain(ctx context.Context, cfg aws.Config, access Access) error {
	if cfg.Credentials == nil {
		return missingCredentials(cfg, nil)
	}
	if access.RoleARN != "" {
		return s.call(ctx, request{action: "sts:AssumeRole", on: access.RoleARN}, func(ctx context.Context) error {
			_, err := cfg.Credentials.Retrieve(ctx)
			return err
		})
	}
	if _, err := cfg.Credentials.Retrieve(ctx); err != nil {
		if ctx.Err() != nil {
			return classify(ctx, request{action: "sts:GetCallerIdentity"}, err)
		}
		s.refused.Store(true)
		return missingCredentials(cfg, err)
	}
	return nil
}

func (s *Session) noteCredentials(access Access, err error) {
	if failure := AsFailure(err); access == (Access{}) && failure != nil && failure.Reason == ReasonCredentials {
		s.noCredentials.Store(failure)
	}
}

func (s *Session) identify(ctx context.Context, access Access, region string) (identity, error) {
	return s.identities.get(access, func() (identity, error) {
		cfg, err := s.credentials(ctx, access, region)
		if err != nil {
			return identity{}, err
		}
		client := sts.NewFromConfig(cfg)
		out, err := invoke(ctx, s, request{action: "sts:GetCallerIdentity", credentials: cfg.Credentials},
			client.GetCallerIdentity, &sts.GetCallerIdentityInput{})
		if err != nil {
			s.noteCredentials(access, err)
			return identity{}, err
		}
		s.reached.Store(true)
		return identity{cfg, aws.ToString(out.Account), aws.ToString(out.Arn)}, nil
	})
}

// account returns credentials that STS has confirmed to be in the scope's
// account. With any others, everything in it would look absent.
func (s *Session) account(ctx context.Context, scope inventory.Scope) (aws.Config, error) {
	return s.accounts.get(scope.Account, func() (aws.Config, error) {
		access := s.opts.Accounts[scope.Account]
		caller := identity{arn: "this caller"}
		if access.RoleARN == "" {
			var err error
			if caller, err = s.identify(ctx, Access{Profile: access.Profile}, scope.Region); err != nil {
				return aws.Config{}, unreachable(scope, err, "")
			}
			if caller.account == scope.Account {
				return caller.config, nil
			}
			if s.opts.RoleName == "" {
				return aws.Config{}, unreachable(scope, nil, fmt.Sprintf(
					"The credentials belong to account %s. Create %s with the policy from `enidrift iam-policy`, let %s assume it, and pass --role-name enidrift.",
					caller.account, RoleARN(scope, "enidrift"), caller.arn))
			}
			access.RoleARN = RoleARN(scope, s.opts.RoleName)
		}
		if access.ExternalID == "" {
			access.ExternalID = s.opts.ExternalID
		}

		role, err := s.identify(ctx, access, scope.Region)
		switch {
		case err != nil:
			return aws.Config{}, unreachable(scope, err, roleAdvice(scope, access, caller, err))
		case role.account != scope.Account:
			return aws.Config{}, unreachable(scope, nil,
				fmt.Sprintf("Its role_arn leads to account %s. Give a role in the account itself.", role.account))
		}
		return role.config, nil
	})
}

// RoleARN returns the ARN of a role in a scope's account and partition.
func RoleARN(scope inventory.Scope, name string) string {
	return fmt.Sprintf("arn:%s:iam::%s:role/%s", inventory.Partition(scope.Region), scope.Account, name)
}

func roleAdvice(scope inventory.Scope, access Access, caller identity, err error) string {
	if reason := AsFailure(err).Reason; reason != ReasonDenied && reason != ReasonCredentials {
		return ""
	}
	if caller.account != "" && inventory.Partition(caller.config.Region) != inventory.Partition(scope.Region) {
		return "Credentials do not cross partitions: give this account a profile under accounts in the config."
	}
	return fmt.Sprintf("Create %s with the policy from `enidrift iam-policy`, and let %s assume it with the external ID, if one is set.",
		access.RoleARN, caller.arn)
}

func unreachable(scope inventory.Scope, err error, advice string) *Failure {
	failure := &Failure{Reason: ReasonUnreachable, Message: fmt.Sprintf("Account %s was not checked.", scope.Account)}
	if cause, ok := errors.AsType[*Failure](err); ok {
		failure.Call = cause.Call
		failure.Message += " " + cause.Message
	}
	if advice != "" {
		failure.Message += " " + advice
	}
	return failure
}
