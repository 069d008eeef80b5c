package rules_test

import (
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/results"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

// named is an endpoint that no group fronts, in the state "network", and a private zone.
type named struct {
	*Link
	zone *fakeaws.HostedZone
}

func newNamed(w *World) named {
	endpoint := w.VPC.Endpoint("sqs", w.A, w.B)
	n := named{&Link{Endpoint: endpoint, ENIs: ENIIDs(endpoint), IPs: endpoint.IPs()}, w.Home.HostedZone("corp.internal", w.VPC)}
	n.refresh(w)
	return n
}

// refresh stores the endpoint as it is now, as an apply of its state would.
func (n named) refresh(w *World) {
	w.Store("network", append(n.Upstream(), w.VPC.Record("aws_vpc.main"))...)
}

// storeDNS stores the zone and some records in a state that names no account.
func (n named) storeDNS(w *World, sets ...*fakeaws.RecordSet) {
	records := []fakeaws.Resource{n.zone.Record("aws_route53_zone.corp")}
	for _, set := range sets {
		records = append(records, set.Record("aws_route53_record."+strings.Trim(strings.Split(set.Name, ".")[0], "*")+"_"+set.SetIdentifier))
	}
	w.Store("dns", records...)
}

func rememberOwners(w *World) { w.Remembered = w.Audit().Coverage.Addresses() }

func notVerifiedResources(r *judge.Report) (resources []string) {
	for _, u := range r.NotVerified {
		resources = append(resources, u.Resource)
	}
	return Sorted(resources)
}

// dnsStages returns the name and status of each DNS stage, with the status of its path.
func dnsStages(r *judge.Report) (stages []string) {
	for _, p := range r.Paths {
		for _, s := range p.Stages {
			if s.Kind == results.StageDNSName {
				stages = append(stages, s.Name+" "+string(s.Status)+" on "+string(p.Status))
			}
		}
	}
	return Sorted(stages)
}

func fixMentions(w *World, in results.Incident, texts ...string) {
	w.Helper()
	for _, text := range texts {
		if !slices.ContainsFunc(in.Fix, func(step string) bool { return strings.Contains(step, text) }) {
			w.Errorf("no step says %q:\n%s", text, strings.Join(in.Fix, "\n\n"))
		}
	}
}
