package collector_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"

	"github.com/enidrift/enidrift/collector"
	"github.com/enidrift/enidrift/config"
	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/notify"
	"github.com/enidrift/enidrift/reconcile"
)

// audit is all that a program needs to embed enidrift. With a nil awsConfig,
// credentials are found as in every AWS tool.
func audit(ctx context.Context, awsConfig *aws.Config, configFile io.Reader, webhookURL string) error {
	cfg, err := config.Load(configFile)
	if err != nil {
		return err
	}
	opts := collector.OptionsFrom(cfg)
	opts.AWS.Config = awsConfig
	states, err := collector.New(opts)
	if err != nil {
		return err
	}
	snapshot, err := states.Collect(ctx)
	if err != nil {
		return err
	}

	report := reconcile.Audit(snapshot, collector.AuditOptionsFrom(cfg, time.Now()))
	for _, incident := range report.Incidents {
		fmt.Println(incident.Severity, incident.Impact)
	}
	// A report with gaps is no all-clear.
	fmt.Println("gaps:", len(report.Gaps))

	slack, err := notify.New(notify.Options{WebhookURL: webhookURL})
	if err != nil {
		return err
	}
	return slack.Post(ctx, report)
}

// Collect, compare and notify. A fake on loopback stands in for AWS and Slack.
func Example() {
	cloud := fakeaws.New()
	if err := cloud.Start(); err != nil {
		log.Fatal(err)
	}
	defer cloud.Close()

	vpc := cloud.Region(fakeaws.DefaultAccount, "us-east-1").VPC("10.0.0.0/16")
	eni := vpc.Subnet("10.0.1.0/24", "a").ENI()
	group := vpc.TargetGroup("api", 443).Register(eni.IP)
	state := fakeaws.NewState(group.RecordTarget("aws_lb_target_group_attachment.api", eni.IP))
	source := cloud.Bucket("states", "us-east-1").Put("api.tfstate", state.JSON())
	eni.Delete()

	awsConfig := &aws.Config{Region: "us-east-1", BaseEndpoint: &cloud.URL, Credentials: credentials.NewStaticCredentialsProvider("dummy", "dummy", "")}
	configFile := strings.NewReader("states: [" + source + "]")
	if err := audit(context.Background(), awsConfig, configFile, cloud.Slack().Channel("network").Webhook().URL()); err != nil {
		fmt.Println(err)
	}
	fmt.Println("Slack messages:", len(cloud.Slack().Messages()))
	// Output:
	// critical 0 of 1 targets of `api` can carry traffic, but no load balancer uses it.
	// gaps: 0
	// Slack messages: 1
}
