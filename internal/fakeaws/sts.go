package fakeaws

import (
	"fmt"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	stsNamespace     = "https://sts.amazonaws.com/doc/2011-06-15/"
	accountKeyPrefix = "FAKEKEY0"
)

// AccessKey returns an access key ID that signs as the account, with any secret.
func AccessKey(account string) string { return accountKeyPrefix + account }

// AddRole lets any caller assume a role, given the external ID if there is one.
// The role exists in every partition; the ARN returned is the commercial one.
func (c *Cloud) AddRole(account, name, externalID string) (arn string) {
	c.identity.mu.Lock()
	defer c.identity.mu.Unlock()
	c.identity.roles[role{account, name}] = externalID
	return "arn:aws:iam::" + account + ":role/" + name
}

// RemoveRole makes AssumeRole fail. Keys already issued work until they expire.
func (c *Cloud) RemoveRole(account, name string) {
	c.identity.mu.Lock()
	defer c.identity.mu.Unlock()
	delete(c.identity.roles, role{account, name})
}

// DisableRegion makes a region an opt-in one that the account has not enabled:
// its keys do not work there, and STS there does not issue its roles.
func (c *Cloud) DisableRegion(account, region string) {
	c.identity.mu.Lock()
	defer c.identity.mu.Unlock()
	c.identity.disabled = append(c.identity.disabled, scope{account, region})
}

func (ids *identities) lacksRegion(account, region string) bool {
	ids.mu.RLock()
	defer ids.mu.RUnlock()
	return slices.Contains(ids.disabled, scope{account, region})
}

type identities struct {
	mu       sync.RWMutex
	roles    map[role]string   // to the external ID
	sessions map[string]caller // by access key
	disabled []scope
}

type role struct{ account, name string }

type caller struct {
	account string
	session string // "role/session name"; empty for a user
	expires time.Time
}

func (c caller) arn(region string) string {
	if c.session == "" {
		return "arn:" + partition(region) + ":iam::" + c.account + ":user/fake"
	}
	return "arn:" + partition(region) + ":sts::" + c.account + ":assumed-role/" + c.session
}

func partition(region string) string {
	switch {
	case strings.HasPrefix(region, "us-gov-"):
		return "aws-us-gov"
	case strings.HasPrefix(region, "cn-"):
		return "aws-cn"
	}
	return "aws"
}

func (ids *identities) resolve(key, defaultAccount string) caller {
	if account, ok := strings.CutPrefix(key, accountKeyPrefix); ok {
		return caller{account: account}
	}
	ids.mu.RLock()
	defer ids.mu.RUnlock()
	if c, ok := ids.sessions[key]; ok {
		return c
	}
	return caller{account: defaultAccount}
}

func (ids *identities) serve(r *request) reply {
	switch r.Action {
	case "GetCallerIdentity":
		return r.queryReply(stsNamespace, func(d *document) {
			d.text("Account", r.Account)
			d.text("Arn", r.caller.arn(r.Region))
			d.text("UserId", "FAKEUSER"+r.Account)
		})
	case "AssumeRole":
		return ids.assumeRole(r)
	}
	return r.unknownAction()
}

var (
	roleARN     = regexp.MustCompile(`^arn:([a-z-]+):iam::(\d{12}):role/(.+)$`)
	sessionName = regexp.MustCompile(`^[\w+=,.@-]{2,64}$`)
)

func (ids *identities) assumeRole(r *request) reply {
	arn := roleARN.FindStringSubmatch(r.Params.Get("RoleArn"))
	name := r.Params.Get("RoleSessionName")
	if arn == nil || !sessionName.MatchString(name) {
		return r.fail(badRequest("ValidationError", "RoleArn or RoleSessionName is invalid"))
	}
	if ids.lacksRegion(arn[2], r.Region) {
		return r.fail(&apiError{http.StatusForbidden, "RegionDisabledException", "STS is not activated in this region for account:" + arn[2]})
	}
	ids.mu.Lock()
	defer ids.mu.Unlock()
	externalID, ok := ids.roles[role{arn[2], arn[3]}]
	if !ok || arn[1] != partition(r.Region) || !selects(externalID, r.Params.Get("ExternalId")) {
		return r.deny()
	}

	lifetime := time.Hour
	if seconds, err := strconv.Atoi(r.Params.Get("DurationSeconds")); err == nil {
		lifetime = time.Duration(seconds) * time.Second
	}
	if r.settings.CredentialLifetime != 0 {
		lifetime = r.settings.CredentialLifetime
	}
	session := caller{arn[2], path.Base(arn[3]) + "/" + name, time.Now().Add(lifetime)}
	key := fmt.Sprintf("FAKE%016X", scramble(len(ids.sessions)+1))
	ids.sessions[key] = session
	return r.queryReply(stsNamespace, func(d *document) {
		d.nest("Credentials", func() {
			d.text("AccessKeyId", key)
			d.text("SecretAccessKey", "fake")
			d.text("SessionToken", "fake")
			d.text("Expiration", session.expires.UTC().Format(time.RFC3339Nano))
		})
		d.nest("AssumedRoleUser", func() {
			d.text("Arn", session.arn(r.Region))
			d.text("AssumedRoleId", "FAKEROLE"+session.account+":"+name)
		})
	})
}
