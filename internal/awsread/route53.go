package awsread

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"github.com/enidrift/enidrift/internal/inventory"
)

const (
	zonePageSize   = 100
	recordPageSize = 300
	// recordsOfOneName is a page that holds most names whole.
	recordsOfOneName = 20
)

// hostedZones lists the account's zones. GetHostedZone would not do: for
// another account's zone it answers AccessDenied, as for a missing permission.
func (b *batch) hostedZones(ctx context.Context) {
	req, found := b.request(listHostedZones, route53Bucket), answers{}
	err := pages(listHostedZones, func(marker *string) (*string, error) {
		out, err := invoke(ctx, b.Session, req, b.route53.ListHostedZones, &route53.ListHostedZonesInput{MaxItems: aws.Int32(zonePageSize), Marker: marker})
		if err != nil {
			return nil, err
		}
		for _, z := range out.HostedZones {
			id := strings.TrimPrefix(aws.ToString(z.Id), "/hostedzone/")
			found[id] = inventory.HostedZones.Found(&inventory.LiveHostedZone{ID: id, Name: inventory.DNSName(aws.ToString(z.Name)),
				Private: z.Config != nil && z.Config.PrivateZone})
		}
		if allFound(b.questions, found) {
			return nil, nil
		}
		if out.IsTruncated && aws.ToString(out.NextMarker) == "" {
			return nil, truncatedWithoutToken(listHostedZones)
		}
		return out.NextMarker, nil
	})
	b.settle(b.questions, found, err)
}

func (b *batch) hostedZoneVPCs(ctx context.Context) {
	req := b.request(getHostedZone, route53Bucket)
	oneByOne(b, inventory.HostedZoneVPCs, func(id string) (vpcs []inventory.ZoneVPC, err error) {
		out, err := invoke(ctx, b.Session, req, b.route53.GetHostedZone, &route53.GetHostedZoneInput{Id: &id})
		if err != nil {
			return nil, err
		}
		for _, v := range out.VPCs {
			vpcs = append(vpcs, inventory.ZoneVPC{ID: aws.ToString(v.VPCId), Region: inventory.RegionOf(string(v.VPCRegion))})
		}
		return vpcs, nil
	})
}

// recordSets reads only the parts of a zone that hold the names asked for. Each
// listing starts at the first name that is still open, and also settles the
// later ones that it passes. A name is absent only if a listing that starts at
// it lacks it, so no answer depends on sorting names exactly as Route 53 does.
func (b *batch) recordSets(ctx context.Context) {
	Parallel(callsPerBatch, groupBy(b.questions, func(q inventory.Question) string { return q.Within }), func(open []inventory.Question) {
		slices.SortFunc(open, func(a, b inventory.Question) int { return cmp.Compare(listingOrder(a.Key), listingOrder(b.Key)) })
		for len(open) > 0 {
			start, size := open[0].Key, int32(recordPageSize)
			if open[len(open)-1].Key == start {
				size = recordsOfOneName
			}
			byName, err := b.listRecordsFrom(ctx, open[0].Within, start, size)
			if err != nil {
				b.settle(open, nil, unlessNotFound(err))
				return
			}
			open = slices.DeleteFunc(open, func(q inventory.Question) bool {
				sets, found := byName[q.Key]
				switch {
				case found:
					b.record(q, inventory.RecordSets.Found(sets))
				case q.Key == start:
					b.record(q, inventory.Answer{Presence: inventory.Absent})
				}
				return found || q.Key == start
			})
		}
	})
}

// listRecordsFrom reads one page from a name on, and more while that name
// continues. It returns the names that it has seen all the record sets of.
func (b *batch) listRecordsFrom(ctx context.Context, zone, start string, size int32) (map[string][]inventory.LiveRecordSet, error) {
	req, byName := b.request(listRecordSets, route53Bucket), map[string][]inventory.LiveRecordSet{}
	in := route53.ListResourceRecordSetsInput{HostedZoneId: &zone, StartRecordName: aws.String(escapeName(start) + "."), MaxItems: &size}
	err := pages(listRecordSets, func(*string) (*string, error) {
		out, err := invoke(ctx, b.Session, req, b.route53.ListResourceRecordSets, &in)
		if err != nil {
			return nil, err
		}
		for i := range out.ResourceRecordSets {
			set := liveRecordSet(&out.ResourceRecordSets[i])
			byName[set.Name] = append(byName[set.Name], set)
		}
		if !out.IsTruncated {
			return nil, nil
		}
		if aws.ToString(out.NextRecordName) == "" {
			return nil, truncatedWithoutToken(listRecordSets)
		}
		if next := inventory.DNSName(aws.ToString(out.NextRecordName)); next != start {
			delete(byName, next)
			return nil, nil
		}
		in.StartRecordName, in.StartRecordType, in.StartRecordIdentifier = out.NextRecordName, out.NextRecordType, out.NextRecordIdentifier
		in.MaxItems = aws.Int32(recordPageSize)
		return aws.String(string(out.NextRecordType) + " " + aws.ToString(out.NextRecordIdentifier)), nil
	})
	return byName, err
}

// listingOrder returns a key that sorts names as Route 53 lists them: by their labels in reverse.
func listingOrder(name string) string {
	labels := strings.Split(name, ".")
	slices.Reverse(labels)
	return strings.Join(labels, ".") + "."
}

// escapeName writes as \ooo the characters that Route 53 takes in no other form.
func escapeName(name string) string {
	var escaped strings.Builder
	for _, c := range []byte(name) {
		if c <= ' ' || c >= 0x7f || c == '\\' {
			fmt.Fprintf(&escaped, `\%03o`, c)
		} else {
			escaped.WriteByte(c)
		}
	}
	return escaped.String()
}

func liveRecordSet(r *types.ResourceRecordSet) inventory.LiveRecordSet {
	set := inventory.LiveRecordSet{Name: inventory.DNSName(aws.ToString(r.Name)), Type: string(r.Type),
		SetIdentifier: aws.ToString(r.SetIdentifier), Failover: lower(r.Failover)}
	if r.Weight != nil {
		set.Weight = new(int(*r.Weight))
	}
	if r.AliasTarget != nil {
		set.Alias = inventory.DNSTarget(aws.ToString(r.AliasTarget.DNSName))
	}
	for _, record := range r.ResourceRecords {
		switch r.Type {
		case types.RRTypeA, types.RRTypeAaaa:
			set.Values = append(set.Values, address(record.Value).String())
		case types.RRTypeCname:
			set.Values = append(set.Values, inventory.DNSTarget(aws.ToString(record.Value)))
		default:
		}
	}
	set.Values = inventory.Sorted(set.Values)
	return set
}
