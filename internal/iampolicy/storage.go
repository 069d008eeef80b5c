package iampolicy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/config"
	"github.com/enidrift/enidrift/internal/awsread"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/source"
)

// bucket is a bucket's settings, with the identity that reads it.
type bucket struct {
	config.Bucket
	identity, partition, arn string
}

// open returns a location, and its bucket if it is in S3. No other kind of place needs a permission to be read.
func (b *builder) open(place string) (*bucket, source.Location) {
	location, err := source.Parse(place)
	if err != nil || location.Kind != source.S3 {
		return nil, location
	}
	name := location.Bucket
	settings := config.Bucket{Name: name}
	if i := slices.IndexFunc(b.cfg.Buckets, func(c config.Bucket) bool { return c.Name == name }); i >= 0 {
		settings = b.cfg.Buckets[i]
	}
	partition := inventory.Partition(cmp.Or(settings.Region, b.Region))
	return &bucket{settings, b.reach(settings.Access), partition, "arn:" + partition + ":s3:::" + name}, location
}

func (b *builder) allowStates() {
	var names []string
	for _, state := range b.cfg.States {
		bucket, location := b.open(state.Source)
		if state.KMSKeyARN != "" {
			identity := runner
			if bucket != nil {
				identity = bucket.identity
			}
			b.allow(identity, "DecryptStates", []string{"kms:Decrypt"}, state.KMSKeyARN)
		}
		if bucket == nil {
			continue
		}
		prefix := location.Root()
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
	bucket, location := b.open(b.cfg.Memory)
	if bucket == nil {
		return
	}
	b.allow(bucket.identity, "KeepMemory", []string{"s3:GetObject", "s3:PutObject"}, bucket.arn+"/"+location.Path)
	// Without this, S3 answers 403 for a memory that does not exist yet. It cannot be narrowed to a prefix.
	b.allow(bucket.identity, "FindMemory", []string{"s3:ListBucket"}, bucket.arn)
	if bucket.KMSKeyARN != "" {
		b.allow(bucket.identity, "EncryptMemory", []string{"kms:Decrypt", "kms:GenerateDataKey"}, bucket.KMSKeyARN)
	}
}
