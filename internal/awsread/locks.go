package awsread

import (
	"context"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/enidrift/enidrift/internal/inventory"
)

const (
	batchGetItem = "dynamodb:BatchGetItem"
	locksPerCall = 25
)

// lockTableBucket is the read capacity of a small provisioned table. Each key costs
// one unit, even if it is not locked, and Terraform needs a unit to unlock a state.
var lockTableBucket = tokenBucket{burst: 50, refill: 5}

// TableLocks looks states up in the bucket's DynamoDB table, and calls visit with
// the lock information of each. With an error, some were not visited.
func (s *Store) TableLocks(ctx context.Context, stateKeys []string, visit func(key, info string, locked bool)) error {
	region := s.client.Load().region
	client := dynamodb.NewFromConfig(s.config, func(o *dynamodb.Options) { o.Region = region })
	// The limit is the table's, so its name stands where an account's would.
	pace := s.session.limiter(inventory.Scope{Account: s.LockTable, Region: region}, lockTableBucket)
	for chunk := range slices.Chunk(stateKeys, locksPerCall) {
		locks, err := s.readLocks(ctx, client, pace, chunk)
		if err != nil {
			return err
		}
		for _, key := range chunk {
			info, locked := locks[s.name+"/"+key]
			visit(key, info, locked)
		}
	}
	return nil
}

// readLocks returns the Info of each item that exists, by LockID.
func (s *Store) readLocks(ctx context.Context, client *dynamodb.Client, pace *limiter, stateKeys []string) (map[string]string, error) {
	req := request{action: batchGetItem, needs: batchGetItem + ", and kms:Decrypt if a KMS key of its own encrypts the table",
		on: s.LockTable, credentials: s.config.Credentials, limiter: pace, breaker: &s.tableOutage}
	var keys []map[string]types.AttributeValue
	for _, key := range stateKeys {
		keys = append(keys, map[string]types.AttributeValue{"LockID": &types.AttributeValueMemberS{Value: s.name + "/" + key}})
	}
	// The call itself waits for the last unit.
	for range keys[1:] {
		if failure := req.breaker.tripped(); failure != nil {
			return nil, failure
		}
		if err := pace.wait(ctx); err != nil {
			return nil, classify(ctx, req, err)
		}
	}

	locks := map[string]string{}
	for stalled := 0; len(keys) > 0; {
		var out *dynamodb.BatchGetItemOutput
		err := s.session.call(ctx, req, func(ctx context.Context) (err error) {
			out, err = client.BatchGetItem(ctx, &dynamodb.BatchGetItemInput{
				RequestItems: map[string]types.KeysAndAttributes{s.LockTable: {Keys: keys, ConsistentRead: new(true)}}})
			if err == nil && out.Responses == nil && len(out.UnprocessedKeys) == 0 {
				// The SDK decodes an empty body as "no locks".
				return errForeignReply
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		for _, items := range out.Responses {
			for _, item := range items {
				locks[text(item["LockID"])] = text(item["Info"])
			}
		}
		// DynamoDB hands back the keys that it had no capacity for.
		asked := len(keys)
		keys = nil
		for _, left := range out.UnprocessedKeys {
			keys = append(keys, left.Keys...)
		}
		if len(keys) > 0 {
			pace.throttled()
		}
		if len(keys) >= asked {
			if stalled++; stalled == maxThrottledAttempts {
				return nil, &Failure{Reason: ReasonThrottled, Call: batchGetItem,
					Message: batchGetItem + " on " + s.LockTable + " stayed throttled. Raise the table's read capacity."}
			}
			time.Sleep(s.session.opts.CallTimeout / 60)
		}
	}
	return locks, nil
}

func text(value types.AttributeValue) string {
	if s, ok := value.(*types.AttributeValueMemberS); ok {
		return s.Value
	}
	return ""
}
