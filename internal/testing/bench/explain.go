package main

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"
)

// explain asks about an address and a name in the standard estate, whose VPCs all have the same range.
func (b *bench) explain(ctx context.Context) error {
	e := newEstate(standard)
	e.storeStates()
	if err := e.serve(); err != nil {
		return err
	}
	defer e.cloud.Close()

	first := e.accounts[0]
	var slowest time.Duration
	for _, question := range []struct {
		measure, query string
		answers        int
	}{
		{"An address that every account's VPC uses", first.endpoints[0].IPs()[0], len(e.accounts)},
		{"A DNS name", "svc0." + first.zone.Name, 1},
	} {
		used, stdout, err := b.measure(ctx, slices.Concat(e.env(), b.env), append([]string{b.binary, "explain", question.query, "--format", "json"}, bucketArgs...)...)
		if err != nil {
			return err
		}
		var result struct {
			Answers  []struct{ Paths []json.RawMessage }
			States   int
			APICalls int `json:"api_calls"`
		}
		if err := json.Unmarshal(stdout, &result); err != nil {
			return fmt.Errorf("reading the explanation: %w", err)
		}
		if len(result.Answers) != question.answers || len(result.Answers[0].Paths) == 0 {
			return fmt.Errorf("want %d answers with their paths, but got:\n%.3000s", question.answers, stdout)
		}
		b.note(question.measure, "%s, with %s calls besides the downloads of states", seconds(used.Wall), count(result.APICalls-result.States))
		detail("CPU and peak memory", "%s, %s", seconds(used.CPU), mebibytes(used.PeakMiB))
		slowest = max(slowest, used.Wall)
	}
	// It exits 0 only if the destination is ok.
	used, _, err := b.measure(ctx, slices.Concat(e.env(), b.env), append([]string{b.binary, "reach", first.subnets[0].ID, "svc0." + first.zone.Name}, bucketArgs...)...)
	if err != nil {
		return err
	}
	b.check("`reach` from a subnet to that name", seconds(used.Wall), "1.5 times "+seconds(slowest), used.Wall <= slowest*3/2)
	return nil
}
