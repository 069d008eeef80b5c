package awsread

import (
	"context"
	"maps"
	"net/netip"
	"slices"
	"sync"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/enidrift/enidrift/internal/inventory"
)

// holders asks by address first. No filter matches an address within a delegated prefix, so before
// one is called absent, its subnet is listed. Each subnet is listed once, however many addresses it lacks.
func (b *batch) holders(ctx context.Context) {
	var mu sync.Mutex
	var missed []inventory.Question
	// Half of the filter values go to addresses, and half to their VPCs.
	Parallel(callsPerBatch, slices.Collect(slices.Chunk(b.questions, maxFilterValues/2)), func(chunk []inventory.Question) {
		h := newHolderSearch(b, chunk)
		if err := h.byAddress(ctx); err != nil {
			b.settle(h.unanswered(), nil, err)
			return
		}
		mu.Lock()
		defer mu.Unlock()
		missed = append(missed, h.unanswered()...)
	})
	for vpcs := range slices.Chunk(groupBy(missed, func(q inventory.Question) string { return q.Within }), maxFilterValues) {
		h := newHolderSearch(b, slices.Concat(vpcs...))
		err := h.bySubnet(ctx)
		b.settle(h.unanswered(), nil, err)
	}
}

// holderSearch looks for the ENIs that hold some addresses, and answers a question as soon as it sees its holder.
type holderSearch struct {
	batch *batch
	// open holds the questions without a holder so far, by VPC and address.
	open map[string]map[netip.Addr][]inventory.Question
}

func newHolderSearch(b *batch, questions []inventory.Question) holderSearch {
	h := holderSearch{b, map[string]map[netip.Addr][]inventory.Question{}}
	for _, q := range questions {
		if h.open[q.Within] == nil {
			h.open[q.Within] = map[netip.Addr][]inventory.Question{}
		}
		addr := address(&q.Key)
		h.open[q.Within][addr] = append(h.open[q.Within][addr], q)
	}
	return h
}

func (h holderSearch) unanswered() (questions []inventory.Question) {
	for _, open := range h.open {
		for _, same := range open {
			questions = append(questions, same...)
		}
	}
	return questions
}

func (h holderSearch) vpcFilter() types.Filter {
	return filter("vpc-id", slices.Sorted(maps.Keys(h.open))...)
}

func (h holderSearch) visit(eni *inventory.LiveENI) {
	open, candidates := h.open[eni.VPC], slices.Concat(eni.IPv4, eni.IPv6)
	if len(eni.Prefixes) > 0 {
		candidates = slices.Collect(maps.Keys(open))
	}
	for _, addr := range candidates {
		if eni.Holds(addr) {
			for _, q := range open[addr] {
				h.batch.record(q, inventory.Holders.Found(eni))
			}
			delete(open, addr)
		}
	}
}

func (h holderSearch) byAddress(ctx context.Context) error {
	var ipv4 []string
	for _, q := range h.unanswered() {
		if address(&q.Key).Is4() {
			ipv4 = append(ipv4, q.Key)
		}
	}
	if len(ipv4) == 0 {
		return nil
	}
	return h.batch.listENIs(ctx, []types.Filter{h.vpcFilter(), filter("addresses.private-ip-address", inventory.Sorted(ipv4)...)}, h.visit)
}

func (h holderSearch) bySubnet(ctx context.Context) error {
	var subnets []string
	err := h.batch.listSubnets(ctx, []types.Filter{h.vpcFilter()}, func(s *types.Subnet) {
		live := liveSubnet(s)
		for addr := range h.open[live.VPC] {
			if live.CIDR.Contains(addr) || live.IPv6CIDR.Contains(addr) {
				subnets = append(subnets, live.ID)
				return
			}
		}
	})
	for chunk := range slices.Chunk(subnets, maxFilterValues) {
		if err == nil {
			err = h.batch.listENIs(ctx, []types.Filter{filter("subnet-id", chunk...)}, h.visit)
		}
	}
	return err
}
