variable "vpc_id" {}
variable "subnets" {}
variable "revision" {}

resource "aws_vpc_endpoint" "api" {
  vpc_id            = var.vpc_id
  service_name      = "com.amazonaws.us-east-1.execute-api"
  vpc_endpoint_type = "Interface"
  subnet_ids        = values(var.subnets)
  tags              = { Revision = var.revision }
}

data "aws_network_interface" "api" {
  for_each = toset(["0", "1"])
  id       = sort(aws_vpc_endpoint.api.network_interface_ids)[each.key]
}

output "addresses" {
  value = { for key, eni in data.aws_network_interface.api : key => eni.private_ip }
}
