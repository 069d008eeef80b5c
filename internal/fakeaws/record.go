package fakeaws

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// The Record methods snapshot a resource as version 6 of the AWS provider
// records it. An address with "data." gives the lookup's shape, and one of
// another resource type panics.

// newRecord checks the address against types and starts a record in the region.
func (g *Region) newRecord(addr, id string, types ...string) (r Resource, data bool) {
	a := parseAddress(addr)
	if !slices.Contains(types, a.Type) {
		misuse("%s must be of type %s", addr, strings.Join(types, " or "))
	}
	return Resource{Address: addr, attributes: fields{"id": id, "region": g.Name}}, a.Mode == "data"
}

// record is newRecord with the ARN and tags, as viewer sees them.
func (m *Meta) record(viewer *Region, addr string, types ...string) (r Resource, data bool) {
	r, data = viewer.newRecord(addr, m.ID, types...)
	tags := map[string]string{}
	maps.Copy(tags, m.tagsFor(viewer))
	r.set(fields{"arn": m.ARN, "tags": tags})
	if data {
		r.set(fields{"filter": nil})
	} else {
		r.set(fields{"tags_all": tags})
	}
	return r, data
}

// set fills in a record that nobody else holds yet.
func (r Resource) set(attributes fields) { maps.Copy(r.attributes, attributes) }

func (m *Meta) recordedIdentity() fields {
	return fields{"account_id": m.Owner.Account, "id": m.ID, "region": m.Owner.Name}
}

// sorted returns a sorted copy that encodes as a list even when empty.
func sorted(values []string) []string {
	values = append([]string{}, values...)
	slices.Sort(values)
	return values
}

func first(values []string) string {
	if len(values) == 0 {
		return ""
	}
	return values[0]
}

// Record snapshots an aws_vpc.
func (v *VPC) Record(address string) Resource {
	defer v.rlock()()
	r, data := v.record(v.Owner, address, "aws_vpc", "aws_default_vpc")
	r.set(fields{
		"owner_id": v.Owner.Account, "cidr_block": v.CIDR, "ipv6_cidr_block": first(cidrs(v.blocks, true)),
		"enable_dns_hostnames": !v.noDNSHostnames, "enable_dns_support": !v.noDNSSupport,
		"instance_tenancy": "default", "main_route_table_id": v.mainTable.ID,
	})
	if !data {
		r.set(fields{"default_network_acl_id": v.defaultACL.ID})
		r.identity, r.schemaVersion = v.recordedIdentity(), 1
	}
	return r
}

// Record snapshots an aws_subnet.
func (s *Subnet) Record(address string) Resource { return s.RecordAs(s.Owner, address) }

// RecordAs is Record as a participant sees the subnet: under its own zone name
// and without the owner's tags.
func (s *Subnet) RecordAs(viewer *Region, address string) Resource {
	defer s.rlock()()
	r, data := s.record(viewer, address, "aws_subnet", "aws_default_subnet")
	r.set(fields{
		"owner_id": s.Owner.Account, "vpc_id": s.VPC.ID, "cidr_block": s.CIDR, "ipv6_cidr_block": s.settings.IPv6CIDR,
		"availability_zone": viewer.zoneName(s.zone), "availability_zone_id": s.ZoneID,
		"map_public_ip_on_launch": s.settings.MapPublicIPOnLaunch, "assign_ipv6_address_on_creation": s.settings.AssignIPv6OnCreation,
		"enable_dns64": s.settings.EnableDNS64, "ipv6_native": false, "map_customer_owned_ip_on_launch": false,
	})
	if data {
		r.set(fields{"state": stateAvailable, "default_for_az": s.settings.DefaultForAZ})
	} else {
		r.identity, r.schemaVersion = s.recordedIdentity(), 1
	}
	return r
}

// RecordSubnets snapshots a data.aws_subnets lookup with what the filters match
// now. Those named "tag:KEY" that have one value are recorded in its tags argument.
func (g *Region) RecordSubnets(address string, filters ...Filter) Resource {
	defer g.cloud.rlock()()
	return recordLookup(g, &subnetKind, &g.subnets, address, "aws_subnets", filters)
}

// RecordENIs is RecordSubnets for data.aws_network_interfaces.
func (g *Region) RecordENIs(address string, filters ...Filter) Resource {
	defer g.cloud.rlock()()
	return recordLookup(g, &eniKind, &g.enis, address, "aws_network_interfaces", filters)
}

