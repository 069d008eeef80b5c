package iampolicy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/config"
	"github.com/enidrift/enidrift/internal/awsread"
	"github.com/enidrift/enidrift/internal/inventory"
)

// bucket is a bucket's settings, with the identity that reads it.
type bucket struct {
	config.Bucket
	identity, partition, arn string
}

// open returns the bucket and key of an s3:// location, or nil for any other.
func (b *builder) open(location string) (_ *bucket, key string) {
	rest, inS3 := strings.CutPrefix(location, "s3://")
	if !inS3 {
		return nil, ""
	}
	name, key, _ := strings.Cut(rest, "/")
	settings := config.Bucket{Name: name}
	if i := slices.IndexFunc(b.cfg.Buckets, func(c config.Bucket) bool { return c.Name == name }); i >= 0 {
		settings = b.cfg.Buckets[i]
	}
	partition := inventory.Partition(cmp.Or(settings.Region, b.Region))
	return &bucket{settings, b.reach(settings.Access), partition, "arn:" + partition + ":s3:::" + name}, key
}

func (b *builder) allowStates() {
	var names []string
	for _, state := range b.cfg.States {
		bucket, prefix := b.open(state.Source)
		if bucket == nil {
			continue
		}
		if i := strings.IndexAny(prefix, `*?[{\`); i >= 0 {
			prefix = prefix[:i]
		}
		workspaces := awsread.Bucket{WorkspaceKeyPrefix: bucket.WorkspaceKeyPrefix}.WorkspacePrefix()

		// Each bucket has its own prefixes, and so its own statement.
		names = inventory.AppendNew(names, bucket.Name)
		list := b.allow(bucket.identity, fmt.Sprintf("ListStates%d", slices.Index(names, bucket.Name)+1), []string{"s3:ListBucket"}, bucket.arn)
		if list.Condition == nil {
			list.Condition = map[string]map[string][]string{"StringLike": {}}
		}
		list.Condition["StringLike"]["s3:prefix"] = inventory.AppendNew(list.Condition["StringLike"]["s3:prefix"], prefix+"*", workspaces)

		objects := []string{bucket.arn + "/" + prefix + "*"}
		if prefix != "" {
			objects = append(objects, bucket.arn+"/"+workspaces+"*/"+prefix+"*")
		}
		b.allow(bucket.identity, "ReadStates", []string{"s3:GetObject"}, objects...)
		b.allowLocks(bucket)
		if bucket.KMSKeyARN != "" {
			b.allow(bucket.identity, "DecryptStates", []string{"kms:Decrypt"}, bucket.KMSKeyARN)
		}
	}
}

func (b *builder) allowLocks(bucket *bucket) {
	table := bucket.LockTable
	if table == "" {
		return
	}
	if !strings.HasPrefix(table, "arn:") {
		table = fmt.Sprintf("arn:%s:dynamodb:%s:*:table/%s", bucket.partition, cmp.Or(bucket.Region, "*"), table)
	}
	b.allow(bucket.identity, "ReadLocks", []string{"dynamodb:BatchGetItem"}, table)
	if bucket.LockTableKMSKeyARN != "" {
		b.allow(bucket.identity, "DecryptLocks", []string{"kms:Decrypt"}, bucket.LockTableKMSKeyARN)
	}
}

func (b *builder) allowMemory() {
	bucket, key := b.open(b.cfg.Memory)
	if bucket == nil {
		return
	}
	b.allow(bucket.identity, "KeepMemory", []string{"s3:GetObject", "s3:PutObject"}, bucket.arn+"/"+key)
	// Without this, S3 answers 403 for a memory that does not exist yet. It cannot be narrowed to a prefix.
	b.allow(bucket.identity, "FindMemory", []string{"s3:ListBucket"}, bucket.arn)
	if bucket.KMSKeyARN != "" {
		b.allow(bucket.identity, "EncryptMemory", []string{"kms:Decrypt", "kms:GenerateDataKey"}, bucket.KMSKeyARN)
	}
}
