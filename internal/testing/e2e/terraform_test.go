//go:build e2e

// Package e2e tests enidrift against real Terraform and moto. Start it with ./run.
package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// The AWS provider versions that ./run installs.
const (
	aws5 = "5.38.0"
	aws6 = "6.46.0"
)

// stack is a Terraform working directory that lasts for one test.
type stack struct {
	t   *testing.T
	dir string
	// command is "terraform" unless a test sets it to "tofu" before init.
	command string
}

// result is what a command printed, and its exit code.
type result struct {
	stdout, stderr string
	code           int
}

// newStack makes a stack from folders under testdata, and points the given
// version of the AWS provider at moto. It does not run init.
func newStack(t *testing.T, provider string, folders ...string) *stack {
	t.Helper()
	s := &stack{t: t, dir: t.TempDir(), command: "terraform"}
	s.useProvider(provider)
	for _, folder := range folders {
		s.copy(folder)
	}
	return s
}

// motoURL returns the endpoint that ./run started, and refuses any but a loopback one.
func motoURL(t *testing.T) string {
	t.Helper()
	endpoint := os.Getenv("AWS_ENDPOINT_URL")
	if u, err := url.Parse(endpoint); err == nil {
		if host, err := netip.ParseAddr(u.Hostname()); err == nil && host.IsLoopback() {
			return endpoint
		}
	}
	t.Fatal("AWS_ENDPOINT_URL is not a loopback address: start these tests with internal/testing/e2e/run")
	return ""
}

// useProvider writes provider.tf. After a change of version, run init -upgrade.
func (s *stack) useProvider(version string) {
	s.t.Helper()
	s.write("provider.tf", fmt.Sprintf(`terraform {
  required_providers {
    aws = { source = "registry.terraform.io/hashicorp/aws", version = %q }
  }
}

provider "aws" {
  skip_metadata_api_check = true
  s3_use_path_style       = true
  endpoints {
    dynamodb = %[2]q
    ec2      = %[2]q
    elbv2    = %[2]q
    iam      = %[2]q
    s3       = %[2]q
    sts      = %[2]q
  }
}
`, version, motoURL(s.t)))
}

// copy lays a folder under testdata over the stack, replacing files of the same name.
func (s *stack) copy(folder string) {
	s.t.Helper()
	root := filepath.Join("testdata", folder)
	err := filepath.WalkDir(root, func(path string, entry os.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		if err == nil {
			s.write(strings.TrimPrefix(path, root), string(content))
		}
		return err
	})
	if err != nil {
		s.t.Fatal(err)
	}
}

// path returns where a file of the stack is.
func (s *stack) path(name string) string { return filepath.Join(s.dir, name) }

func (s *stack) write(name, content string) {
	s.t.Helper()
	if err := os.MkdirAll(filepath.Dir(s.path(name)), 0o750); err != nil {
		s.t.Fatal(err)
	}
	if err := os.WriteFile(s.path(name), []byte(content), 0o600); err != nil {
		s.t.Fatal(err)
	}
}

var lockedHashes = regexp.MustCompile(`hashes = \[[^\]]*\]`)

// init runs init, and keeps the versions in the lock file but not the checksums it took of the local mirror.
// With them, every later command would hash a provider of over 1 GB, which takes longer than the command.
func (s *stack) init(args ...string) {
	s.t.Helper()
	s.run(append([]string{"init"}, args...)...)
	const name = ".terraform.lock.hcl"
	lock, err := os.ReadFile(s.path(name))
	if err != nil {
		s.t.Fatal(err)
	}
	s.write(name, lockedHashes.ReplaceAllString(string(lock), ""))
}

// try runs Terraform in the stack. A non-zero exit is a result, not a failure.
func (s *stack) try(args ...string) result {
	s.t.Helper()
	return s.exec(s.command, args...)
}

// run runs Terraform in the stack and returns its standard output. It ends the test unless the exit is 0.
func (s *stack) run(args ...string) string {
	s.t.Helper()
	r := s.try(args...)
	if r.code != 0 {
		s.t.Fatalf("%s %s: exit %d\n%s%s", s.command, strings.Join(args, " "), r.code, r.stdout, r.stderr)
	}
	return r.stdout
}

// exec runs any program in the stack's folder.
func (s *stack) exec(program string, args ...string) result {
	s.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(s.t.Context(), program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = s.dir, &stdout, &stderr
	cmd.Env = append(cmd.Environ(), "TF_INPUT=0", "TF_CLI_ARGS=-no-color")
	var exit *exec.ExitError
	if err := cmd.Run(); err != nil && !errors.As(err, &exit) {
		s.t.Fatalf("%s: %v", program, err)
	}
	return result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}
