# The test copies deploy/terraform to ./modules.

module "irsa" {
  source = "./modules/workload-role"
  name   = "iam-irsa"
  irsa   = { oidc_provider_arn = "arn:aws:iam::123456789012:oidc-provider/oidc.invalid/id/ABC" }

  states = [
    {
      bucket         = "states"
      prefix         = "network/"
      lock_table_arn = "arn:aws:dynamodb:us-east-1:123456789012:table/locks"
      kms_key_arn    = "arn:aws:kms:us-east-1:123456789012:key/states"
    },
    { bucket = "states", prefix = "apps/", workspace_key_prefix = "" },
    { bucket = "whole" },
  ]
  memory          = { bucket = "memory", kms_key_arn = "arn:aws:kms:us-east-1:123456789012:key/memory" }
  audit_role_arns = ["arn:aws:iam::*:role/enidrift-audit"]
}

module "pod_identity" {
  source          = "./modules/workload-role"
  name            = "iam-pod-identity"
  pod_identity    = { cluster_arn = "arn:aws:eks:us-east-1:123456789012:cluster/main" }
  namespace       = "audit"
  service_account = "drift"
  audit_role_arns = [module.audit.role_arn]
}

module "audit" {
  source            = "./modules/audit-role"
  name              = "iam-audit"
  workload_role_arn = "arn:aws:iam::012345678901:role/enidrift"
  checks            = { dns = "off", changes = "off", routes = "required" }
}

module "audit_with_external_id" {
  source            = "./modules/audit-role"
  name              = "iam-audit-external-id"
  workload_role_arn = module.irsa.role_arn
  external_id       = "0123"
  states            = [{ bucket = "theirs", lock_table_kms_key_arn = "arn:aws:kms:us-east-1:123456789012:key/locks" }]
}

output "memory" {
  value = module.irsa.memory
}
