# Lookups that work once everything exists, and fail when a subnet is added.
variable "size" {
  type    = number
  default = 1
}

locals {
  cidrs = [for i in range(var.size) : cidrsubnet("10.26.0.0/16", 8, i)]
  enis  = aws_vpc_endpoint.api.network_interface_ids
}

resource "aws_vpc" "main" {
  cidr_block = "10.26.0.0/16"
}

resource "aws_subnet" "app" {
  count             = var.size
  vpc_id            = aws_vpc.main.id
  cidr_block        = local.cidrs[count.index]
  availability_zone = "us-east-1${["a", "b"][count.index]}"
}

data "aws_subnet" "by_cidr" {
  count      = var.size
  vpc_id     = aws_vpc.main.id
  cidr_block = local.cidrs[count.index]
}

resource "aws_vpc_endpoint" "api" {
  vpc_id            = aws_vpc.main.id
  service_name      = "com.amazonaws.us-east-1.execute-api"
  vpc_endpoint_type = "Interface"
  subnet_ids        = aws_subnet.app[*].id
}

data "aws_network_interface" "api" {
  for_each = local.enis
  id       = each.key
}

resource "aws_lb_target_group" "api" {
  name_prefix = "api"
  vpc_id      = aws_vpc.main.id
  target_type = "ip"
  protocol    = "TCP"
  port        = 443
}

resource "aws_lb_target_group_attachment" "api" {
  for_each         = data.aws_network_interface.api
  target_group_arn = aws_lb_target_group.api.arn
  target_id        = each.value.private_ip
}
