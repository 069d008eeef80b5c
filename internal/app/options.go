package app

import (
	"context"
	"io"
	"net/netip"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/enidrift/enidrift/collector"
	"github.com/enidrift/enidrift/config"
	"github.com/enidrift/enidrift/internal/awsread"
	"github.com/enidrift/enidrift/internal/memory"
	"github.com/enidrift/enidrift/reconcile"
)

func awsOptions(cfg config.Config) collector.AWS {
	opts := collector.AWS{RoleName: cfg.RoleName, ExternalID: cfg.ExternalID, Budget: cfg.APIBudget, CallTimeout: cfg.CallTimeout,
		Accounts: map[string]collector.Access{}, Buckets: map[string]collector.Bucket{}}
	for _, account := range cfg.Accounts {
		opts.Accounts[account.ID] = collector.Access(account.Access)
	}
	for _, b := range cfg.Buckets {
		opts.Buckets[b.Name] = collector.Bucket{Access: collector.Access(b.Access), Region: b.Region, LockTable: b.LockTable, WorkspaceKeyPrefix: b.WorkspaceKeyPrefix}
	}
	return opts
}

func collectorOptions(cfg config.Config, aws collector.AWS, stdin io.Reader) collector.Options {
	opts := collector.Options{Stdin: stdin, Exclude: cfg.Exclude, Accounts: cfg.Only.Accounts, Regions: cfg.Only.Regions, AWS: aws,
		ManagedGroups: cfg.ManagedGroups, LockMaxAge: cfg.LockMaxAge, ConfirmAfter: cfg.ConfirmAfter}
	opts.Shard, opts.Shards = cfg.ShardOf()
	for _, state := range cfg.States {
		opts.Sources = append(opts.Sources, collector.Source{Location: state.Source, Account: state.Account, Region: state.Region})
	}
	for _, n := range cfg.Networks {
		// Validate has checked the CIDR.
		cidr, _ := netip.ParsePrefix(n.CIDR)
		opts.Networks = append(opts.Networks, collector.Network{CIDR: cidr, VPC: n.VPC, Account: n.Account, Region: n.Region})
	}
	return opts
}

func reconcileOptions(cfg config.Config, now time.Time) reconcile.Options {
	opts := reconcile.Options{Now: now}
	for _, ignore := range cfg.Ignore {
		opts.Ignores = append(opts.Ignores, reconcile.Ignore(ignore))
	}
	for _, root := range cfg.Terraform {
		opts.Roots = append(opts.Roots, reconcile.Root(root))
	}
	return opts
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
		return memory.NewS3(func(ctx context.Context) (*s3.Client, error) { return reader.S3Client(ctx, bucket) }, bucket, key)
	case cfg.Memory != "":
		return memory.NewFile(cfg.Memory)
	case cfg.Schedule != "":
		return memory.NewInProcess()
	}
	return nil
}
