variable "name" {
  description = "Name of the role."
  type        = string
  default     = "enidrift"
}

variable "irsa" {
  description = "Trust a cluster through IRSA, by the ARN of its IAM OIDC provider."
  type        = object({ oidc_provider_arn = string })
  default     = null

  validation {
    condition     = var.irsa == null || can(regex("^arn:[^:]+:iam::[0-9]{12}:oidc-provider/.+", var.irsa.oidc_provider_arn))
    error_message = "Give the provider's ARN (arn:aws:iam::ACCOUNT:oidc-provider/…), not the issuer URL."
  }
}

variable "pod_identity" {
  description = "Trust a cluster through EKS Pod Identity. The association must keep its session tags on."
  type        = object({ cluster_arn = string })
  default     = null

  validation {
    condition     = var.pod_identity == null || can(regex("^arn:[^:]+:eks:[^:]+:[0-9]{12}:cluster/.+", var.pod_identity.cluster_arn))
    error_message = "Give the cluster's ARN (arn:aws:eks:REGION:ACCOUNT:cluster/NAME), not its name."
  }
}

variable "namespace" {
  description = "Namespace of the service account."
  type        = string
  default     = "enidrift"
}

variable "service_account" {
  description = "Name of the service account."
  type        = string
  default     = "enidrift"
}

variable "memory" {
  description = "The S3 object that holds the alert history: the only thing that enidrift may write."
  type = object({
    bucket      = string
    key         = optional(string, "enidrift/memory.json")
    kms_key_arn = optional(string)
  })
  default = null
}

variable "audit_role_arns" {
  description = "Roles that enidrift may assume, in other accounts or for other buckets. An ARN may hold a *."
  type        = list(string)
  default     = []
}

variable "states" {
  description = "The state buckets that this role reads itself, each with its backend's lock table and KMS key."
  type = list(object({
    bucket                 = string
    prefix                 = optional(string, "")
    workspace_key_prefix   = optional(string, "env:")
    lock_table_arn         = optional(string)
    lock_table_kms_key_arn = optional(string)
    kms_key_arn            = optional(string)
  }))
  default = []
}

variable "encryption_key_arns" {
  description = "KMS keys of OpenTofu's aws_kms key provider, for encrypted states that this role reads itself."
  type        = list(string)
  default     = []
}

variable "checks" {
  description = "The configuration's checks, such as { changes = \"off\" }. The role gets the actions of every check that is not off."
  type        = map(string)
  default     = {}
}

variable "permissions_boundary" {
  description = "ARN of the role's permissions boundary."
  type        = string
  default     = null
}

variable "tags" {
  description = "Tags for the role."
  type        = map(string)
  default     = {}
}
