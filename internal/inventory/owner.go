package inventory

import (
	"cmp"
	"regexp"
	"strings"
)

// Owner is what an ENI, and so each of its addresses, belongs to.
type Owner struct {
	Kind OwnerKind
	// ID is empty where AWS does not say which one it is, as for a database. A
	// load balancer's is the end of its ARN, such as "app/web/50dc6c495c0c9188".
	ID string
}

// OwnerKind is a sort of owner, as a report names it. It is empty for an ENI that belongs to nothing known.
type OwnerKind string

// The kinds of owner.
const (
	OwnerEndpoint    OwnerKind = "endpoint"
	OwnerInstance    OwnerKind = "instance"
	OwnerBalancer    OwnerKind = "load balancer"
	OwnerDatabase    OwnerKind = "database"
	OwnerBroker      OwnerKind = "broker"
	OwnerCache       OwnerKind = "cache"
	OwnerSearch      OwnerKind = "search domain"
	OwnerCluster     OwnerKind = "EKS control plane"
	OwnerFileSystem  OwnerKind = "file system"
	OwnerResolver    OwnerKind = "Resolver endpoint"
	OwnerNATGateway  OwnerKind = "NAT gateway"
	OwnerDirectory   OwnerKind = "directory"
	OwnerAttachment  OwnerKind = "transit gateway attachment"
	OwnerFunction    OwnerKind = "Lambda function"
	OwnerTask        OwnerKind = "ECS task"
	OwnerReplication OwnerKind = "DMS instance"
	// OwnerService is any other AWS service.
	OwnerService OwnerKind = "AWS service"
)

// Moves reports whether AWS changes which address serves such an owner, as it
// does on a failover, on scaling or in maintenance.
func (k OwnerKind) Moves() bool {
	switch k {
	case OwnerBalancer, OwnerDatabase, OwnerBroker, OwnerCache, OwnerSearch, OwnerCluster, OwnerReplication:
		return true
	}
	return false
}

// String returns a phrase such as "broker b-1234" or "a database", or "" for no owner.
func (o Owner) String() string {
	switch {
	case o.Kind == "":
		return ""
	case o.ID != "":
		return string(o.Kind) + " " + o.ID
	case strings.ContainsAny(string(o.Kind[:1]), "aeiouAEIOU"):
		return "an " + string(o.Kind)
	}
	return "a " + string(o.Kind)
}

// ENITraits holds what EC2 says of an ENI that can show its owner.
type ENITraits struct {
	Description, InterfaceType, Requester string
	RequesterManaged                      bool
	// Instance is the instance that it is attached to.
	Instance string
}

// ownerDescriptions holds the descriptions that AWS services give their ENIs. A pattern's group is the owner's ID.
var ownerDescriptions = []struct {
	kind    OwnerKind
	pattern *regexp.Regexp
}{
	{OwnerBalancer, regexp.MustCompile(`^ELB ((?:app|net|gwy)/[\w-]+/[0-9a-zA-Z]+)$`)},
	{OwnerDatabase, regexp.MustCompile(`^(?:RDS|Redshift)NetworkInterface$`)},
	{OwnerDatabase, regexp.MustCompile(`^Network interface for DBProxy ([\w-]+)$`)},
	{OwnerBroker, regexp.MustCompile(`Amazon MSK network interface(?: for cluster (arn:aws[\w:/-]+))?`)},
	{OwnerBroker, regexp.MustCompile(`^Amazon MQ network interface(?: for broker (b-[0-9a-f-]+))?`)},
	// What follows names a node or a subnet group, which a failover changes.
	{OwnerCache, regexp.MustCompile(`^ElastiCache[ +]`)},
	{OwnerSearch, regexp.MustCompile(`^ES ([a-z][a-z0-9-]+)$`)},
	{OwnerCluster, regexp.MustCompile(`^Amazon EKS ([\w-]+)$`)},
	{OwnerFileSystem, regexp.MustCompile(`^(?:EFS m|M)ount target .*?(fs-[0-9a-f]+)`)},
	{OwnerResolver, regexp.MustCompile(`^Route 53 Resolver: (rslvr-[a-z]+-[0-9a-z]+)`)},
	{OwnerNATGateway, regexp.MustCompile(`^Interface for NAT Gateway (nat-[0-9a-f]+)`)},
	{OwnerDirectory, regexp.MustCompile(`^AWS created network interface for directory (d-[0-9a-f]+)`)},
	{OwnerAttachment, regexp.MustCompile(`^Network Interface for Transit Gateway Attachment (tgw-attach-[0-9a-f]+)`)},
	{OwnerFunction, regexp.MustCompile(`^AWS Lambda VPC ENI`)},
	{OwnerTask, regexp.MustCompile(`^arn:aws[a-z-]*:ecs:`)},
	{OwnerReplication, regexp.MustCompile(`^DMSNetworkInterface$`)},
}

var (
	ownerOfInterfaceType = map[string]OwnerKind{
		"vpc_endpoint": OwnerEndpoint, "gateway_load_balancer_endpoint": OwnerEndpoint,
		"load_balancer": OwnerBalancer, "network_load_balancer": OwnerBalancer, "gateway_load_balancer": OwnerBalancer,
		"nat_gateway": OwnerNATGateway, "natGateway": OwnerNATGateway, "transit_gateway": OwnerAttachment,
		"lambda": OwnerFunction, "efs": OwnerFileSystem,
	}
	ownerOfRequester = map[string]OwnerKind{
		"amazon-elb": OwnerBalancer, "amazon-rds": OwnerDatabase, "amazon-redshift": OwnerDatabase,
		"amazon-elasticache": OwnerCache, "amazon-elasticsearch": OwnerSearch,
	}
)

// OwnerOfENI names the owner of a live or recorded ENI. Of a description, it keeps only the owner's ID.
func OwnerOfENI(t ENITraits) Owner {
	if id := DescribedEndpoint(t.Description); id != "" {
		return Owner{OwnerEndpoint, id}
	}
	for _, d := range ownerDescriptions {
		if t.Description == "" {
			break
		}
		if m := d.pattern.FindStringSubmatch(t.Description); m != nil {
			return Owner{d.kind, strings.Join(m[1:], "")}
		}
	}
	switch kind := cmp.Or(ownerOfInterfaceType[t.InterfaceType], ownerOfRequester[t.Requester]); {
	case kind != "":
		return Owner{Kind: kind}
	case t.Instance != "":
		return Owner{OwnerInstance, t.Instance}
	case t.RequesterManaged:
		return Owner{Kind: OwnerService}
	}
	return Owner{}
}
