package explain

import (
	"errors"
	"net/netip"
	"regexp"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
)

// Query is what a user asked about.
type Query struct {
	// text is an address, ID, ARN or name, in the form in which records hold it.
	text string
	addr netip.Addr
	// isName is set if text is not known to be an identifier.
	isName bool
	// scope is set if an ARN says where to look.
	scope inventory.Scope
}

var (
	resourceID = regexp.MustCompile(`^[a-z]+(-[a-z]+)*-([0-9a-f]{8}|[0-9a-f]{17})$`)
	ec2ARN     = regexp.MustCompile(`^arn:aws[a-z-]*:ec2:[a-z0-9-]+:\d{12}:[a-z-]+/([a-z0-9-]+)$`)
	plainName  = regexp.MustCompile(`^(\*\.)?[a-z0-9_-]+(\.[a-z0-9_-]+)*$`)
)

// The error does not repeat the query, which could be a secret that was pasted by mistake.
var errNotAQuery = errors.New("explain takes one IP address, EC2 ID, EC2 or load balancing ARN, DNS name, " +
	"or name of a load balancer or target group, as in `enidrift explain 10.1.0.7`")

// Parse reads a query. It accepts what people paste: quotes, a trailing dot, capitals, and a port or /32.
func Parse(text string) (Query, error) {
	text = strings.Trim(text, " \t\r\n\"'`,")
	if inventory.IsTargetGroupARN(text) || inventory.IsBalancerARN(text) || inventory.IsListenerARN(text) || inventory.IsListenerRuleARN(text) {
		return Query{text: text, scope: inventory.ScopeOfARN(text)}, nil
	}
	if m := ec2ARN.FindStringSubmatch(text); m != nil && isID(m[1]) {
		return Query{text: m[1], scope: inventory.ScopeOfARN(text)}, nil
	}
	if m := withPort.FindStringSubmatch(text); m != nil {
		text = m[1] + m[2]
	}
	if addr := inventory.SingleAddress(text).Unmap(); addr.IsValid() {
		return Query{text: addr.String(), addr: addr}, nil
	}

	text = inventory.DNSTarget(text)
	form, value := inventory.Classify(text)
	switch {
	case form == inventory.FormEndpointDNS:
		return Query{text: inventory.EndpointOfDNSName(value)}, nil
	case form == inventory.FormServiceName:
		return Query{text: inventory.ServiceOfName(value)}, nil
	case form == inventory.FormBalancerDNS || isID(text):
		return Query{text: text}, nil
	case plainName.MatchString(text) && strings.Trim(text, "0123456789.") != "":
		return Query{text: text, isName: true}, nil
	}
	return Query{}, errNotAQuery
}

var withPort = regexp.MustCompile(`^(?:\[([0-9A-Fa-f:.]+)\]|([^:]+)):\d{1,5}$`)

// isID is strict about the prefix, since a name such as "api-20240101" has the shape of an ID.
func isID(text string) bool { return resourceID.MatchString(text) && kindOfID[idPrefix(text)] != "" }

func idPrefix(id string) string { return id[:max(strings.LastIndexByte(id, '-'), 0)] }

var kindOfID = map[string]string{
	"eni": "ENI", "vpce": "endpoint", "vpce-svc": "endpoint service", "subnet": "subnet", "vpc": "VPC", "i": "instance",
	"rtb": "route table", "nat": "NAT gateway", "pcx": "peering connection", "sg": "security group", "pl": "prefix list",
	"acl": "network ACL", "igw": "internet gateway", "eigw": "egress-only internet gateway",
	"tgw": "transit gateway", "tgw-attach": "transit gateway attachment", "tgw-rtb": "transit gateway route table",
}
