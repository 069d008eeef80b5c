package inventory

import (
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Form is the kind of value that a Ref holds.
type Form uint8

// The values that the index of references holds.
const (
	FormNone Form = iota
	FormENI
	FormSubnet
	FormTargetGroup
	FormEndpoint
	FormService
	FormServiceName
	FormBalancer
	FormTransitAttachment
	FormTransitRouteTable
	FormAddress
	FormEndpointDNS
	FormBalancerDNS
)

// String names the form for a reader.
func (f Form) String() string {
	return [...]string{"value", "ENI", "subnet", "target group", "endpoint", "endpoint service", "endpoint service name", "load balancer",
		"transit gateway attachment", "transit gateway route table", "address", "endpoint DNS name", "load balancer DNS name"}[f]
}

var idForms = [...]struct {
	prefix string
	form   Form
}{
	{"subnet-", FormSubnet}, {"eni-", FormENI}, {"vpce-svc-", FormService}, {"vpce-", FormEndpoint},
	{"tgw-attach-", FormTransitAttachment}, {"tgw-rtb-", FormTransitRouteTable},
}

const (
	digits       = "0123456789"
	lowerCase    = "abcdefghijklmnopqrstuvwxyz"
	alphanumeric = digits + lowerCase + "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

// Classify returns the form of a whole value, and the value as the index holds
// it: an address without /32 or /128, and a DNS name as DNSTarget returns
// it. An address need not be in a private range, since a VPC can use any.
func Classify(text string) (Form, string) {
	for _, id := range idForms {
		// This is strict, since names such as "subnet-private" are common.
		if hex, ok := strings.CutPrefix(text, id.prefix); ok && (len(hex) == 8 || len(hex) == 17) && strings.Trim(hex, digits+"abcdef") == "" {
			return id.form, text
		}
	}
	switch {
	case IsTargetGroupARN(text):
		return FormTargetGroup, text
	case IsBalancerARN(text):
		return FormBalancer, text
	case strings.HasPrefix(text, "arn:"):
		return FormNone, ""
	case ServiceOfName(text) != "":
		return FormServiceName, text
	}
	if addr := SingleAddress(text); addr.IsGlobalUnicast() {
		return FormAddress, addr.String()
	}
	name := DNSTarget(text)
	if EndpointOfDNSName(name) != "" {
		// Labels before the ID, such as a bucket's name, are not the endpoint's.
		return FormEndpointDNS, endpointDNSName.FindStringSubmatch(name)[1]
	}
	if _, ok := ParseBalancerDNSName(name); ok {
		return FormBalancerDNS, name
	}
	return FormNone, ""
}

// SingleAddress parses an address that is bare, a /32 or a /128. It returns the zero value for anything else.
func SingleAddress(text string) netip.Addr {
	bare, bits, masked := strings.Cut(text, "/")
	addr, err := netip.ParseAddr(bare)
	if err != nil || addr.Zone() != "" || masked && bits != strconv.Itoa(addr.BitLen()) {
		return netip.Addr{}
	}
	return addr
}

// IsTargetGroupARN reports whether text is, whole, a target group's ARN.
func IsTargetGroupARN(text string) bool { return isELBARN(text, "targetgroup", 2) }

// IsBalancerARN reports whether text is the ARN of a load balancer other than a classic one.
func IsBalancerARN(text string) bool { return isELBARN(text, "loadbalancer", 3) }

// IsListenerARN reports whether text is a listener's ARN.
func IsListenerARN(text string) bool { return isELBARN(text, "listener", 4) }

// IsListenerRuleARN reports whether text is a listener rule's ARN.
func IsListenerRuleARN(text string) bool { return isELBARN(text, "listener-rule", 5) }

// isELBARN is much quicker than a regular expression. The last of the parts after the resource type is an ID.
func isELBARN(text, resource string, parts int) bool {
	// take passes over a prefix and then a run of characters, whose length it returns.
	take := func(prefix, characters string) int {
		rest, ok := strings.CutPrefix(text, prefix)
		if !ok {
			return -1
		}
		text = strings.TrimLeft(rest, characters)
		return len(rest) - len(text)
	}
	ok := take("arn:aws", lowerCase+"-") >= 0 && take(":elasticloadbalancing:", lowerCase+digits+"-") > 0 &&
		take(":", digits) == 12 && take(":", "") == 0 && take(resource, "") == 0
	for range parts - 1 {
		ok = ok && take("/", alphanumeric+"_-") > 0
	}
	return ok && take("/", alphanumeric) > 0 && text == ""
}

// BalancerName returns the name within a load balancer's ARN.
func BalancerName(arn string) string {
	if parts := strings.Split(arn, "/"); len(parts) == 4 {
		return parts[2]
	}
	return arn
}

// BalancerOfListener returns the ARN of the load balancer that a listener's or a rule's ARN lies under, or "".
func BalancerOfListener(arn string) string {
	prefix, rest, _ := strings.Cut(arn, ":listener")
	if parts := strings.Split(rest, "/"); len(parts) > 4 {
		return prefix + ":loadbalancer/" + strings.Join(parts[1:4], "/")
	}
	return ""
}

var (
	serviceName     = regexp.MustCompile(`^(?:[a-z]+\.)?(?:com|eu)\.amazonaws\.vpce\.[a-z0-9-]+\.(vpce-svc-(?:[0-9a-f]{17}|[0-9a-f]{8}))$`)
	endpointDNSName = regexp.MustCompile(`(?:^|\.)((vpce-(?:[0-9a-f]{17}|[0-9a-f]{8}))-[a-z0-9-]+(?:\.[a-z0-9-]+)*\.(?:amazonaws(?:\.[a-z0-9-]+)+|aws))$`)
	balancerDNSName = regexp.MustCompile(`^(?:[a-z0-9-]+\.)?(([a-z0-9-]+)-[0-9a-f]+\.(?:elb\.([a-z0-9-]+)|([a-z0-9-]+)\.elb)\.amazonaws\.(?:com|com\.cn|eu))$`)
)

// ServiceOfName returns the ID within the name of a customer's endpoint service, or "".
func ServiceOfName(name string) string {
	if !strings.Contains(name, ".vpce-svc-") {
		return ""
	}
	if m := serviceName.FindStringSubmatch(name); m != nil {
		return m[1]
	}
	return ""
}

// EndpointOfDNSName returns the ID within a normalized name that AWS generated for an endpoint, or "".
func EndpointOfDNSName(name string) string {
	if !strings.Contains(name, "vpce-") {
		return ""
	}
	if m := endpointDNSName.FindStringSubmatch(name); m != nil {
		return m[2]
	}
	return ""
}

// BalancerDNSName is what a load balancer's generated name says of it.
type BalancerDNSName struct {
	// Host is the name without the label of an availability zone.
	Host string
	// Name is the load balancer's, in lower case. An internal application load balancer's has "internal-" before it.
	Name, Region string
	// Network is set for a network load balancer. Application and classic ones share one form.
	Network bool
}

// ParseBalancerDNSName reads a normalized name that AWS generated for a load balancer.
func ParseBalancerDNSName(name string) (BalancerDNSName, bool) {
	if !strings.Contains(name, ".elb.") {
		return BalancerDNSName{}, false
	}
	m := balancerDNSName.FindStringSubmatch(name)
	if m == nil {
		return BalancerDNSName{}, false
	}
	return BalancerDNSName{Host: m[1], Name: m[2], Region: RegionOf(m[3] + m[4]), Network: m[3] != ""}, true
}

// ServiceName shortens the name of an endpoint's service to what follows its region, as in "execute-api". It is "" if there is no region in it.
func ServiceName(service string) string {
	parts := strings.Split(service, ".")
	if i := slices.IndexFunc(parts, func(part string) bool { return RegionOf(part) != "" }); i >= 0 {
		return strings.Join(parts[i+1:], ".")
	}
	return ""
}
