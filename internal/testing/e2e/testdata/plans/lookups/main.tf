# A first plan that succeeds, of an apply that would not. Blocks named "fine…" must not be blamed.
variable "secret_cidr" {
  default   = "10.23.77.0/24"
  sensitive = true
}

variable "secret_eni" {
  default   = "eni-05ec2e75ec2e75ec2"
  sensitive = true
}

locals {
  cidrs   = ["10.23.1.0/24"]
  created = aws_subnet.app[*].cidr_block
  group   = "arn:aws:elasticloadbalancing:us-east-1:123456789012:targetgroup/api/0123456789abcdef"
}

resource "aws_vpc" "main" {
  cidr_block = "10.23.0.0/16"
}

resource "aws_vpc" "twin" {
  cidr_block = "10.23.0.0/16"
}

resource "aws_subnet" "app" {
  count      = length(local.cidrs)
  vpc_id     = aws_vpc.main.id
  cidr_block = local.cidrs[count.index]
  tags       = { Tier = "app" }
}

resource "aws_subnet" "secret" {
  vpc_id     = aws_vpc.main.id
  cidr_block = var.secret_cidr
}

data "aws_subnet" "through_local" {
  vpc_id     = aws_vpc.main.id
  cidr_block = local.cidrs[0]
}

data "aws_subnet" "secret" {
  vpc_id     = aws_vpc.main.id
  cidr_block = var.secret_cidr
}

data "aws_subnets" "by_tag" {
  tags = { Tier = "app" }
  filter {
    name   = "vpc-id"
    values = [aws_vpc.main.id]
  }
}

data "aws_subnets" "read_too_early" {
  filter {
    name   = "cidr-block"
    values = ["10.23.1.0/24"]
  }
}

module "finder" {
  source = "./finder"
  vpc_id = aws_vpc.main.id
  cidr   = "10.23.1.0/24"
}

module "fine_by_reference" {
  source = "./finder"
  vpc_id = aws_vpc.main.id
  cidr   = aws_subnet.app[0].cidr_block
}

module "fine_by_depends_on" {
  source     = "./finder"
  vpc_id     = aws_vpc.main.id
  cidr       = "10.23.1.0/24"
  depends_on = [aws_subnet.app]
}

data "aws_subnet" "fine_through_local" {
  vpc_id     = aws_vpc.main.id
  cidr_block = local.created[0]
}

data "aws_subnet" "fine_in_another_vpc" {
  vpc_id     = aws_vpc.twin.id
  cidr_block = "10.23.1.0/24"
}

resource "aws_network_interface" "app" {
  count     = 1
  subnet_id = aws_subnet.app[0].id
}

module "target" {
  source = "./target"
  group  = local.group
  id     = aws_network_interface.app[0].id
}

module "fine_target" {
  source = "./target"
  group  = local.group
  id     = aws_network_interface.app[0].private_ip
}

resource "aws_lb_target_group_attachment" "each" {
  for_each         = { for i, eni in aws_network_interface.app : i => eni }
  target_group_arn = local.group
  target_id        = each.value.id
}

resource "aws_lb_target_group_attachment" "fine" {
  for_each         = { for i, eni in aws_network_interface.app : i => eni }
  target_group_arn = local.group
  target_id        = each.value.private_ip
}

resource "aws_lb_target_group_attachment" "secret" {
  target_group_arn = local.group
  target_id        = var.secret_eni
}
