package tfstate

import (
	"bytes"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/tfaddr"
)

// noteDependencies reads a JSON list of addresses. The lists are long and repeat, so each is parsed once.
// kind is "" if the instance's type is not known yet.
func (b *builder) noteDependencies(kind string, in *instance, list []byte, relative bool) {
	if in.attributesRead && (!in.yieldsRecords() || len(in.found) == 0 && recorders[kind].holdsOnly) {
		return
	}
	lists := b.dependencies
	if relative {
		lists = b.relativeDependencies
	}
	parsed, seen := lists[string(list)]
	if !seen {
		parsed = b.parseDependencies(list, relative)
		lists[string(list)] = parsed
	}
	// Terraform 0.12 can write both kinds of list, and the absolute one is the fuller.
	if parsed != nil && (in.dependencies == nil || !relative) {
		in.dependencies = parsed
	}
}

func (b *builder) parseDependencies(list []byte, relative bool) *inventory.Dependencies {
	d := inventory.Dependencies{Relative: relative}
	for rest := list; ; {
		var quoted []byte
		if quoted, rest = nextString(rest); quoted == nil {
			break
		}
		entry, seen := b.dependencyOf[string(quoted)]
		if !seen {
			entry = readDependency(string(unquote(quoted)))
			b.dependencyOf[string(quoted)] = entry
		}
		if entry.block != "" {
			d.Blocks, d.YieldAddress = append(d.Blocks, entry.block), d.YieldAddress || entry.yieldsAddress
		}
	}
	if d.Blocks == nil {
		return nil
	}
	d.Blocks = inventory.Sorted(d.Blocks)
	return &d
}

// nextString returns the first string in valid JSON, with its quotes, and what follows it.
func nextString(text []byte) (quoted, rest []byte) {
	start := bytes.IndexByte(text, '"')
	if start < 0 {
		return nil, nil
	}
	for end := start + 1; end < len(text); end++ {
		switch text[end] {
		case '\\':
			end++
		case '"':
			return text[start : end+1], text[end+1:]
		}
	}
	return nil, nil
}

// dependency is one entry in a list of dependencies. Its block is empty if it does not matter.
type dependency struct {
	block         string
	yieldsAddress bool
}

func readDependency(address string) dependency {
	// Format 3 ends an address with ".*" or an index.
	block := tfaddr.BlockOf(address)
	if dot := strings.LastIndexByte(block, '.'); dot > 0 && strings.Trim(block[dot+1:], "*0123456789") == "" {
		block = block[:dot]
	}
	kind := tfaddr.TypeOf(block)
	// Each module takes two parts of an address, and so does a managed resource.
	isLookup := strings.Count(block, ".")%2 == 0
	if yields := yieldsAddress(kind, isLookup); yields || isLookup || isRecorded(kind) {
		return dependency{block, yields}
	}
	return dependency{}
}

// yieldsAddress reports whether a resource of this type could supply an address
// or a target's ID. It errs towards yes, so that a value is not wrongly called
// hard-coded. kind is "" for a whole module.
func yieldsAddress(kind string, isLookup bool) bool {
	switch kind {
	case "aws_network_interface", "aws_vpc_endpoint", "aws_spot_instance_request", "aws_eip", "aws_route53_record", "aws_ssm_parameter",
		"aws_cloudformation_stack", "aws_secretsmanager_secret_version", "aws_lambda_invocation", "aws_lambda_function", "aws_lambda_alias":
		return true
	case "aws_availability_zones", "aws_availability_zone", "aws_region", "aws_partition", "aws_caller_identity", "aws_default_tags",
		"aws_vpc", "aws_vpcs", "aws_subnet", "aws_subnets", "aws_subnet_ids", "aws_security_group", "aws_security_groups",
		"aws_lb_target_group", "aws_alb_target_group", "aws_lb_listener", "aws_alb_listener", "aws_vpc_endpoint_service",
		"aws_route_table", "aws_route_tables", "aws_route53_zone", "aws_ami", "aws_acm_certificate":
		return false
	}
	for _, prefix := range [...]string{"aws_iam_", "aws_kms_", "aws_ec2_transit_gateway", "random_", "time_", "tls_"} {
		if strings.HasPrefix(kind, prefix) {
			return false
		}
	}
	return isLookup || !strings.HasPrefix(kind, "aws_") || ownerKindOf(kind) != ""
}
