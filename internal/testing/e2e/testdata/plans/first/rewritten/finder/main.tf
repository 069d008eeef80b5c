variable "subnet_id" {}

output "subnet_id" {
  value = var.subnet_id
}
