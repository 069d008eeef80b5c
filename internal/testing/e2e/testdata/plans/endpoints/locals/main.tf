variable "vpc_id" {}
variable "subnets" {}
variable "revision" {}

resource "aws_vpc_endpoint" "api" {
  vpc_id            = var.vpc_id
  service_name      = "com.amazonaws.us-east-1.execute-api"
  vpc_endpoint_type = "Interface"
  subnet_ids        = var.subnets
  tags              = { Revision = var.revision }
}

locals {
  enis      = sort(aws_vpc_endpoint.api.network_interface_ids)
  addresses = data.aws_network_interface.api[*].private_ip
}

data "aws_network_interface" "api" {
  count = 2
  id    = local.enis[count.index]
}

resource "aws_lb_target_group" "api" {
  name_prefix = "api"
  vpc_id      = var.vpc_id
  target_type = "ip"
  protocol    = "TCP"
  port        = 443
}

resource "aws_lb_target_group_attachment" "api" {
  count            = 2
  target_group_arn = aws_lb_target_group.api.arn
  target_id        = local.addresses[count.index]
}
