package fakeaws

import (
	"bytes"
	"crypto/md5" //nolint:gosec // S3 defines ETags by MD5.
	"fmt"
	"slices"
	"time"
)

// Bucket is an S3 bucket.
type Bucket struct {
	Name, Region string

	cloud       *Cloud
	owner       string
	denyListing bool
	objects     map[string]object
	keys        []string // sorted
}

// object's body is never changed in place, so replies share it.
type object struct {
	body     []byte
	etag     string
	modified time.Time
	// customerKey is set under SSE-C.
	customerKey bool
}

// Bucket returns the named bucket, first creating it in region, open to every
// account, if there is none.
func (c *Cloud) Bucket(name, region string) *Bucket {
	defer c.lock()()
	if c.buckets[name] == nil {
		c.buckets[name] = &Bucket{Name: name, Region: region, cloud: c, objects: map[string]object{}}
	}
	return c.buckets[name]
}

// OwnedBy denies the bucket to every other account.
func (b *Bucket) OwnedBy(account string) *Bucket {
	defer b.cloud.lock()()
	b.owner = account
	return b
}

// DenyListing withholds s3:ListBucket, which also turns the 404 for a missing
// key into a 403.
func (b *Bucket) DenyListing() *Bucket {
	defer b.cloud.lock()()
	b.denyListing = true
	return b
}

// Put stores a copy of body and returns its s3:// URL.
func (b *Bucket) Put(key string, body []byte) (url string) {
	o := newObject(bytes.Clone(body))
	defer b.cloud.lock()()
	b.store(key, o)
	return "s3://" + b.Name + "/" + key
}

// PutWithCustomerKey stores body under SSE-C, so that it cannot be read without that key.
func (b *Bucket) PutWithCustomerKey(key string, body []byte) {
	o := newObject(bytes.Clone(body))
	o.customerKey = true
	defer b.cloud.lock()()
	b.store(key, o)
}

// Get returns a copy of an object.
func (b *Bucket) Get(key string) (body []byte, ok bool) {
	defer b.cloud.rlock()()
	o, ok := b.objects[key]
	return bytes.Clone(o.body), ok
}

// Keys returns every key, sorted.
func (b *Bucket) Keys() []string {
	defer b.cloud.rlock()()
	return slices.Clone(b.keys)
}

// Delete removes an object, if it exists.
func (b *Bucket) Delete(key string) {
	defer b.cloud.lock()()
	b.remove(key)
}

// SetModified changes the LastModified of an object.
func (b *Bucket) SetModified(key string, t time.Time) {
	defer b.cloud.lock()()
	o, ok := b.objects[key]
	if !ok {
		misuse("bucket %s has no key %q", b.Name, key)
	}
	o.modified = t
	b.objects[key] = o
}

// Lock writes the .tflock object that Terraform holds on a state during an
// operation, OperationApply or OperationPlan.
func (b *Bucket) Lock(stateKey, operation string, created time.Time) {
	o := newObject(lockInfo(b.Name+"/"+stateKey, operation, created))
	o.modified = created
	defer b.cloud.lock()()
	b.store(stateKey+".tflock", o)
}

// Unlock undoes Lock.
func (b *Bucket) Unlock(stateKey string) { b.Delete(stateKey + ".tflock") }

func newObject(body []byte) object {
	return object{body: body, etag: fmt.Sprintf(`"%x"`, md5.Sum(body)), modified: time.Now()} //nolint:gosec // As for the import.
}

func (b *Bucket) store(key string, o object) {
	if i, found := slices.BinarySearch(b.keys, key); !found {
		b.keys = slices.Insert(b.keys, i, key)
	}
	b.objects[key] = o
}

func (b *Bucket) remove(key string) {
	if i, found := slices.BinarySearch(b.keys, key); found {
		b.keys = slices.Delete(b.keys, i, i+1)
	}
	delete(b.objects, key)
}
