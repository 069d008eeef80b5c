package fakeaws

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// HostedZone is a Route 53 hosted zone. Only its account sees it, from any region.
type HostedZone struct {
	Meta
	Name string // without the trailing dot

	vpcs    []*VPC
	records []*RecordSet // in the order of a listing
}

// RecordSet is a record set.
type RecordSet struct {
	Zone *HostedZone
	// Name is the whole name, without the trailing dot.
	Name, Type, SetIdentifier string

	order    string
	values   []string
	alias    string
	weight   int    // if there is a set identifier and no failover
	failover string // "PRIMARY" or "SECONDARY"
}

// HostedZone creates a zone in this region's account. It is private if it is given VPCs.
func (g *Region) HostedZone(name string, vpcs ...*VPC) *HostedZone {
	defer g.cloud.lock()()
	seq := g.cloud.nextPart()
	id := fmt.Sprintf("Z0%016X", scramble(seq))
	z := &HostedZone{Meta: Meta{ID: id, ARN: "arn:" + partition(g.Name) + ":route53:::hostedzone/" + id, Owner: g, seq: seq},
		Name: name, vpcs: slices.Clone(vpcs)}
	z.upsert(name, "NS", "").values = []string{"ns-0.awsdns-00.com."}
	g.cloud.zones.add(z)
	return z
}

// SetVPCs replaces the VPCs of a private zone.
func (z *HostedZone) SetVPCs(vpcs ...*VPC) *HostedZone {
	defer z.lock()()
	z.vpcs = slices.Clone(vpcs)
	return z
}

// Delete removes the zone and its records.
func (z *HostedZone) Delete() {
	defer z.lock()()
	z.Owner.cloud.zones.remove(z)
}

// RecordSet creates or replaces a record set. name is the whole name, or what comes before the zone's.
func (z *HostedZone) RecordSet(name, recordType string, values ...string) *RecordSet {
	defer z.lock()()
	r := z.upsert(name, recordType, "")
	r.values, r.alias = slices.Clone(values), ""
	return r
}

// Alias is RecordSet for an A record that is an alias of a load balancer's or an endpoint's DNS name.
func (z *HostedZone) Alias(name, target string) *RecordSet {
	return z.RecordSet(name, "A").SetAlias(target)
}

// Weighted is RecordSet for one of several weighted sets of a name.
func (z *HostedZone) Weighted(name, recordType, setIdentifier string, weight int, values ...string) *RecordSet {
	defer z.lock()()
	r := z.upsert(name, recordType, setIdentifier)
	r.values, r.alias, r.weight = slices.Clone(values), "", weight
	return r
}

// Failover is RecordSet for the "PRIMARY" or "SECONDARY" set of a name. The role, in lower case, is its set identifier.
func (z *HostedZone) Failover(name, recordType, role string, values ...string) *RecordSet {
	defer z.lock()()
	r := z.upsert(name, recordType, strings.ToLower(role))
	r.values, r.alias, r.failover = slices.Clone(values), "", role
	return r
}

func (z *HostedZone) upsert(name, recordType, setIdentifier string) *RecordSet {
	if name = strings.ToLower(name); name != z.Name && !strings.HasSuffix(name, "."+z.Name) {
		name += "." + z.Name
	}
	r := &RecordSet{Zone: z, Name: name, Type: recordType, SetIdentifier: setIdentifier, order: reversedLabels(name)}
	i, found := slices.BinarySearchFunc(z.records, r, compareRecords)
	if !found {
		z.records = slices.Insert(z.records, i, r)
	}
	return z.records[i]
}

// wireName is a name as Route 53 gives it back.
func wireName(name string) string { return strings.ReplaceAll(name, "*", `\052`) + "." }

func reversedLabels(name string) string {
	labels := strings.Split(strings.TrimSuffix(wireName(name), "."), ".")
	slices.Reverse(labels)
	return strings.Join(labels, ".") + "."
}

func compareRecords(a, b *RecordSet) int {
	return cmp.Or(cmp.Compare(a.order, b.order), cmp.Compare(a.Type, b.Type), cmp.Compare(a.SetIdentifier, b.SetIdentifier))
}

// SetValues replaces the values, and any alias.
func (r *RecordSet) SetValues(values ...string) *RecordSet {
	defer r.Zone.lock()()
	r.values, r.alias = slices.Clone(values), ""
	return r
}

// SetAlias makes the record an alias of a DNS name.
func (r *RecordSet) SetAlias(target string) *RecordSet {
	defer r.Zone.lock()()
	r.values, r.alias = nil, target
	return r
}

// Delete removes the record set.
func (r *RecordSet) Delete() {
	defer r.Zone.lock()()
	r.Zone.records = without(r.Zone.records, r)
}
