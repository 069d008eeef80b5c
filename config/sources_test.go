package config

import "testing"

func TestSecretsOfSourcesStayOutOfTheFile(t *testing.T) {
	const wantsName = "takes the name of an environment variable, with no $: put the value itself in that variable"
	wantErrors(t, map[string]string{
		"states: [{source: x, passphrase: hush}]":          `line 1: states[0]: unknown key "passphrase": ` + sourceAdvice,
		"states: [{source: x, token: hush}]":               `line 1: states[0]: unknown key "token": ` + sourceAdvice,
		"states: [{source: x, passphrase_env: hush hush}]": "line 1: states[0].passphrase_env: " + wantsName,
		"states: [{source: x, password_env: glpat-hush}]":  "line 1: states[0].password_env: " + wantsName,
	})
}
