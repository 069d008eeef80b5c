package fakeaws

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
)

const (
	route53Namespace = "https://route53.amazonaws.com/doc/2013-04-01/"
	zonesPath        = "/2013-04-01/hostedzone"
	maxZonePage      = 100
	maxRecordPage    = 300
)

func identifyRoute53(r *request) {
	r.Params = r.http.URL.Query()
	switch path := strings.TrimSuffix(r.http.URL.Path, "/"); {
	case r.http.Method != http.MethodGet || !strings.HasPrefix(path, zonesPath):
	case path == zonesPath:
		r.Action = "ListHostedZones"
	case strings.HasSuffix(path, "/rrset"):
		r.Action = "ListResourceRecordSets"
	default:
		r.Action = "GetHostedZone"
	}
}

func (c *Cloud) serveRoute53(r *request) reply {
	d := newDocument(r.Action+"Response", route53Namespace)
	id, _, _ := strings.Cut(strings.TrimPrefix(r.http.URL.Path, zonesPath+"/"), "/")
	switch z := c.zones.byID[id]; {
	case r.Action == "":
		return r.unknownAction()
	case r.Action == "ListHostedZones":
		zones, next, ok := page(r, c.zones.all, r.maxItems(maxZonePage), func(z *HostedZone) bool { return z.Owner.Account == r.Account })
		if !ok {
			return r.fail(badRequest("InvalidInput", "The marker is not valid"))
		}
		each(d, "HostedZones", "HostedZone", zones, d.hostedZone)
		d.flag("IsTruncated", next != "")
		d.optional("NextMarker", next)
	case z == nil:
		return r.fail(&apiError{http.StatusNotFound, "NoSuchHostedZone", "No hosted zone found with ID: " + id})
	case z.Owner.Account != r.Account:
		return r.deny()
	case r.Action == "GetHostedZone":
		d.nest("HostedZone", func() { d.hostedZone(z) })
		each(d, "VPCs", "VPC", z.vpcs, func(v *VPC) {
			d.text("VPCRegion", v.Owner.Name)
			d.text("VPCId", v.ID)
		})
	default:
		z.listRecords(r, d)
	}
	return d.finish(r.Action + "Response")
}

func (r *request) maxItems(most int) int {
	if n, err := strconv.Atoi(r.Params.Get("maxitems")); err == nil && n > 0 {
		return min(n, most)
	}
	return most
}

func (d *document) hostedZone(z *HostedZone) {
	d.text("Id", "/hostedzone/"+z.ID)
	d.text("Name", wireName(z.Name))
	d.text("CallerReference", z.ID)
	d.nest("Config", func() { d.flag("PrivateZone", len(z.vpcs) > 0) })
	d.number("ResourceRecordSetCount", len(z.records))
}

func (z *HostedZone) listRecords(r *request, d *document) {
	from := &RecordSet{order: reversedLabels(strings.TrimSuffix(r.Params.Get("name"), ".")), Type: r.Params.Get("type"), SetIdentifier: r.Params.Get("identifier")}
	start, _ := slices.BinarySearchFunc(z.records, from, compareRecords)
	end := min(start+r.capped(r.maxItems(maxRecordPage)), len(z.records))
	each(d, "ResourceRecordSets", "ResourceRecordSet", z.records[start:end], d.recordSet)
	d.flag("IsTruncated", end < len(z.records))
	if end < len(z.records) {
		d.text("NextRecordName", wireName(z.records[end].Name))
		d.text("NextRecordType", z.records[end].Type)
		d.optional("NextRecordIdentifier", z.records[end].SetIdentifier)
	}
}

func (d *document) recordSet(r *RecordSet) {
	d.text("Name", wireName(r.Name))
	d.text("Type", r.Type)
	d.optional("SetIdentifier", r.SetIdentifier)
	d.optional("Failover", r.failover)
	if r.SetIdentifier != "" && r.failover == "" {
		d.number("Weight", r.weight)
	}
	if r.alias != "" {
		d.nest("AliasTarget", func() {
			d.text("HostedZoneId", "Z0000000000000")
			d.text("DNSName", r.alias+".")
			d.flag("EvaluateTargetHealth", false)
		})
		return
	}
	d.number("TTL", 60)
	each(d, "ResourceRecords", "ResourceRecord", r.values, func(value string) { d.text("Value", value) })
}
