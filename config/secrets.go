package config

import (
	"regexp"
	"strconv"
	"strings"
)

const (
	tokenAdvice   = "a Slack token does not belong in the configuration: set SLACK_BOT_TOKEN in the environment"
	webhookAdvice = "a webhook URL does not belong in the configuration: set SLACK_WEBHOOK_URL in the environment or, for a route, another variable that its webhook_env names"
	sourceAdvice  = "a source's secrets do not belong in the configuration: set TF_TOKEN_host for HCP Terraform, " +
		"or name variables with the source's passphrase_env, username_env and password_env"
	credentialAdvice = "AWS keys do not belong in the configuration: they come from the environment, a profile or a role, as in every AWS tool"
)

var (
	slackToken   = regexp.MustCompile(`\bxox[abeprs]-\w|\bxapp-\d-[A-Z]`)
	slackWebhook = regexp.MustCompile(`(?i)hooks\.slack(-gov)?\.com/`)
	webAddress   = regexp.MustCompile(`(?i)https?:|\w\.[a-z]{2,}(:\d+)?/\w|:[^/]*@`)
)

// secretAdvice says where a value belongs if it is a secret, and is otherwise empty.
func secretAdvice(value string) string {
	switch {
	case slackToken.MatchString(value):
		return tokenAdvice
	case slackWebhook.MatchString(value):
		return webhookAdvice
	}
	return ""
}

// secretKeyAdvice does the same for an unknown key that is named like a secret.
func secretKeyAdvice(name, parent string) string {
	name = plain(name)
	switch {
	case strings.Contains(name, "access_key") || strings.Contains(name, "secret_key") || strings.Contains(name, "session_token"):
		return credentialAdvice
	case name == "password" || name == "passphrase" || strings.Contains(name, "token") && strings.HasPrefix(parent, "states"):
		return sourceAdvice
	case strings.Contains(name, "token"):
		return tokenAdvice
	case strings.Contains(name, "webhook") && !strings.Contains(name, "env"), name == "url" && strings.HasPrefix(parent, "slack"):
		return webhookAdvice
	}
	return ""
}

// isPrivate reports whether text may hold a secret. Any web address may: a heartbeat's path is one.
func isPrivate(text string) bool { return secretAdvice(text) != "" || webAddress.MatchString(text) }

const maxShown = 120

// show quotes a value for an error, unless it may be a secret. No error echoes a value any other way.
func show(value string) string {
	switch {
	case isPrivate(value):
		return "the value given"
	case len(value) > maxShown:
		return strconv.Quote(strings.ToValidUTF8(value[:maxShown], "") + "…")
	}
	return strconv.Quote(value)
}