func recordLookup[T resource](g *Region, k *kind[T], t *table[T], address, resourceType string, filters []Filter) Resource {
	match, err := compile(filters, g, k.attribute)
	if err != nil {
		misuse("%s: %s", address, err.message)
	}
	var found []T
	for _, item := range k.candidates(g, t, filters) {
		if match(item) {
			found = append(found, item)
		}
	}
	var (
		blocks []Filter
		tags   map[string]string
	)
	for _, f := range filters {
		key, ok := strings.CutPrefix(f.Name, "tag:")
		if !ok || len(f.Values) != 1 {
			blocks = append(blocks, f)
			continue
		}
		if tags == nil {
			tags = map[string]string{}
		}
		tags[key] = f.Values[0]
	}
	r, _ := g.newRecord(address, g.Name, resourceType)
	r.set(fields{"ids": idsOf(found), "tags": tags})
	return r.Filtered(blocks...)
}

// Filtered sets the filter blocks of a lookup.
func (r Resource) Filtered(filters ...Filter) Resource {
	var blocks []fields
	for _, f := range filters {
		blocks = append(blocks, fields{"name": f.Name, "values": sorted(f.Values)})
	}
	return r.With("filter", blocks)
}

// Record snapshots an aws_vpc_endpoint. A managed one has subnet_configuration,
// which Without or Provider5 drops.
func (e *Endpoint) Record(address string) Resource {
	defer e.rlock()()
	r, data := e.record(e.Owner, address, "aws_vpc_endpoint")
	r.set(fields{
		"owner_id": e.Owner.Account, "vpc_id": e.VPC.ID, "service_name": e.Service, "vpc_endpoint_type": e.Type,
		"state": e.state, "ip_address_type": e.addressType(), "subnet_ids": e.subnetIDs(), "network_interface_ids": idsOf(e.enis),
		"private_dns_enabled": e.privateDNS, "requester_managed": false, "policy": e.policyDocument(),
		"route_table_ids": idsOf(e.routeTables), "security_group_ids": idsOf(e.securityGroups),
	})
	names := []fields{}
	for _, name := range e.dnsNames() {
		names = append(names, fields{"dns_name": name})
	}
	r.set(fields{"dns_entry": names})
	if !data {
		configuration := []fields{}
		for _, eni := range e.enis {
			configuration = append(configuration, fields{"subnet_id": eni.Subnet.ID, "ipv4": eni.IP, "ipv6": first(eni.v6)})
		}
		r.set(fields{"subnet_configuration": configuration})
		r.identity = e.recordedIdentity()
	}
	return r
}

// RecordAssociation records an aws_vpc_endpoint_subnet_association, whether or
// not the endpoint is in the subnet.
func (e *Endpoint) RecordAssociation(address string, s *Subnet) Resource {
	id := fmt.Sprintf("a-%s%d", e.ID, scramble(s.seq)>>32)
	r, _ := e.Owner.newRecord(address, id, "aws_vpc_endpoint_subnet_association")
	r.set(fields{"vpc_endpoint_id": e.ID, "subnet_id": s.ID})
	return r
}

// Record snapshots an aws_network_interface.
func (e *ENI) Record(address string) Resource {
	defer e.rlock()()
	r, data := e.record(e.Owner, address, "aws_network_interface")
	r.set(fields{
		"owner_id": e.Owner.Account, "subnet_id": e.Subnet.ID, "description": e.description, "interface_type": e.kind,
		"mac_address": e.mac(), "private_ip": e.IP, "private_ips": sorted(e.v4), "ipv6_addresses": sorted(e.v6),
		"security_groups": idsOf(e.securityGroups), "attachment": []fields{},
	})
	attachment := fields{"attachment_id": e.attachmentID, "device_index": e.deviceIndex}
	if data {
		r.set(fields{"vpc_id": e.Subnet.VPC.ID, "availability_zone": e.Owner.zoneName(e.Subnet.zone)})
		attachment["instance_id"], attachment["instance_owner_id"] = e.instanceID(), "amazon-aws"
		if e.instance != nil {
			attachment["instance_owner_id"] = e.instance.Owner.Account
		}
	} else {
		r.set(fields{
			"private_ip_list": slices.Clone(e.v4), "private_ips_count": len(e.v4) - 1, "source_dest_check": !e.noSourceDestCheck,
			"ipv6_address_list": append([]string{}, e.v6...), "ipv6_address_count": len(e.v6),
			"ipv4_prefixes": cidrs(e.prefixes, false), "ipv6_prefixes": cidrs(e.prefixes, true),
		})
		attachment["instance"] = e.instanceID()
	}
	if e.attachmentID != "" {
		r.set(fields{"attachment": []fields{attachment}})
	}
	return r
}

