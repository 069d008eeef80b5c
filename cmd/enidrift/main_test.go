package main

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
)

// asCommand makes the test binary run as enidrift.
const asCommand = "TEST_AS_ENIDRIFT"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	m.Run()
}

func TestClosedOutputPostsAndThenExits1(t *testing.T) {
	cloud := fakeaws.New()
	if err := cloud.Start(); err != nil {
		t.Fatal(err)
	}
	defer cloud.Close()
	subnet := cloud.Region(fakeaws.DefaultAccount, "us-east-1").VPC("10.0.0.0/16").Subnet("10.0.1.0/24", "a")
	cloud.Bucket("states", "us-east-1").Put("a.tfstate", fakeaws.NewState(subnet.Record("aws_subnet.a")).JSON())
	subnet.Delete()

	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	_ = reader.Close()
	defer func() { _ = writer.Close() }()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), os.Args[0], "--state", "s3://states/", "--confirm-after=0")
	cmd.Stdout, cmd.Stderr = writer, &stderr
	cmd.Env = []string{asCommand + "=1", "AWS_EC2_METADATA_DISABLED=true", "SLACK_WEBHOOK_URL=" + cloud.Slack().Channel("ops").Webhook().URL()}
	for name, value := range cloud.Env() {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	_ = cmd.Run()
	posts := cloud.Slack().Messages()
	if cmd.ProcessState.ExitCode() != 1 || len(posts) != 1 || !strings.Contains(posts[0].Content(), subnet.ID) {
		t.Errorf("%s, with %d posts:\n%s", cmd.ProcessState, len(posts), &stderr)
	}
}
