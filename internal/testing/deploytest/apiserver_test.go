//go:build deploy

package deploytest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os/exec"
	"strings"
	"testing"
)

// cluster is a kube-apiserver on loopback. It has no nodes and no controllers, so no pod runs.
type cluster struct{ kubeconfig string }

func startCluster(t *testing.T) cluster {
	t.Helper()
	etcd, peer := fmt.Sprint("http://127.0.0.1:", freePort(t)), fmt.Sprint("http://127.0.0.1:", freePort(t))
	start(t, command(t, "etcd", "--data-dir", t.TempDir(),
		"--listen-client-urls", etcd, "--advertise-client-urls", etcd,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer))

	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	der, err := x509.MarshalECPrivateKey(key)
	if err != nil {
		t.Fatal(err)
	}
	keyFile := writeFile(t, string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der})))
	port, token, certs := freePort(t), rand.Text(), t.TempDir()
	start(t, command(t, "kube-apiserver", "--etcd-servers", etcd, "--cert-dir", certs,
		"--bind-address", "127.0.0.1", "--advertise-address", "127.0.0.1", "--secure-port", fmt.Sprint(port),
		"--endpoint-reconciler-type", "none", "--service-cluster-ip-range", "10.0.0.0/24",
		"--token-auth-file", writeFile(t, token+",test,test,system:masters\n"),
		"--service-account-issuer", "https://127.0.0.1",
		"--service-account-key-file", keyFile, "--service-account-signing-key-file", keyFile))

	c := cluster{writeFile(t, fmt.Sprintf(`
apiVersion: v1
kind: Config
current-context: test
clusters: [{name: test, cluster: {server: "https://127.0.0.1:%d", certificate-authority: "%s/apiserver.crt"}}]
users: [{name: test, user: {token: %q}}]
contexts: [{name: test, context: {cluster: test, user: test}}]
`, port, certs, token))}
	eventually(t, func() error {
		_, err := output(c.command(t, "kubectl", "get", "--raw", "/readyz"))
		return err
	})

	mustOutput(t, c.command(t, "kubectl", "create", "-f", "testdata/crds.yaml", "-f", writeFile(t, `
apiVersion: v1
kind: Namespace
metadata:
  name: `+namespace+`
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
`)))
	mustOutput(t, c.command(t, "kubectl", "wait", "--for=condition=Established", "-f", "testdata/crds.yaml"))
	return c
}

func (c cluster) command(t *testing.T, name string, args ...string) *exec.Cmd {
	t.Helper()
	return command(t, name, append([]string{"--kubeconfig", c.kubeconfig}, args...)...)
}

// dryRun fails on a warning too, since a workload that breaks the Pod Security level draws no more.
func (c cluster) dryRun(t *testing.T, source ...string) error {
	t.Helper()
	args := []string{"apply", "--server-side", "--dry-run=server", "--validate=strict", "--warnings-as-errors"}
	_, err := output(c.command(t, "kubectl", append(args, source...)...))
	return err
}

// documented returns the code block of docs/kubernetes.md that starts with the given text.
func documented(t *testing.T, start string) string {
	t.Helper()
	for part := range strings.SplitSeq(readFile(t, "../../../docs/kubernetes.md"), "```") {
		if _, block, _ := strings.Cut(part, "\n"); strings.HasPrefix(block, start) {
			return block
		}
	}
	t.Fatalf("no code block starts with %q", start)
	return ""
}

func TestAPIServer(t *testing.T) {
	t.Parallel()
	c := startCluster(t)

	for _, mode := range modes(t) {
		t.Run("takes "+mode, func(t *testing.T) {
			if err := c.dryRun(t, "-f", writeFile(t, string(render(t, mode)))); err != nil {
				t.Error(err)
			}
		})
	}
	t.Run("takes the kustomization", func(t *testing.T) {
		if err := c.dryRun(t, "-k", kustomizeDir); err != nil {
			t.Error(err)
		}
	})

	t.Run("takes the values in the docs", func(t *testing.T) {
		m := mustOutput(t, helmTemplate(t, documented(t, "# values.yaml"), documented(t, "# monitoring.yaml")))
		if err := c.dryRun(t, "-f", writeFile(t, m)); err != nil {
			t.Error(err)
		}
	})

	for _, bad := range []struct{ mode, values, want string }{
		{"cronjob", `securityContext: {allowPrivilegeEscalation: true}`, `would violate PodSecurity "restricted`},
		{"daemon", `podSecurityContext: {runAsUser: 0}`, `would violate PodSecurity "restricted`},
		{"cronjob", `tolerations: [{operater: Exists}]`, "operater"},
		{"shards", `timeZone: Europe/Atlantis`, "unknown time zone"},
	} {
		t.Run("refuses "+bad.mode, func(t *testing.T) {
			err := c.dryRun(t, "-f", writeFile(t, string(render(t, bad.mode, bad.values))))
			if err == nil || !strings.Contains(err.Error(), bad.want) {
				t.Errorf("%s: want %q, got: %v", bad.values, bad.want, err)
			}
		})
	}

	t.Run("installs, creates jobs by hand and changes mode", func(t *testing.T) {
		install := func(mode string) string {
			return mustOutput(t, c.command(t, "helm", "upgrade", "--install", "enidrift", chartDir, "--namespace", namespace,
				"--values", "testdata/base.yaml", "--values", "testdata/modes/"+mode+".yaml"))
		}
		const byHand = "kubectl -n " + namespace + " create job enidrift-first --from=cronjob/enidrift"
		if notes := install("shards"); !strings.Contains(notes, byHand) {
			t.Errorf("want %q in:\n%s", byHand, notes)
		}
		mustOutput(t, c.command(t, "kubectl", append(strings.Fields(byHand)[1:], "--warnings-as-errors")...))

		doctor := command(t, "bash", "-eo", "pipefail", "-c", documented(t, "kubectl -n enidrift create job enidrift-doctor"))
		doctor.Env = append(doctor.Env, "KUBECONFIG="+c.kubeconfig)
		mustOutput(t, doctor)
		verb := mustOutput(t, c.command(t, "kubectl", "-n", namespace, "get", "job/enidrift-doctor", "-o", "jsonpath={..args[0]}"))
		if verb != "doctor" {
			t.Errorf("the doctor's job runs %q", verb)
		}

		install("daemon")
		left := mustOutput(t, c.command(t, "kubectl", "-n", namespace, "get", "cronjobs,deployments", "-o", "name"))
		if left != "deployment.apps/enidrift\n" {
			t.Errorf("after the upgrade: %s", left)
		}
	})
}
