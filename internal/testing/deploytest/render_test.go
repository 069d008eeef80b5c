//go:build deploy

// Package deploytest tests what is under deploy/ with real Kubernetes tools. Start it through ./run.
package deploytest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

const (
	chartDir     = "../../../deploy/helm/enidrift"
	kustomizeDir = "../../../deploy/kustomize"
	namespace    = "enidrift"
)

// command prepares a program that inherits no cluster, credential or proxy from whoever runs the tests.
func command(t *testing.T, name string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(name, args...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}
	return cmd
}

// output runs cmd and returns its stdout. The error holds its stderr.
func output(cmd *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	return string(stdout), err
}

func mustOutput(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	out, err := output(cmd)
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return out
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// writeFile puts content in a new file and returns its path.
func writeFile(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file.yaml")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// helmTemplate renders the chart with the given YAML documents as values; later ones win.
func helmTemplate(t *testing.T, values ...string) *exec.Cmd {
	t.Helper()
	args := []string{"template", "enidrift", chartDir, "--namespace", namespace, "--kube-version", "1.34.3-eks-2d5f260"}
	for _, v := range values {
		args = append(args, "--values", writeFile(t, v))
	}
	return command(t, "helm", args...)
}

// modes names the files in testdata/modes.
func modes(t *testing.T) []string {
	t.Helper()
	files, err := os.ReadDir("testdata/modes")
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, f := range files {
		names = append(names, strings.TrimSuffix(f.Name(), ".yaml"))
	}
	return names
}

func modeValues(t *testing.T, mode string, overrides ...string) []string {
	t.Helper()
	return append([]string{readFile(t, "testdata/base.yaml"), readFile(t, "testdata/modes/"+mode+".yaml")}, overrides...)
}

// manifests is a stream of Kubernetes objects, no two of a kind.
type manifests string

func render(t *testing.T, mode string, overrides ...string) manifests {
	t.Helper()
	return manifests(mustOutput(t, helmTemplate(t, modeValues(t, mode, overrides...)...)))
}

func kustomize(t *testing.T) manifests {
	t.Helper()
	return manifests(mustOutput(t, command(t, "kubectl", "kustomize", kustomizeDir)))
}

func (m manifests) byKind(t *testing.T) map[string]map[string]any {
	t.Helper()
	objects := map[string]map[string]any{}
	for dec := yaml.NewDecoder(strings.NewReader(string(m))); ; {
		var object map[string]any
		if err := dec.Decode(&object); errors.Is(err, io.EOF) {
			return objects
		} else if err != nil {
			t.Fatal(err)
		}
		if kind, ok := object["kind"].(string); ok {
			objects[kind] = object
		}
	}
}

// field decodes what is at a path of keys in the object of one kind.
func field[T any](t *testing.T, m manifests, kind string, path ...string) T {
	t.Helper()
	var value any = m.byKind(t)[kind]
	for _, key := range path {
		parent, _ := value.(map[string]any)
		if value = parent[key]; value == nil {
			t.Fatalf("no %s with %q in:\n%s", kind, path, m)
		}
	}
	text, err := yaml.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return decode[T](t, string(text))
}

// decode reads YAML, and so JSON too.
func decode[T any](t *testing.T, text string) T {
	t.Helper()
	var value T
	if err := yaml.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return value
}
