package explain

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/network"
	"github.com/enidrift/enidrift/internal/paths"
	"github.com/enidrift/enidrift/internal/present"
	"github.com/enidrift/enidrift/internal/reach"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
	"github.com/enidrift/enidrift/internal/words"
)

// Probe is what `enidrift reach` is asked.
type Probe struct {
	From     Query
	To       []Destination
	Protocol string
}

// Destination is a place to reach.
type Destination struct {
	Query
	given string
	port  int
	// path is a URL's, which picks a listener rule.
	path string
}

var errNoDestination = errors.New("a destination must be an IP address, the ID of an ENI, instance, subnet or endpoint, " +
	"a load balancer's ARN, a DNS name or a URL, as in `enidrift reach i-0123456789abcdef0 https://api.corp.internal`")

// ParseProbe reads the arguments of `enidrift reach`. port is for destinations that name none, and is 0 if it was not given.
func ParseProbe(from string, to []string, protocol string, port int) (p Probe, err error) {
	p.Protocol = strings.ToLower(protocol)
	if !slices.Contains([]string{"tcp", "udp", "icmp"}, p.Protocol) {
		return p, errors.New("--protocol must be tcp, udp or icmp")
	}
	if port < 0 || port > inventory.MaxPort {
		return p, errors.New("--port must be from 1 to 65535")
	}
	if p.From, err = Parse(from); err != nil || !p.From.addr.IsValid() && !p.From.isOneOf("eni", "i", "subnet") {
		return p, errors.New("the source must be an IP address, or the ID of an ENI, instance or subnet")
	}
	for _, text := range to {
		d, err := parseDestination(text, port)
		if err != nil {
			return p, err
		}
		if d.port == 0 && p.Protocol == "udp" {
			return p, errors.New("UDP has no usual port, so give one with --port")
		}
		p.To = append(p.To, d)
	}
	return p, nil
}

func (q Query) isOneOf(prefixes ...string) bool {
	return isID(q.text) && slices.Contains(prefixes, idPrefix(q.text))
}

var portOfScheme = map[string]int{"http": 80, "https": 443, "ws": 80, "wss": 443}

func parseDestination(text string, port int) (d Destination, err error) {
	d.given, d.path = text, "/"
	host := strings.TrimSpace(text)
	if strings.Contains(host, "://") {
		u, err := url.Parse(host)
		if err != nil {
			return d, errNoDestination
		}
		host, d.path = u.Host, cmp.Or(u.Path, "/")
		if u.User != nil || u.RawQuery != "" || u.Fragment != "" {
			// Each can hold a secret.
			d.given = u.Scheme + "://" + u.Host + u.EscapedPath()
		}
		if port = cmp.Or(port, portOfScheme[u.Scheme]); port == 0 && u.Port() == "" {
			return d, errors.New("a URL needs a port unless it is http or https, so add one or give --port")
		}
	}
	if d.port = port; withPort.MatchString(host) {
		if d.port, _ = strconv.Atoi(host[strings.LastIndexByte(host, ':')+1:]); d.port < 1 || d.port > inventory.MaxPort {
			return d, errors.New("a port must be from 1 to 65535")
		}
	}
	d.Query, err = Parse(strings.TrimSuffix(strings.TrimPrefix(host, "["), "]"))
	if withPort.MatchString(host) {
		d.Query, err = Parse(host)
	}
	if err != nil || isID(d.text) && !d.isOneOf("eni", "i", "subnet", "vpce") || strings.HasPrefix(d.text, "arn:") && !inventory.IsBalancerARN(d.text) {
		return d, errNoDestination
	}
	return d, nil
}

func (p Probe) serviceFor(d Destination) inventory.Service {
	const echoRequest, echoRequest6, https = 8, 128, 443
	switch {
	case p.Protocol == "icmp" && d.addr.Is6():
		return inventory.Port("icmpv6", echoRequest6)
	case p.Protocol == "icmp":
		return inventory.Port("icmp", echoRequest)
	}
	return inventory.Port(p.Protocol, cmp.Or(d.port, https))
}

// Reach says whether traffic gets from a source to each destination. It fails if the source cannot be found, though all could be read.
func Reach(p Probe, opts results.Options, ask topology.Asker) (*present.Reachability, error) {
	var answer *present.Reachability
	var s *search
	var failure error
	ask(func(view *topology.View) {
		s = &search{View: view}
		answer = &present.Reachability{SchemaVersion: 1}
		w := walk{search: s, net: network.New(view)}
		w.from, failure = w.findSource(p.From)
		answer.From = w.from.name
		for _, d := range p.To {
			w.to, w.service = d, p.serviceFor(d)
			answer.Results = append(answer.Results, w.reach())
		}
	})
	answer.Gaps = judge.Compose(results.Report{Gaps: slices.AppendSeq(slices.Clone(s.Facts.Gaps), maps.Keys(s.AWS.Gaps))}, opts).Gaps
	if len(answer.Gaps) > 0 {
		failure = nil
	}
	return answer, failure
}

// walk follows the traffic from the source to one destination.
type walk struct {
	*search
	net     *network.Network
	from    source
	to      Destination
	service inventory.Service
}

