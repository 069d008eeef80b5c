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
  count = length(var.subnets)
  filter {
    name   = "description"
    values = ["VPC Endpoint Interface ${aws_vpc_endpoint.api.id}"]
  }
  filter {
    name   = "subnet-id"
    values = [values(var.subnets)[count.index]]
  }
}

resource "aws_lb_target_group" "api" {
  name_prefix = "api"
  vpc_id      = var.vpc_id
  target_type = "ip"
  protocol    = "TCP"
  port        = 443
}

resource "aws_lb_target_group_attachment" "api" {
  count            = length(var.subnets)
  target_group_arn = aws_lb_target_group.api.arn
  target_id        = data.aws_network_interface.api[count.index].private_ip
  port             = 443
  lifecycle {
    create_before_destroy = true
  }
}

output "group" {
  value = aws_lb_target_group.api.arn
}
