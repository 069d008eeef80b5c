variable "id" {}

resource "aws_ec2_tag" "name" {
  resource_id = var.id
  key         = "Name"
  value       = "api"
}
