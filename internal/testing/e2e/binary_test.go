//go:build e2e

package e2e

import (
	"bytes"
	"os"
	"os/exec"
	"testing"
)

// The SDK's hundreds of other EC2 operations would add over 25 MB. See awsread.ec2Client.
func TestBinaryLinksOnlyTheEC2CallsThatItMakes(t *testing.T) {
	t.Parallel()
	path, err := exec.LookPath("enidrift")
	if err != nil {
		t.Fatal(err)
	}
	binary := must(os.ReadFile(path))(t)
	for operation, want := range map[string]bool{"DescribeSubnets": true, "TerminateInstances": false} {
		if got := bytes.Contains(binary, []byte("service/ec2.(*Client)."+operation)); got != want {
			t.Errorf("the binary holds %s: %v, want %v", operation, got, want)
		}
	}
}
