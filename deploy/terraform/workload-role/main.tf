# The role that enidrift's pod runs as. It audits its own account, reads the states, keeps the
# alert memory, and assumes an audit-role in each other account.

data "aws_partition" "current" {}

module "read" {
  source    = "../read-statements"
  partition = data.aws_partition.current.partition
  states    = var.states
  checks    = var.checks
}

locals {
  s3 = "arn:${data.aws_partition.current.partition}:s3:::"

  # Each optional input as a list of none or one, to be used in for expressions.
  irsa         = var.irsa[*]
  pod_identity = var.pod_identity[*]
  memory       = var.memory[*]

  trust = concat(
    [for i in local.irsa : {
      Sid       = "IRSA"
      Effect    = "Allow"
      Principal = { Federated = i.oidc_provider_arn }
      Action    = ["sts:AssumeRoleWithWebIdentity"]
      Condition = { StringEquals = {
        "${split(":oidc-provider/", i.oidc_provider_arn)[1]}:aud" = "sts.amazonaws.com"
        "${split(":oidc-provider/", i.oidc_provider_arn)[1]}:sub" = "system:serviceaccount:${var.namespace}:${var.service_account}"
      } }
    }],
    [for p in local.pod_identity : {
      Sid       = "PodIdentity"
      Effect    = "Allow"
      Principal = { Service = "pods.eks.amazonaws.com" }
      Action    = ["sts:AssumeRole", "sts:TagSession"]
      Condition = { StringEquals = {
        "aws:RequestTag/eks-cluster-arn"            = p.cluster_arn
        "aws:RequestTag/kubernetes-namespace"       = var.namespace
        "aws:RequestTag/kubernetes-service-account" = var.service_account
      } }
    }],
  )

  statements = [
    {
      Sid      = "KeepMemory"
      Action   = ["s3:GetObject", "s3:PutObject"]
      Resource = [for m in local.memory : "${local.s3}${m.bucket}/${m.key}"]
    },
    {
      # Without it, S3 answers 403 on the first run, when the object does not exist yet.
      Sid      = "FindMemory"
      Action   = ["s3:ListBucket"]
      Resource = [for m in local.memory : "${local.s3}${m.bucket}"]
    },
    {
      Sid      = "EncryptMemory"
      Action   = ["kms:Decrypt", "kms:GenerateDataKey"]
      Resource = [for m in local.memory : m.kms_key_arn if m.kms_key_arn != null]
    },
    {
      Sid      = "DecryptOpenTofuStates"
      Action   = ["kms:Decrypt"]
      Resource = var.encryption_key_arns
    },
    {
      # Pod Identity's session tags are transitive, so each further hop needs sts:TagSession.
      Sid      = "AssumeAuditRoles"
      Action   = concat(["sts:AssumeRole"], [for _ in local.pod_identity : "sts:TagSession"])
      Resource = var.audit_role_arns
    },
  ]
}

resource "aws_iam_role" "this" {
  name                 = var.name
  description          = "Runs enidrift"
  assume_role_policy   = jsonencode({ Version = "2012-10-17", Statement = local.trust })
  permissions_boundary = var.permissions_boundary
  tags                 = var.tags

  lifecycle {
    precondition {
      condition     = length(local.trust) > 0
      error_message = "Set irsa or pod_identity: nothing could assume the role."
    }
  }
}

resource "aws_iam_role_policy" "this" {
  name = "enidrift"
  role = aws_iam_role.this.id
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = concat(
      module.read.statements,
      [for s in local.statements : merge(s, { Effect = "Allow" }) if length(s.Resource) > 0],
    )
  })
}
