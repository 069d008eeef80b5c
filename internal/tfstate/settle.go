package tfstate

import (
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
)

// source says that the resource at an address can supply a value to others.
type source struct{ value, address string }

// settleImports marks the outputs of remote states that this state uses, and the values that hold them.
func (b *builder) settleImports() {
	imported, held := map[string]bool{}, map[string]bool{}
	for _, ref := range b.state.Refs {
		if ref.Kind == inventory.Unused {
			imported[ref.ID] = true
		}
	}
	for i := range b.state.Refs {
		if ref := &b.state.Refs[i]; imported[ref.ID] && ref.Kind != inventory.Unused {
			held[ref.ID] = true
			if ref.Kind == inventory.Used {
				ref.Kind = inventory.Imported
			}
		}
	}
	for i := range b.state.Refs {
		if ref := &b.state.Refs[i]; ref.Kind == inventory.Unused && held[ref.ID] {
			ref.Kind = inventory.Imported
		}
	}
}

// settleInline decides, where the state shows it, whether an inline value is declared or a mirror.
// It is declared if its resource depends on a record of the value. Otherwise it is a
// mirror if a resource of the kind that changes such arguments declares the same value.
func (b *builder) settleInline() {
	s := b.state
	s.Routes = slices.DeleteFunc(s.Routes, func(r inventory.Route) bool {
		return r.Role == inventory.Inline && b.ownRoutes[[2]string{r.Table, r.Destination}]
	})
	if !slices.ContainsFunc(s.Refs, func(r inventory.Ref) bool { return r.Role == inventory.Inline }) &&
		!slices.ContainsFunc(s.Routes, func(r inventory.Route) bool { return r.Role == inventory.Inline }) {
		return
	}

	suppliers, standalone := b.suppliers(), map[[2]string]bool{}
	for i := range s.Refs {
		if ref := &s.Refs[i]; ref.Role == inventory.Declared {
			if parent := inlineParents[ref.ResourceType()]; parent != "" {
				standalone[[2]string{parent, ref.ID}] = true
			}
		}
	}
	dependsOnSupplier := func(o *inventory.Origin, value string) bool {
		return slices.ContainsFunc(suppliers[value], func(address string) bool { return o.DependsOn(&inventory.Origin{Address: address}) })
	}
	for i := range s.Routes {
		if r := &s.Routes[i]; r.Role == inventory.Inline && dependsOnSupplier(&r.Origin, r.NextHop) {
			r.Role = inventory.Declared
		}
	}
	for i := range s.Refs {
		switch ref := &s.Refs[i]; {
		case ref.Role != inventory.Inline:
		// A dependency on a remote state says little, since it supplies the resource's VPC too.
		case standalone[[2]string{strings.Replace(ref.ResourceType(), "_default_", "_", 1), ref.ID}]:
			ref.Role = inventory.Mirror
		case dependsOnSupplier(ref.Origin, ref.ID):
			ref.Role = inventory.Declared
		}
	}
}

// suppliers returns the addresses of the resources that can supply each value.
func (b *builder) suppliers() map[string][]string {
	suppliers := map[string][]string{}
	for _, src := range b.sources {
		suppliers[src.value] = append(suppliers[src.value], src.address)
	}
	for i := range b.state.Refs {
		if ref := &b.state.Refs[i]; ref.Role == inventory.Own || ref.Role == inventory.Lookup {
			suppliers[ref.ID] = append(suppliers[ref.ID], ref.Address)
		}
	}
	return suppliers
}

