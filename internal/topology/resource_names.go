package topology

import (
	"cmp"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/tfaddr"
)

// typesOfID lists, by the prefix of an ID, the Terraform types whose address stands for that very resource.
// Other records carry the ID too, as a route does its table's.
var typesOfID = map[string][]string{
	"vpc":        {"aws_vpc", "aws_default_vpc"},
	"subnet":     {"aws_subnet", "aws_default_subnet"},
	"rtb":        {"aws_route_table", "aws_default_route_table"},
	"sg":         {"aws_security_group", "aws_default_security_group"},
	"acl":        {"aws_network_acl", "aws_default_network_acl"},
	"pl":         {"aws_ec2_managed_prefix_list"},
	"nat":        {"aws_nat_gateway"},
	"igw":        {"aws_internet_gateway"},
	"eigw":       {"aws_egress_only_internet_gateway"},
	"pcx":        {"aws_vpc_peering_connection"},
	"vpce":       {"aws_vpc_endpoint"},
	"vpce-svc":   {"aws_vpc_endpoint_service"},
	"eni":        {"aws_network_interface"},
	"i":          {"aws_instance"},
	"tgw":        {"aws_ec2_transit_gateway"},
	"tgw-attach": {"aws_ec2_transit_gateway_vpc_attachment"},
	"tgw-rtb":    {"aws_ec2_transit_gateway_route_table"},
}

// resourceName is a name, with the record that gave it.
type resourceName struct {
	text string
	from *inventory.Origin
}

// resourceNames holds the Name tags and the Terraform addresses of resources, by ID.
type resourceNames struct{ tags, addresses map[string]resourceName }

func namesOfResources(r *inventory.Records) resourceNames {
	names := resourceNames{map[string]resourceName{}, map[string]resourceName{}}
	for i := range r.Tagged {
		if t := &r.Tagged[i]; t.ID != "" && strings.TrimSpace(t.Tags[inventory.NameTag]) != "" {
			offerName(names.tags, t.ID, resourceName{t.Tags[inventory.NameTag], &t.Origin})
		}
	}
	dropShared(names.tags)
	for kind := range r.Kinds() {
		for record := range kind {
			id, o := record.Links().ID, record.Where()
			if end := strings.LastIndex(id, "-"); end > 0 && slices.Contains(typesOfID[id[:end]], tfaddr.TypeOf(o.Address)) {
				offerName(names.addresses, id, resourceName{o.Address, o})
			}
		}
	}
	return names
}

// dropShared removes a tag that several resources of one type and state have, as when a module gives one Name to all that it makes.
func dropShared(tags map[string]resourceName) {
	bearers := map[[3]string][]string{}
	for id, name := range tags {
		key := [3]string{name.from.State, tfaddr.TypeOf(name.from.Address), name.text}
		bearers[key] = append(bearers[key], id)
	}
	for _, ids := range bearers {
		if len(ids) > 1 {
			for _, id := range ids {
				delete(tags, id)
			}
		}
	}
}

// offerName keeps the name that the resource's own state gives it, whatever the order of the records.
func offerName(names map[string]resourceName, id string, name resourceName) {
	old, found := names[id]
	switch {
	case !found, old.from.Data && !name.from.Data:
		names[id] = name
	case old.from.Data == name.from.Data && cmp.Or(cmp.Compare(name.from.State, old.from.State), cmp.Compare(name.from.Address, old.from.Address)) < 0:
		names[id] = name
	}
}

// NameTag returns the recorded Name tag of a resource, or "".
func (ix *Index) NameTag(id string) string { return ix.names().tags[id].text }

// NameOf returns what people call a resource: its Name tag, or else its Terraform address, or else its ID.
// It uses only what is recorded, so a name outlives its resource.
func (ix *Index) NameOf(id string) string {
	return cmp.Or(ix.NameTag(id), ix.names().addresses[id].text, id)
}