// RecordAttachment snapshots the aws_network_interface_attachment of an
// interface that is attached to an instance.
func (e *ENI) RecordAttachment(address string) Resource {
	defer e.rlock()()
	if e.instance == nil {
		misuse("%s is attached to no instance", e.ID)
	}
	r, _ := e.Owner.newRecord(address, e.attachmentID, "aws_network_interface_attachment")
	r.set(fields{
		"attachment_id": e.attachmentID, "network_interface_id": e.ID, "instance_id": e.instance.ID,
		"device_index": e.deviceIndex, "status": e.attachmentStatus,
	})
	return r
}

// Record snapshots an aws_instance.
func (i *Instance) Record(address string) Resource {
	defer i.rlock()()
	e := i.ENI
	r, data := i.record(i.Owner, address, "aws_instance")
	r.set(fields{
		"instance_state": i.state, "instance_type": "t3.micro", "subnet_id": e.Subnet.ID, "availability_zone": i.Owner.zoneName(e.Subnet.zone),
		"private_ip": i.IP, "secondary_private_ips": sorted(e.v4[1:]), "ipv6_addresses": sorted(e.v6), "source_dest_check": !e.noSourceDestCheck,
		"vpc_security_group_ids": idsOf(e.securityGroups), "public_ip": e.publicIP,
	})
	if data {
		r.set(fields{"network_interface_id": e.ID})
		return r
	}
	r.set(fields{
		"primary_network_interface_id": e.ID, "network_interface": []fields{},
		"primary_network_interface": []fields{{"network_interface_id": e.ID, "delete_on_termination": true}},
	})
	r.identity, r.schemaVersion = i.recordedIdentity(), 2
	return r
}

// Record snapshots an aws_lb_target_group or aws_alb_target_group.
func (tg *TargetGroup) Record(address string) Resource {
	defer tg.rlock()()
	r, data := tg.record(tg.Owner, address, "aws_lb_target_group", "aws_alb_target_group")
	r.set(fields{
		"name": tg.Name, "arn_suffix": strings.TrimPrefix(tg.ARN, tg.Owner.arn(serviceELB, "")), "target_type": tg.kind,
		"port": tg.Port, "protocol": "TCP", "vpc_id": tg.VPC.ID, "ip_address_type": tg.addressType, "deregistration_delay": "300",
		"health_check": []fields{{"enabled": !tg.noHealthCheck, "port": tg.checkedPort(), "protocol": tg.healthProtocol,
			"path": tg.healthPath, "matcher": tg.healthMatcher}},

		"load_balancer_arns": idsOf(tg.balancers), "preserve_client_ip": strconv.FormatBool(tg.preserveClientIP),
	})
	if tg.kind == typeLambda {
		r.set(fields{"port": nil, "protocol": nil, "vpc_id": nil})
	}
	if !data {
		r.identity = fields{"arn": tg.ARN}
	}
	return r.Without("filter")
}

// RecordTarget records an aws_lb_target_group_attachment at the group's port,
// whether or not the target is registered.
func (tg *TargetGroup) RecordTarget(address, id string) Resource {
	unlock := tg.rlock()
	t := tg.complete(Target{ID: id})
	unlock()
	return tg.RecordAttachment(address, t)
}

// RecordAttachment is RecordTarget for any port and zone. It records a zero
// port and an empty zone as null, as when the configuration leaves them out.
func (tg *TargetGroup) RecordAttachment(address string, t Target) Resource {
	id := tg.ARN + "," + t.ID
	target := fields{"target_group_arn": tg.ARN, "target_id": t.ID, "port": nil, "availability_zone": nil}
	if t.Port != 0 {
		target["port"], id = t.Port, id+","+strconv.Itoa(t.Port)
	}
	if t.Zone != "" {
		target["availability_zone"], id = t.Zone, id+","+t.Zone
	}
	r, _ := tg.Owner.newRecord(address, id, "aws_lb_target_group_attachment", "aws_alb_target_group_attachment")
	r.set(target)
	target["account_id"], target["region"] = tg.Owner.Account, tg.Owner.Name
	r.identity = target
	return r
}
