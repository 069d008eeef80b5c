package fakeaws

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Region is one account's view of one region: what it owns there, and what is
// shared with it.
type Region struct {
	Account, Name string

	cloud     *Cloud
	zoneShift int // how far this account's zone letters are rotated against zone IDs

	vpcs              table[*VPC]
	subnets           table[*Subnet]
	enis              table[*ENI]
	enisByAddress     map[string][]*ENI
	instances         table[*Instance]
	endpoints         table[*Endpoint]
	gateways          table[*TransitGateway]
	routeTables       table[*RouteTable]
	attachments       table[*TransitAttachment]
	vpcAttachments    table[*TransitAttachment]
	groups            table[*TargetGroup]
	balancers         table[*LoadBalancer]
	listeners         table[*Listener]
	services          table[*EndpointService]
	securityGroups    table[*SecurityGroup]
	prefixLists       table[*PrefixList]
	vpcRouteTables    table[*VPCRouteTable]
	nextHops          table[*NextHop]
	acls              table[*NetworkACL]
	resolverEndpoints table[*ResolverEndpoint]
	resolverRules     table[*ResolverRule]
	ruleAssociations  table[*ruleAssociation]
	scalingGroups     table[*ScalingGroup]
	events            []Event // newest first
	lockTables        map[string]*LockTable
}

// Region returns an account's view of a region, the same one on every call.
func (c *Cloud) Region(account, name string) *Region {
	defer c.lock()()
	key := scope{account, name}
	if c.regions[key] == nil {
		g := &Region{Account: account, Name: name, cloud: c, enisByAddress: map[string][]*ENI{}, lockTables: map[string]*LockTable{}}
		for other := range c.regions {
			if other.region == name {
				g.zoneShift++
			}
		}
		c.regions[key] = g
	}
	return c.regions[key]
}

func (g *Region) arn(service, resource string) string {
	return "arn:" + partition(g.Name) + ":" + service + ":" + g.Name + ":" + g.Account + ":" + resource
}

const zonesPerRegion = 6

// zoneName is this account's name for a physical zone, numbered from 0.
func (g *Region) zoneName(zone int) string {
	letter := (zone + zonesPerRegion - g.zoneShift%zonesPerRegion) % zonesPerRegion
	return g.Name + "abcdef"[letter:letter+1]
}

// zoneOf takes a zone's name or its letter alone.
func (g *Region) zoneOf(name string) int {
	letter := strings.TrimPrefix(name, g.Name)
	if len(letter) != 1 || letter < "a" || letter > "f" {
		misuse("%s has zones a to f, not %q", g.Name, name)
	}
	return (int(letter[0]-'a') + g.zoneShift) % zonesPerRegion
}

var regionAbbreviations = strings.NewReplacer("north", "n", "south", "s", "east", "e", "west", "w", "central", "c", "gov", "g", "-", "")

func (g *Region) zoneID(zone int) string {
	return regionAbbreviations.Replace(g.Name) + "-az" + strconv.Itoa(zone+1)
}

// Meta is what every resource has.
type Meta struct {
	ID    string // for ELBv2 resources, the ARN
	ARN   string
	Owner *Region

	seq  int // creation order
	tags map[string]string
}

func (g *Region) newMeta(idPrefix, arnType string) Meta {
	id := g.cloud.newID(idPrefix)
	return Meta{ID: id, ARN: g.arn(serviceEC2, arnType+"/"+id), Owner: g, seq: g.cloud.seq}
}

// newPartMeta is newMeta for what nextPart numbers.
func (g *Region) newPartMeta(idPrefix, arnType string) Meta {
	return g.numberedMeta(g.cloud.nextPart(), idPrefix, arnType)
}

// newImpliedMeta is newMeta for what nextImplied numbers.
func (g *Region) newImpliedMeta(idPrefix, arnType string) Meta {
	return g.numberedMeta(g.cloud.nextImplied(), idPrefix, arnType)
}

func (g *Region) numberedMeta(seq int, idPrefix, arnType string) Meta {
	id := fmt.Sprintf("%s-0%016x", idPrefix, scramble(seq))
	return Meta{ID: id, ARN: g.arn(serviceEC2, arnType+"/"+id), Owner: g, seq: seq}
}

// Tag sets a tag. Only the resource's owner sees it.
func (m *Meta) Tag(key, value string) {
	defer m.lock()()
	if m.tags == nil {
		m.tags = map[string]string{}
	}
	m.tags[key] = value
}

// Untag removes a tag.
func (m *Meta) Untag(key string) {
	defer m.lock()()
	delete(m.tags, key)
}

func (m *Meta) tagsFor(viewer *Region) map[string]string {
	if viewer != m.Owner {
		return nil
	}
	return m.tags
}

func (m *Meta) meta() *Meta   { return m }
func (m *Meta) lock() func()  { return m.Owner.cloud.lock() }
func (m *Meta) rlock() func() { return m.Owner.cloud.rlock() }

type resource interface{ meta() *Meta }

func idsOf[T resource](items []T) []string {
	ids := make([]string, len(items))
	for i, item := range items {
		ids[i] = item.meta().ID
	}
	slices.Sort(ids)
	return ids
}

// table holds resources by ID and in creation order. Its zero value is empty.
type table[T resource] struct {
	byID map[string]T
	all  []T
}

func position[T resource](items []T, seq int) (int, bool) {
	return slices.BinarySearchFunc(items, seq, func(item T, seq int) int { return cmp.Compare(item.meta().seq, seq) })
}

func (t *table[T]) add(item T) {
	if t.byID == nil {
		t.byID = map[string]T{}
	}
	if i, found := position(t.all, item.meta().seq); !found {
		t.all = slices.Insert(t.all, i, item)
		t.byID[item.meta().ID] = item
	}
}

func (t *table[T]) remove(item T) {
	if i, found := position(t.all, item.meta().seq); found {
		t.all = slices.Delete(t.all, i, i+1)
		delete(t.byID, item.meta().ID)
	}
}

func (t *table[T]) has(item T) bool {
	_, ok := t.byID[item.meta().ID]
	return ok
}

// pick returns the resources that exist among ids, once each, in creation order.
func (t *table[T]) pick(ids []string) []T {
	var found []T
	for _, id := range ids {
		if item, ok := t.byID[id]; ok {
			found = append(found, item)
		}
	}
	return inOrder(found)
}

func inOrder[T resource](items []T) []T {
	slices.SortFunc(items, func(a, b T) int { return cmp.Compare(a.meta().seq, b.meta().seq) })
	return slices.CompactFunc(items, func(a, b T) bool { return a.meta() == b.meta() })
}

func without[T comparable](items []T, item T) []T {
	return slices.DeleteFunc(items, func(other T) bool { return other == item })
}
