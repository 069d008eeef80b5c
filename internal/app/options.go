package app

import (
	"context"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/enidrift/enidrift/config"
	"github.com/enidrift/enidrift/internal/alerting"
	"github.com/enidrift/enidrift/internal/awsread"
	"github.com/enidrift/enidrift/internal/collect"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/source"
)

func awsOptions(cfg config.Config) collect.AWS { return collect.OptionsFrom(cfg).AWS }

// collectorOptions adds to the configuration what comes from the process.
func (c *cli) collectorOptions(cfg config.Config, aws collect.AWS) collect.Options {
	opts := collect.OptionsFrom(cfg)
	opts.AWS, opts.Stdin, opts.Getenv = aws, c.Stdin, c.Env
	return opts
}

func reconcileOptions(cfg config.Config, now time.Time) results.Options {
	return collect.AuditOptionsFrom(cfg, now)
}

// openMemory returns the alert memory, or nil if there is none. It reads nothing yet.
func openMemory(cfg config.Config, aws collect.AWS) alerting.Store {
	// Validate has checked that it is an object or a file.
	switch place, _ := source.Parse(cfg.Memory); {
	case place.Kind == source.S3:
		bucket, key := place.Bucket, place.Path
		reader := awsread.New(aws)
		var kmsKey string
		for _, b := range cfg.Buckets {
			if b.Name == bucket {
				kmsKey = b.KMSKeyARN
			}
		}
		return alerting.NewS3(func(ctx context.Context) (*s3.Client, error) { return reader.S3Client(ctx, bucket) }, bucket, key, kmsKey)
	case cfg.Memory != "":
		return alerting.NewFile(cfg.Memory)
	case cfg.Schedule != "":
		return alerting.NewInProcess()
	}
	return nil
}
