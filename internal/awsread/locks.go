package awsread

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
)

const (
	batchGetItem = "dynamodb:BatchGetItem"
	maxLockKeys  = 100
)

// TableLocks returns the lock information that the bucket's DynamoDB table holds, by state key.
func (s *Store) TableLocks(ctx context.Context, stateKeys []string) (map[string]string, error) {
	client := dynamodb.NewFromConfig(s.config, func(o *dynamodb.Options) { o.Region = s.client.Load().region })
	req := request{action: batchGetItem, on: s.LockTable, credentials: s.config.Credentials}
	locks := map[string]string{}
	for chunk := range slices.Chunk(stateKeys, maxLockKeys) {
		wanted := types.KeysAndAttributes{ConsistentRead: new(true)}
		for _, key := range chunk {
			wanted.Keys = append(wanted.Keys, map[string]types.AttributeValue{"LockID": &types.AttributeValueMemberS{Value: s.name + "/" + key}})
		}
		// DynamoDB hands back the keys that it had no capacity for.
		for stalled := 0; len(wanted.Keys) > 0; {
			out, err := invoke(ctx, s.session, req, client.BatchGetItem,
				&dynamodb.BatchGetItemInput{RequestItems: map[string]types.KeysAndAttributes{s.LockTable: wanted}})
			if err != nil {
				return nil, err
			}
			for _, item := range out.Responses[s.LockTable] {
				locks[strings.TrimPrefix(text(item["LockID"]), s.name+"/")] = text(item["Info"])
			}
			left := out.UnprocessedKeys[s.LockTable].Keys
			if len(left) == len(wanted.Keys) {
				if stalled++; stalled == maxThrottledAttempts {
					return nil, &Failure{Reason: ReasonThrottled, Call: batchGetItem,
						Message: batchGetItem + " on " + s.LockTable + " stayed throttled. Raise the table's read capacity."}
				}
				time.Sleep(s.session.opts.CallTimeout / 60)
			}
			wanted.Keys = left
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
