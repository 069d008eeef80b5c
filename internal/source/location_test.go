package source

import (
	"slices"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	type parsed struct {
		kind       Kind
		name, root string
	}
	for location, want := range map[string]parsed{
		"-":                                   {Stdin, "-", ""},
		"./-":                                 {Local, "./-", "./-"},
		"./live//*/x.tfstate":                 {Local, "live/*/x.tfstate", "live/"},
		"S3://b/net/**":                       {S3, "s3://b/net/**", "net/"},
		"hcp://App.Terraform.io:443/acme/":    {HCP, "hcp://app.terraform.io/acme", ""},
		"hcp://tfe.example:8443/acme/prod-?":  {HCP, "hcp://tfe.example:8443/acme/prod-?", "prod-"},
		"HTTPS://GitLab.example/a%2Fb?k=v#f":  {HTTP, "https://gitlab.example/a%2Fb", ""},
		"http://localhost:8080/state":         {HTTP, "http://localhost:8080/state", ""},
		"http://[::1]:8080/state?token=value": {HTTP, "http://[::1]:8080/state", ""},
	} {
		l, err := Parse(location)
		if got := (parsed{l.Kind, l.Name, l.Root()}); err != nil || got != want {
			t.Errorf("%s: got %+v and %v, want %+v", location, got, err, want)
		}
	}
}

func TestParseRefusesWithoutRepeatingASecret(t *testing.T) {
	for location, cause := range map[string]string{
		"":                                       "is empty",
		"gs://bucket/SECRET":                     "gs:// sources are not supported",
		"user:SECRET@https://host/":              "scheme",
		"s3://key:SECRET@bucket/":                "does not name a bucket",
		"hcp://SECRET@app.terraform.io/acme":     "must not hold a token",
		"hcp://acme":                             "an organisation",
		"hcp://app.terraform.io/app/acme/SECRET": "a glob",
		"hcp://app.terraform.io/acme/[SECRET":    "a glob",
		"hcp://app.terraform.io/acme/w?t=SECRET": "a glob",
		"https://ci:SECRET@gitlab.example/state": "must not hold credentials",
		"https://SECRET@gitlab.example/state":    "must not hold credentials",
		"https://ci:SECRET/x@gitlab.example/":    "not a valid URL",
		"https:///SECRET":                        "not a valid URL",
		"https://hooks.slack.com/T0/B0/SECRET":   "SLACK_WEBHOOK_URL",
		"http://gitlab.example/state?SECRET":     "only on loopback",
		"http://127.0.0.1.example/state?SECRET":  "only on loopback",
	} {
		if _, err := Parse(location); err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%s: got %v, want %q", location, err, cause)
		}
	}
}

func TestNoSourceCoversAnotherKindsStates(t *testing.T) {
	states := []string{"-", "net.tfstate", "s3://b/net.tfstate", "hcp://tfe.example/acme/net", "https://gitlab.example/net"}
	for location, want := range map[string]string{"-": states[0], ".": states[1], "**": states[1], "s3://b": states[2],
		"hcp://tfe.example/acme": states[3], states[4]: states[4]} {
		sources, err := New([]Spec{{Location: location}}, Options{})
		if err != nil {
			t.Fatal(err)
		}
		for i, state := range states {
			if got := sources[0].Covers(state); got != (state == want) {
				t.Errorf("%s covers %s: %v", location, state, got)
			}
			// Only a file or an object can be seen to be gone.
			if got := sources[0].ProvesDeleted(state); got != (state == want && slices.Contains([]int{1, 2}, i)) {
				t.Errorf("%s proves %s deleted: %v", location, state, got)
			}
		}
	}
}

func TestTokenVariables(t *testing.T) {
	for _, variable := range []string{"TF_TOKEN_my__tfe_example_com", "TF_TOKEN_my-tfe_example_com", "TF_TOKEN_MY__TFE_EXAMPLE_COM"} {
		host := newHCPHost("my-tfe.example.com", nil, Options{Getenv: func(name string) string { return map[string]string{variable: "t"}[name] }})
		if token, err := host.token(); token != "t" || err != nil {
			t.Errorf("%s: got %q and %v", variable, token, err)
		}
	}
}