// inlineParents maps each type that changes an argument of another resource to that resource's type.
var inlineParents = map[string]string{
	"aws_route":                                 "aws_route_table",
	"aws_autoscaling_attachment":                "aws_autoscaling_group",
	"aws_autoscaling_traffic_source_attachment": "aws_autoscaling_group",
	"aws_security_group_rule":                   "aws_security_group",
	"aws_vpc_security_group_ingress_rule":       "aws_security_group",
	"aws_vpc_security_group_egress_rule":        "aws_security_group",
	"aws_ec2_managed_prefix_list_entry":         "aws_ec2_managed_prefix_list",
	"aws_network_acl_rule":                      "aws_network_acl",
	"aws_network_acl_association":               "aws_network_acl",
	"aws_eip_association":                       "aws_eip",
	"aws_api_gateway_rest_api_policy":           "aws_api_gateway_rest_api",
	"aws_s3_bucket_policy":                      "aws_s3_bucket",
	"aws_s3control_access_point_policy":         "aws_s3_access_point",
	"aws_sqs_queue_policy":                      "aws_sqs_queue",
	"aws_sns_topic_policy":                      "aws_sns_topic",
	"aws_kms_key_policy":                        "aws_kms_key",
	"aws_secretsmanager_secret_policy":          "aws_secretsmanager_secret",
	"aws_iam_role_policy":                       "aws_iam_role",
	"aws_vpc_endpoint_policy":                   "aws_vpc_endpoint",
}

// settleOutputs makes an output a mirror if mirrors in its state hold its value, and nothing else does but a search that lags with them.
func (b *builder) settleOutputs() {
	refs := b.state.Refs
	if !slices.ContainsFunc(refs, func(r inventory.Ref) bool { return r.Attribute.String() == "" }) {
		return
	}
	// roles holds the strongest role that each value has in a resource.
	roles := map[string]inventory.Role{}
	for i := range refs {
		ref := &refs[i]
		if role, seen := roles[ref.ID]; ref.Attribute.String() != "" && !isSearchResult(ref) && (!seen || ref.Role < role) {
			roles[ref.ID] = ref.Role
		}
	}
	for _, src := range b.sources {
		roles[src.value] = inventory.Own
	}
	for i := range refs {
		if role := roles[refs[i].ID]; refs[i].Attribute.String() == "" && role >= inventory.Inline {
			refs[i].Role = role
		}
	}
}

// isSearchResult reports whether a lookup of AWS found a value, rather than asked for it.
func isSearchResult(ref *inventory.Ref) bool {
	return ref.Role == inventory.Lookup && !ref.ByID && ref.Provider.String() != "" && ref.Attribute.String() != "filter"
}

// settleLookups notes what rests on each lookup's answer.
func (b *builder) settleLookups() {
	s := b.state
	if !slices.ContainsFunc(s.Refs, func(r inventory.Ref) bool { return r.Role == inventory.Lookup }) {
		return
	}
	// searched holds the values that a lookup of AWS found. The next plan finds others, and hands those on.
	declared, searched := map[string]bool{}, map[string]bool{}
	for i := range s.Refs {
		switch ref := &s.Refs[i]; {
		case ref.Role == inventory.Declared:
			declared[ref.ID] = true
		case isSearchResult(ref):
			searched[ref.ID] = true
		}
	}
	for i := range s.Targets {
		declared[s.Targets[i].ID] = declared[s.Targets[i].ID] || !s.Targets[i].Deposed
	}
	for i := range s.ENIs {
		if e := &s.ENIs[i]; e.Data {
			for _, addr := range e.Addresses() {
				declared[e.ID] = declared[e.ID] || declared[addr.String()]
			}
			e.ByID, e.Copied = e.ByID && !searched[e.ID], declared[e.ID]
		}
	}
	for i := range s.Instances {
		if in := &s.Instances[i]; in.Data {
			in.ByID = in.ByID && !b.listedInstances[in.ID]
			in.Copied = declared[in.ID] || declared[in.ENI] || declared[in.Address.String()]
			declared[in.ENI] = in.Copied && in.ENI != ""
		}
	}
	for i := range s.OwnedAddresses {
		if a := &s.OwnedAddresses[i]; a.Data && a.ENI != "" && declared[a.Addr.String()] {
			declared[a.ENI] = true
		}
	}
	for i := range s.Refs {
		if ref := &s.Refs[i]; ref.Role == inventory.Lookup {
			ref.ByID, ref.Copied = ref.ByID && !searched[ref.ID], declared[ref.ID]
		}
	}
}