// leg is a part of the way, and what it comes to.
type leg struct {
	status results.Status
	hops   []present.Hop
	end    string
}

// then continues a leg with another, unless nothing gets through it.
func (l leg) then(next func() leg) leg {
	if l.status == results.StatusBroken {
		return l
	}
	rest := next()
	if rest.status.Rank() > l.status.Rank() {
		l.status = rest.status
	}
	return leg{l.status, append(l.hops, rest.hops...), cmp.Or(rest.end, l.end)}
}

// either joins legs that are alternatives. With none, it is unknown.
func either(legs []leg) (all leg) {
	stages := []*paths.Stage{}
	for _, l := range legs {
		stages, all.hops, all.end = append(stages, &paths.Stage{Status: l.status}), append(all.hops, l.hops...), cmp.Or(all.end, l.end)
	}
	if all.status = paths.StatusOf(stages); len(legs) == 0 {
		all.status = results.StatusUnknown
	}
	return all
}

// hop is a leg of one stage.
func hop(kind results.StageKind, id, name string, status results.Status, detail string, at ...*inventory.Origin) leg {
	stage := results.Stage{Kind: kind, ID: id, Name: name, Status: status, Detail: detail, Locations: locationsOf(at)}
	return leg{status: status, hops: []present.Hop{{Stage: stage}}}
}

// asRecorded marks a leg's last stage as one that the states would have open.
func (l leg) asRecorded(open bool) leg {
	l.hops[len(l.hops)-1].OpenAsRecorded = open
	return l
}

func (l leg) toward(where string) leg {
	for i := range l.hops {
		l.hops[i].Toward = cmp.Or(l.hops[i].Toward, where)
	}
	return l
}

func locationsOf(origins []*inventory.Origin) []results.Location {
	const most = 10
	all := []results.Location{}
	for _, o := range origins[:min(len(origins), most)] {
		all = inventory.AppendNew(all, o.Location())
	}
	return all
}

func (w walk) reach() present.Reached {
	way := hop(results.StageAddress, w.from.name, "the source", results.StatusUnknown, "not checked")
	if w.from.host != nil || w.from.outside.IsValid() {
		way = w.toQuery(w.to.Query, 0)
	}
	r := present.Reached{To: w.to.given, Traffic: w.service.String(), Status: way.status, EndsAt: way.end, Stages: append([]present.Hop{}, way.hops...)}
	if i := slices.IndexFunc(way.hops, func(h present.Hop) bool { return h.Status.Rank() >= results.StatusDegraded.Rank() }); i >= 0 && way.status != results.StatusOK {
		r.Obstacle = way.hops[i].ID
	}
	return r
}

// followed gives a connection's steps as stages.
func (w walk) followed(f *network.Followed) leg {
	if f == nil {
		return hop(results.StageAddress, "", "the way", results.StatusUnknown, "not checked")
	}
	l := leg{status: network.StatusOf(f.Verdict), end: f.End}
	for _, s := range f.Steps {
		closed := s.Verdict >= reach.Some
		origins, drifted, detail := w.net.OriginsOf(s), closed && len(f.Causes) > 0, s.Outcome("")
		if !closed && s.Verdict != reach.Unknown && w.isSensitive(s) {
			detail = "by an entry that holds a sensitive value"
		}
		if drifted {
			origins = nil
			for _, d := range f.Causes {
				origins, detail = append(origins, d.At...), words.Join("; ", detail, describeCause(d, s))
			}
		}
		h := hop(results.StageKind(s.Kind), s.IDs[0], s.Name(), network.StatusOf(s.Verdict), detail, origins...).asRecorded(drifted).hops[0]
		h.ClosedAsRecorded = closed && !drifted
		h.Reply = s.Reply
		l.hops = append(l.hops, h)
	}
	return l
}

// describeCause says how a difference closes a step. It is "" if the step's own outcome says all.
func describeCause(d *network.Difference, s reach.Step) string {
	subject := d.Noun + " " + inventory.BalancerName(d.Of.ID)
	own := slices.Contains(s.IDs, d.Of.ID)
	switch {
	case d.What == "":
		// A route or a gateway, which its own rule puts into words.
		return ""
	case d.Change == network.Changed:
		return fmt.Sprintf("the %s of %s changed", d.What, subject)
	case d.Secret || own && d.Change != network.Lost:
		return ""
	case d.Change == network.Gone:
		return subject + " is gone"
	case d.Change == network.Added:
		return subject + " has gained the " + d.What
	case own:
		subject = "it"
	}
	return subject + " has lost its " + d.What
}

// isSensitive reports whether a state marks the entry that decides a step as sensitive.
func (w walk) isSensitive(s reach.Step) bool {
	return slices.ContainsFunc(s.IDs, func(id string) bool {
		return holdsSensitive(w.RulesOfGroup[id], s.Entry) || holdsSensitive(w.EntriesOfACL[id], s.Entry)
	})
}

func holdsSensitive[E comparable](records []*inventory.Entries[E], decides any) bool {
	entry, isOfList := decides.(*E)
	return isOfList && slices.ContainsFunc(records, func(r *inventory.Entries[E]) bool { return r.Sensitive && slices.Contains(r.Values, *entry) })
}
