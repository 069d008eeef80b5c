# The read-only role that enidrift assumes in an account other than its own.

data "aws_partition" "current" {}

module "read" {
  source    = "../read-statements"
  partition = data.aws_partition.current.partition
  states    = var.states
  checks    = var.checks
}

locals {
  # IAM binds a role named as a principal to its unique ID, and the trust breaks if that role is
  # made again. Trusting its account, on the condition of its ARN, admits the same role and survives.
  workload = {
    Effect    = "Allow"
    Principal = { AWS = "${regex("^arn:[^:]+:iam::[0-9]+", var.workload_role_arn)}:root" }
    Condition = { ArnEquals = { "aws:PrincipalArn" = var.workload_role_arn } }
  }
  external_id = [for id in var.external_id[*] : { StringEquals = { "sts:ExternalId" = id } }]
}

resource "aws_iam_role" "this" {
  name                 = var.name
  description          = "Lets enidrift audit this account"
  permissions_boundary = var.permissions_boundary
  tags                 = var.tags

  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [
      merge(local.workload, {
        Sid       = "Assume"
        Action    = ["sts:AssumeRole"]
        Condition = merge(local.workload.Condition, local.external_id...)
      }),
      # Pod Identity's session tags come along with the call. Alone, this action admits nobody.
      merge(local.workload, { Sid = "KeepSessionTags", Action = ["sts:TagSession"] }),
    ]
  })
}

resource "aws_iam_role_policy" "this" {
  name   = "enidrift"
  role   = aws_iam_role.this.id
  policy = jsonencode({ Version = "2012-10-17", Statement = module.read.statements })
}
