package slack

import (
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/results"
)

const maxLinks = 2

// Only what matches these goes into a URL, so nothing there needs escaping.
var (
	regionName = regexp.MustCompile(`^[a-z]{2}(-[a-z]{1,12}){1,2}-\d{1,2}$`)
	resourceID = regexp.MustCompile(`^([a-z-]{1,10})-[0-9a-z]{1,32}$`)
	incidentID = regexp.MustCompile(`^[0-9A-Za-z]{1,32}$`)
	groupARN   = regexp.MustCompile(`^arn:aws[a-z-]{0,10}:elasticloadbalancing:([a-z0-9-]{1,32}):\d{12}:targetgroup/([A-Za-z0-9-]{1,32})/[0-9a-z]{1,32}$`)
)

// consolePages gives, by an ID's prefix, the console and the page that the ID completes.
var consolePages = map[string][2]string{
	"vpce":       {"vpcconsole", "EndpointDetails:vpcEndpointId="},
	"subnet":     {"vpcconsole", "SubnetDetails:subnetId="},
	"tgw":        {"vpcconsole", "TransitGatewayDetails:transitGatewayId="},
	"tgw-attach": {"vpcconsole", "TransitGatewayAttachmentDetails:transitGatewayAttachmentId="},
	"tgw-rtb":    {"vpcconsole", "TransitGatewayRouteTableDetails:transitGatewayRouteTableId="},
	"eni":        {"ec2", "NetworkInterface:networkInterfaceId="},
	"i":          {"ec2", "InstanceDetails:instanceId="},
}

// consoleLinks links the incident's resource and the target groups involved, those of its worst paths first.
func consoleLinks(a results.Alert) []text {
	var links []text
	add := func(region, resource string) {
		if link, ok := consoleLink(region, resource); ok && len(links) < maxLinks && !slices.Contains(links, link) {
			links = append(links, link)
		}
	}
	add(a.Incident.Region, a.Incident.Resource)
	for _, p := range a.Incident.Paths[:min(len(a.Incident.Paths), maxLinks)] {
		for _, stage := range p.Stages {
			if stage.Kind == results.StageTargetGroup {
				add(p.Region, stage.ID)
			}
		}
	}
	for _, f := range a.Findings {
		for _, resource := range append([]string{f.Resource}, f.Related...) {
			if strings.HasPrefix(resource, "arn:") {
				add(f.Region, resource)
			}
		}
	}
	return links
}

func consoleLink(region, resource string) (link text, ok bool) {
	label := resource
	var page [2]string
	if arn := groupARN.FindStringSubmatch(resource); arn != nil {
		region, label, page = arn[1], "target group "+arn[2], [2]string{"ec2", "TargetGroup:targetGroupArn="}
	} else if id := resourceID.FindStringSubmatch(resource); id != nil {
		page = consolePages[id[1]]
	}
	host := consoleHost(region)
	if host == "" || page[0] == "" {
		return text{}, false
	}
	address := "https://" + host + "/" + page[0] + "/home?region=" + region + "#" + page[1] + resource
	// A terminal would show the URL in full, and drown the card.
	return text{"<" + address + "|" + label + ">", "[" + label + "]"}, true
}

// consoleHost returns nothing for a partition whose console it does not know.
func consoleHost(region string) string {
	switch {
	case !regionName.MatchString(region) || strings.Contains(region, "-iso"):
		return ""
	case strings.HasPrefix(region, "cn-"):
		return "console.amazonaws.cn"
	case strings.HasPrefix(region, "us-gov-"):
		return "console.amazonaws-us-gov.com"
	}
	return region + ".console.aws.amazon.com"
}

// markupInURL encodes what would end a link in Slack's markup.
var markupInURL = strings.NewReplacer("<", "%3C", ">", "%3E", "|", "%7C", " ", "%20", "&", "&amp;")

// reportAddress returns an address as it can stand in a link, without any user name, password or fragment.
func reportAddress(address string) (string, error) {
	if address == "" {
		return "", nil
	}
	parsed, ok := webURL(address)
	if !ok || len(address) > 500 {
		return "", errors.New("the report's URL must start with http:// or https://, and be at most 500 characters long")
	}
	parsed.User, parsed.Fragment = nil, ""
	return markupInURL.Replace(parsed.String()), nil
}

// reportLink links to the latest report, and to an incident in it if one is given.
func (l layout) reportLink(incident string) text {
	if l.report == "" {
		return text{}
	}
	address := l.report
	if incidentID.MatchString(incident) {
		address += "#incident-" + incident
	}
	return text{"<" + address + "|latest report>", "[latest report]"}
}

func webURL(address string) (*url.URL, bool) {
	parsed, err := url.Parse(address)
	return parsed, err == nil && parsed.Host != "" && (parsed.Scheme == "https" || parsed.Scheme == "http")
}
