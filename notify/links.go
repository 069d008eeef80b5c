package notify

import (
	"regexp"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/reconcile"
)

const maxLinks = 4

// Only what matches these goes into a URL, so nothing there needs escaping.
var (
	regionName = regexp.MustCompile(`^[a-z]{2}(-[a-z]{1,12}){1,2}-\d{1,2}$`)
	resourceID = regexp.MustCompile(`^([a-z-]{1,10})-[0-9a-z]{1,32}$`)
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

// consoleLinks links the incident's resource and the target groups involved.
func consoleLinks(a reconcile.Alert) []text {
	var links []text
	add := func(region, resource string) {
		if link, ok := consoleLink(region, resource); ok && len(links) < maxLinks && !slices.Contains(links, link) {
			links = append(links, link)
		}
	}
	add(a.Incident.Region, a.Incident.Resource)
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
	url := "https://" + host + "/" + page[0] + "/home?region=" + region + "#" + page[1] + resource
	// A terminal would show the URL in full, and drown the card.
	return text{"<" + url + "|" + label + ">", "[" + label + "]"}, true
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
