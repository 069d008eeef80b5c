//go:build deploy

package deploytest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
)

var binDir string

func TestMain(m *testing.M) {
	var err error
	if binDir, err = os.MkdirTemp("", "deploytest"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer func() { _ = os.RemoveAll(binDir) }()
	m.Run()
}

var binary = sync.OnceValues(func() (string, error) {
	path := filepath.Join(binDir, "enidrift")
	_, err := output(exec.Command("go", "build", "-o", path, "../../../cmd/enidrift"))
	return path, err
})

type probe struct {
	HTTPGet struct{ Path, Port string } `yaml:"httpGet"`
}

type container struct {
	Args []string
	Env  []struct {
		Name, Value string
		ValueFrom   struct {
			Field struct {
				Path string `yaml:"fieldPath"`
			} `yaml:"fieldRef"`
			Resource struct{ Resource string } `yaml:"resourceFieldRef"`
		} `yaml:"valueFrom"`
	}
	EnvFrom []struct {
		Secret struct{ Name string } `yaml:"secretRef"`
	} `yaml:"envFrom"`
	Mounts []struct {
		Name string
		Path string `yaml:"mountPath"`
	} `yaml:"volumeMounts"`
	Ports []struct {
		Name   string
		Number int `yaml:"containerPort"`
	}
	Resources struct{ Limits struct{ Memory string } }
	Liveness  probe `yaml:"livenessProbe"`
	Readiness probe `yaml:"readinessProbe"`
}

type podSpec struct {
	Containers []container
	Volumes    []struct {
		Name      string
		ConfigMap struct{ Name string } `yaml:"configMap"`
	}
	ServiceLinks *bool `yaml:"enableServiceLinks"`
}

func (m manifests) podSpec(t *testing.T) podSpec {
	t.Helper()
	if m.byKind(t)["Deployment"] != nil {
		return field[podSpec](t, m, "Deployment", "spec", "template", "spec")
	}
	return field[podSpec](t, m, "CronJob", "spec", "jobTemplate", "spec", "template", "spec")
}

// url is where the kubelet would send the probe.
func (c container) url(t *testing.T, p probe) string {
	t.Helper()
	for _, port := range c.Ports {
		if port.Name == p.HTTPGet.Port {
			return fmt.Sprintf("http://127.0.0.1:%d%s", port.Number, p.HTTPGet.Path)
		}
	}
	t.Fatalf("no port is named %q", p.HTTPGet.Port)
	return ""
}

// pod does the kubelet's work: it prepares the binary with the arguments, environment and
// configuration in m. The one change is that the ConfigMap is mounted in a temporary folder.
func (e *estate) pod(t *testing.T, m manifests, completionIndex int) *exec.Cmd {
	t.Helper()
	path, err := binary()
	if err != nil {
		t.Fatal(err)
	}
	spec := m.podSpec(t)
	if spec.ServiceLinks == nil || *spec.ServiceLinks {
		t.Error("service links are on, and would inject ENIDRIFT_* variables")
	}
	c := spec.Containers[0]
	cmd := command(t, path)
	cmd.Dir = t.TempDir()

	var substitutions []string
	for _, volume := range spec.Volumes {
		for _, mount := range c.Mounts {
			if mount.Name == volume.Name && volume.ConfigMap.Name == field[string](t, m, "ConfigMap", "metadata", "name") {
				substitutions = append(substitutions, mount.Path, cmd.Dir)
			}
		}
	}
	for name, content := range field[map[string]string](t, m, "ConfigMap", "data") {
		if err := os.WriteFile(filepath.Join(cmd.Dir, name), []byte(content), 0o400); err != nil {
			t.Fatal(err)
		}
	}

	for _, from := range c.EnvFrom {
		if from.Secret.Name == "enidrift" {
			cmd.Env = append(cmd.Env, e.secret...)
		}
	}
	for _, v := range c.Env {
		switch from := v.ValueFrom; {
		case from.Field.Path == "metadata.annotations['batch.kubernetes.io/job-completion-index']":
			v.Value = strconv.Itoa(completionIndex)
		case from.Resource.Resource == "limits.memory":
			mebibytes, err := strconv.Atoi(strings.TrimSuffix(c.Resources.Limits.Memory, "Mi"))
			if err != nil {
				t.Fatal(err)
			}
			v.Value = strconv.Itoa(mebibytes << 20)
		case v.Value == "":
			t.Fatalf("cannot work out %s", v.Name)
		}
		cmd.Env = append(cmd.Env, v.Name+"="+v.Value)
		substitutions = append(substitutions, "$("+v.Name+")", v.Value)
	}
	// These stand in for the credentials that EKS injects. They come last, so that no value
	// can lead the binary away from the fake.
	for name, value := range e.cloud.Env() {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	cmd.Env = append(cmd.Env, "AWS_EC2_METADATA_DISABLED=true", "SLACK_API_URL="+e.cloud.Slack().APIURL())

	for _, arg := range c.Args {
		cmd.Args = append(cmd.Args, strings.NewReplacer(substitutions...).Replace(arg))
	}
	return cmd
}
