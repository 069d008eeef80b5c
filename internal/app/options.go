package app

import (
	"context"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/enidrift/enidrift/collector"
	"github.com/enidrift/enidrift/config"
	"github.com/enidrift/enidrift/internal/awsread"
	"github.com/enidrift/enidrift/internal/memory"
	"github.com/enidrift/enidrift/reconcile"
)

func awsOptions(cfg config.Config) collector.AWS { return collector.OptionsFrom(cfg).AWS }

// collectorOptions adds to the configuration what comes from the process.
func (c *cli) collectorOptions(cfg config.Config, aws collector.AWS) collector.Options {
	opts := collector.OptionsFrom(cfg)
	opts.AWS, opts.Stdin, opts.Getenv = aws, c.Stdin, c.Env
	return opts
}

func reconcileOptions(cfg config.Config, now time.Time) reconcile.Options {
	return collector.AuditOptionsFrom(cfg, now)
}

// splitS3 splits s3://bucket/key. ok is false for anything else.
func splitS3(location string) (bucket, key string, ok bool) {
	rest, ok := strings.CutPrefix(location, "s3://")
	bucket, key, _ = strings.Cut(rest, "/")
	return bucket, key, ok
}

// openMemory returns the alert memory, or nil if there is none. It reads nothing yet.
func openMemory(cfg config.Config, aws collector.AWS) memory.Store {
	switch bucket, key, inS3 := splitS3(cfg.Memory); {
	case inS3:
		reader := awsread.New(aws)
		var kmsKey string
		for _, b := range cfg.Buckets {
			if b.Name == bucket {
				kmsKey = b.KMSKeyARN
			}
		}
		return memory.NewS3(func(ctx context.Context) (*s3.Client, error) { return reader.S3Client(ctx, bucket) }, bucket, key, kmsKey)
	case cfg.Memory != "":
		return memory.NewFile(cfg.Memory)
	case cfg.Schedule != "":
		return memory.NewInProcess()
	}
	return nil
}
