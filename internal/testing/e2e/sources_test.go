//go:build e2e

package e2e

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
)

// plainStack is a stack with no provider, so that each command takes a moment.
func plainStack(t *testing.T, command, configuration string) *stack {
	t.Helper()
	s := &stack{t: t, dir: t.TempDir(), command: command}
	s.write("main.tf", configuration)
	return s
}

// holdingAMissingSubnet makes an audit of its state give one finding, once the source's account and region are set.
const holdingAMissingSubnet = `resource "terraform_data" "x" {
  input = "subnet-0123456789abcdef0"
}
`

var missingSubnet = map[string]int{"subnet-missing": 1}

// auditSource audits one source, whose resources are placed in moto's account.
func (s *stack) auditSource(source string, variables ...string) {
	s.t.Helper()
	s.write("enidrift.yaml", fmt.Sprintf(`states: [{source: %q, account: "123456789012", region: us-east-1}]`, source))
	s.audit(missingSubnet, append(variables, "enidrift", "--config", "enidrift.yaml")...)
}

func TestStatesThatOpenTofuEncrypts(t *testing.T) {
	t.Parallel()
	const bucket, passphrase = "encrypted-states", "a passphrase for this test"
	setup := plainStack(t, "tofu", "")
	motoURL(t)
	setup.aws("s3api", "create-bucket", "--bucket", bucket)
	key := strings.TrimSpace(setup.exec("aws", "kms", "create-key", "--query", "KeyMetadata.KeyId", "--output", "text").stdout)
	kms := fmt.Sprintf(`key_provider "aws_kms" "wrapped" {
      kms_key_id              = %q
      key_spec                = "AES_256"
      region                  = "us-east-1"
      skip_metadata_api_check = true
    }
    `, key)

	for name, c := range map[string]struct{ providers, keys, refusal string }{
		"pbkdf2":  {fmt.Sprintf(`key_provider "pbkdf2" "derived" { passphrase = %q }`, passphrase), "pbkdf2.derived", "ENIDRIFT_STATE_PASSPHRASE is not set"},
		"aws_kms": {kms, "aws_kms.wrapped", ""},
		"chained": {kms + `key_provider "pbkdf2" "derived" { chain = key_provider.aws_kms.wrapped }`, "pbkdf2.derived", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := plainStack(t, "tofu", holdingAMissingSubnet+fmt.Sprintf(`terraform {
  encryption {
    %s
    method "aes_gcm" "main" { keys = key_provider.%s }
    state {
      method   = method.aes_gcm.main
      enforced = true
    }
  }
}
`, c.providers, c.keys))
			s.useBackend(bucket, "us-east-1", name+".tfstate")
			s.run("init")
			s.run("apply", "-auto-approve")

			source := "s3://" + bucket + "/" + name + ".tfstate"
			if c.refusal == "" {
				s.auditSource(source)
				return
			}
			s.auditSource(source, "ENIDRIFT_STATE_PASSPHRASE="+passphrase)
			if r := s.exec("enidrift", "--state", source); r.code != 1 || !strings.Contains(r.stderr, c.refusal) {
				t.Errorf("with no passphrase, exit %d:\n%s%s", r.code, r.stdout, r.stderr)
			}
		})
	}
}

// Real Terraform must read the fakes, or they would show only that enidrift agrees with itself.
func TestTerraformAndEnidriftReadTheSameRemoteState(t *testing.T) {
	t.Parallel()
	local := plainStack(t, "terraform", holdingAMissingSubnet)
	local.run("init")
	local.run("apply", "-auto-approve")
	state, err := os.ReadFile(local.path("terraform.tfstate"))
	if err != nil {
		t.Fatal(err)
	}

	cloud := fakeaws.New()
	organisation, backend := cloud.HCP("acme", "hcp-token"), cloud.HTTPBackend("ci", "gitlab-token")
	organisation.Workspace("network").Put(state)
	const path = "/api/v4/projects/7/terraform/state/network"
	backend.Put(path, state)
	hcp, gitlab := httptest.NewTLSServer(organisation), httptest.NewTLSServer(backend)
	t.Cleanup(hcp.Close)
	t.Cleanup(gitlab.Close)
	host := strings.TrimPrefix(hcp.URL, "https://")
	// Both servers have this certificate.
	local.write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: hcp.Certificate().Raw})))
	local.write(".terraform.d/credentials.tfrc.json", fmt.Sprintf(`{"credentials": {%q: {"token": "hcp-token"}}}`, host))

	cloudBlock := fmt.Sprintf("cloud {\n hostname = %q\n organization = \"acme\"\n workspaces { name = \"network\" }\n}", host)
	for name, c := range map[string]struct {
		block, source string
		variables     []string
	}{
		"HCP with a variable": {cloudBlock, "hcp://" + host + "/acme", []string{"TF_TOKEN_" + strings.ReplaceAll(host, ".", "_") + "=hcp-token"}},
		// Terraform reads the credentials file only if no other configuration is named.
		"HCP with a file": {cloudBlock, "hcp://" + host + "/acme/network", []string{"TF_CLI_CONFIG_FILE=", "HOME=" + local.dir}},
		"http": {fmt.Sprintf(`backend "http" { address = %q }`, gitlab.URL+path), gitlab.URL + path,
			[]string{"TF_HTTP_USERNAME=ci", "TF_HTTP_PASSWORD=gitlab-token"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := plainStack(t, "env", "terraform {\n"+c.block+"\n}\n")
			variables := append(slices.Clone(c.variables), "SSL_CERT_FILE="+local.path("ca.pem"))
			s.run(slices.Concat(variables, []string{"terraform", "init"})...)
			pulled := s.run(slices.Concat(variables, []string{"terraform", "state", "pull"})...)

			var got, want struct{ Lineage, Resources any }
			if json.Unmarshal([]byte(pulled), &got) != nil || json.Unmarshal(state, &want) != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("Terraform pulled another state:\n%s", pulled)
			}
			s.auditSource(c.source, variables...)
		})
	}
}
