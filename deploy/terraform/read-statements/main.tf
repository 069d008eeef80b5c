# The read-only policy statements that workload-role and audit-role share. It creates nothing.

terraform {
  required_version = ">= 1.3"
}

variable "partition" {
  description = "The AWS partition of the buckets."
  type        = string
}

variable "states" {
  description = "Where the states are; see the calling module."
  type = list(object({
    bucket                 = string
    prefix                 = string
    workspace_key_prefix   = string
    lock_table_arn         = string
    lock_table_kms_key_arn = string
    kms_key_arn            = string
  }))

  validation {
    condition     = alltrue([for s in var.states : can(regex("^[A-Za-z0-9._-]+$", s.bucket)) && !startswith(s.prefix, "/")])
    error_message = "Give each bucket by name, without s3:// or an ARN, and each prefix without a leading slash."
  }
}

variable "checks" {
  description = "The mode of each optional check; see the calling module."
  type        = map(string)

  validation {
    condition = alltrue([for check, mode in var.checks :
      contains(["listeners", "dns", "routes", "services", "firewall", "changes"], check) && contains(["auto", "required", "off"], lower(mode))
    ])
    error_message = "The checks are listeners, dns, routes, services, firewall and changes. Each is auto, required or off."
  }
}

locals {
  s3 = "arn:${var.partition}:s3:::"

  check_actions = {
    listeners = [
      "autoscaling:DescribeAutoScalingGroups",
      "elasticloadbalancing:DescribeListeners",
      "elasticloadbalancing:DescribeLoadBalancerAttributes",
      "elasticloadbalancing:DescribeRules",
      "elasticloadbalancing:DescribeTargetGroupAttributes",
    ]
    dns = [
      "ec2:DescribeVpcAttribute",
      "route53:GetHostedZone",
      "route53:ListHostedZones",
      "route53:ListResourceRecordSets",
      "route53resolver:ListResolverEndpoints",
      "route53resolver:ListResolverRuleAssociations",
      "route53resolver:ListResolverRules",
    ]
    routes = [
      "ec2:DescribeEgressOnlyInternetGateways",
      "ec2:DescribeInternetGateways",
      "ec2:DescribeNatGateways",
      "ec2:DescribeRouteTables",
      "ec2:DescribeVpcPeeringConnections",
      "ec2:GetTransitGatewayRouteTableAssociations",
      "ec2:GetTransitGatewayRouteTablePropagations",
    ]
    services = ["ec2:DescribeVpcEndpointServiceConfigurations"]
    firewall = ["ec2:DescribeNetworkAcls", "ec2:DescribeSecurityGroups", "ec2:GetManagedPrefixListEntries"]
    changes  = ["cloudtrail:LookupEvents"]
  }

  statements = [
    {
      Sid = "ReadNetwork"
      Action = [
        "ec2:DescribeInstances",
        "ec2:DescribeNetworkInterfaces",
        "ec2:DescribeSubnets",
        "ec2:DescribeTransitGatewayAttachments",
        "ec2:DescribeTransitGatewayRouteTables",
        "ec2:DescribeTransitGatewayVpcAttachments",
        "ec2:DescribeTransitGateways",
        "ec2:DescribeVpcEndpoints",
        "ec2:DescribeVpcs",
        "ec2:SearchTransitGatewayRoutes",
        "elasticloadbalancing:DescribeLoadBalancers",
        "elasticloadbalancing:DescribeTags",
        "elasticloadbalancing:DescribeTargetGroups",
        "elasticloadbalancing:DescribeTargetHealth",
      ]
      Resource = ["*"]
    },
    {
      Sid      = "ReadForChecks"
      Action   = flatten([for check, actions in local.check_actions : actions if lower(lookup(var.checks, check, "auto")) != "off"])
      Resource = ["*"]
    },
    {
      # No prefix condition: without s3:ListBucket, S3 answers 403 for a missing key, not 404.
      Sid      = "ListStates"
      Action   = ["s3:ListBucket"]
      Resource = [for s in var.states : "${local.s3}${s.bucket}"]
    },
    {
      # Workspaces other than the default are at <workspace_key_prefix>/<workspace>/<key>.
      Sid    = "ReadStates"
      Action = ["s3:GetObject"]
      Resource = flatten([for s in var.states : s.prefix == "" ? ["${local.s3}${s.bucket}/*"] : [
        "${local.s3}${s.bucket}/${s.prefix}*",
        "${local.s3}${s.bucket}/${join("/", compact([s.workspace_key_prefix, "*", s.prefix]))}*",
      ]])
    },
    {
      Sid      = "ReadLocks"
      Action   = ["dynamodb:BatchGetItem"]
      Resource = [for s in var.states : s.lock_table_arn if s.lock_table_arn != null]
    },
    {
      Sid      = "DecryptLocks"
      Action   = ["kms:Decrypt"]
      Resource = [for s in var.states : s.lock_table_kms_key_arn if s.lock_table_kms_key_arn != null]
    },
    {
      Sid      = "DecryptStates"
      Action   = ["kms:Decrypt"]
      Resource = [for s in var.states : s.kms_key_arn if s.kms_key_arn != null]
    },
  ]
}

output "statements" {
  description = "IAM statements, ready for jsonencode."
  value = [
    for s in local.statements : merge(s, { Effect = "Allow", Resource = distinct(s.Resource) })
    if length(s.Action) > 0 && length(s.Resource) > 0
  ]
}
