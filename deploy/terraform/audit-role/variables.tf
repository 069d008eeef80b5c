variable "name" {
  description = "Name of the role: the configuration's role_name."
  type        = string
  default     = "enidrift-audit"
}

variable "workload_role_arn" {
  description = "The role that enidrift runs as. It need not exist yet."
  type        = string

  validation {
    condition     = can(regex("^arn:[^:]+:iam::[0-9]{12}:role/.+", var.workload_role_arn))
    error_message = "Give a role's ARN: arn:aws:iam::ACCOUNT:role/NAME."
  }
}

variable "external_id" {
  description = "If set, enidrift must present it: the configuration's external_id."
  type        = string
  default     = null
}

variable "states" {
  description = "State buckets in this account, if the configuration's buckets name this role for them."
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
