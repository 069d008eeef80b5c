package fakeaws

import (
	"encoding/json"
	"hash/crc32"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

// The operations for which Terraform locks a state.
const (
	OperationApply = "OperationTypeApply"
	OperationPlan  = "OperationTypePlan"
)

// LockTable is a DynamoDB table that Terraform's S3 backend keeps locks in.
type LockTable struct {
	Name string

	cloud *Cloud
	items map[string]item // by LockID
	reads atomic.Int64
}

// item is in wire form: attribute, then type, then value.
type item map[string]map[string]string

// LockTable returns the named table, creating it if there is none.
func (g *Region) LockTable(name string) *LockTable {
	defer g.cloud.lock()()
	if g.lockTables[name] == nil {
		g.lockTables[name] = &LockTable{Name: name, cloud: g.cloud, items: map[string]item{}}
	}
	return g.lockTables[name]
}

// Lock records that an operation, OperationApply or OperationPlan, holds a state.
func (t *LockTable) Lock(bucket, stateKey, operation string, created time.Time) {
	id := bucket + "/" + stateKey
	t.Put(id, "Info", string(lockInfo(id, operation, created)))
}

// Unlock undoes Lock.
func (t *LockTable) Unlock(bucket, stateKey string) {
	defer t.cloud.lock()()
	delete(t.items, bucket+"/"+stateKey)
}

// KeysRead counts the keys that were asked for. Each costs a unit of read capacity, even if it has no item.
func (t *LockTable) KeysRead() int { return int(t.reads.Load()) }

// SetDigest writes the "-md5" item that outlives every lock and is not one.
func (t *LockTable) SetDigest(bucket, stateKey, digest string) {
	t.Put(bucket+"/"+stateKey+"-md5", "Digest", digest)
}

// Put writes an item that has one string attribute besides its LockID.
func (t *LockTable) Put(lockID, attribute, value string) {
	defer t.cloud.lock()()
	t.items[lockID] = item{"LockID": {"S": lockID}, attribute: {"S": value}}
}

func lockInfo(path, operation string, created time.Time) []byte {
	return encodeJSON(struct{ ID, Operation, Info, Who, Version, Created, Path string }{
		ID: uuid(path), Operation: operation, Who: "ci@runner", Version: terraformVersion,
		Created: created.UTC().Format(time.RFC3339Nano), Path: path,
	}, "")
}

var (
	errNoTable   = badRequest("ResourceNotFoundException", "Requested resource not found")
	errKeySchema = badRequest("ValidationException", "The provided key element does not match the schema")
)

type keyList struct{ Keys []item }

func (g *Region) serveDynamoDB(r *request) reply {
	var in struct {
		TableName    string
		Key          item
		RequestItems map[string]keyList
	}
	if err := json.Unmarshal(r.body, &in); err != nil {
		return r.fail(badRequest("SerializationException", "%v", err))
	}
	switch r.Action {
	case "GetItem":
		found, err := g.getItem(in.TableName, in.Key)
		if err != nil {
			return r.fail(err)
		}
		return dynamoReply(http.StatusOK, struct {
			Item item `json:",omitempty"`
		}{found})
	case "BatchGetItem":
		return g.batchGetItem(r, in.RequestItems)
	}
	return r.fail(badRequest("UnknownOperationException", "The fake does not serve %s.", r.Action))
}

// getItem takes a table's name or ARN.
func (g *Region) getItem(table string, key item) (item, *apiError) {
	t := g.lockTables[strings.TrimPrefix(table, g.arn(serviceDynamoDB, "table/"))]
	if t == nil {
		return nil, errNoTable
	}
	id := key["LockID"]["S"]
	if len(key) != 1 || id == "" {
		return nil, errKeySchema
	}
	t.reads.Add(1)
	return t.items[id], nil
}

func (g *Region) batchGetItem(r *request, tables map[string]keyList) reply {
	responses, unprocessed := map[string][]item{}, map[string]keyList{}
	seen := map[[2]string]bool{}
	for _, table := range slices.Sorted(maps.Keys(tables)) {
		responses[table] = []item{}
		for _, key := range tables[table].Keys {
			found, err := g.getItem(table, key)
			if err != nil {
				return r.fail(err)
			}
			id := [2]string{table, key["LockID"]["S"]}
			if seen[id] {
				return r.fail(badRequest("ValidationException", "Provided list of item keys contains duplicates"))
			}
			seen[id] = true
			if limit := r.settings.BatchGetLimit; limit > 0 && len(seen) > limit {
				unprocessed[table] = keyList{append(unprocessed[table].Keys, key)}
			} else if found != nil {
				responses[table] = append(responses[table], found)
			}
		}
		slices.Reverse(responses[table]) // DynamoDB promises no order.
	}
	if len(seen) == 0 || len(seen) > 100 {
		return r.fail(badRequest("ValidationException", "BatchGetItem takes 1 to 100 keys, not %d", len(seen)))
	}
	return dynamoReply(http.StatusOK, map[string]any{"Responses": responses, "UnprocessedKeys": unprocessed})
}

func dynamoReply(status int, value any) reply {
	answer := jsonReply(status, "application/x-amz-json-1.0", value)
	return answer.with("X-Amz-Crc32", strconv.FormatUint(uint64(crc32.ChecksumIEEE(answer.body)), 10))
}
