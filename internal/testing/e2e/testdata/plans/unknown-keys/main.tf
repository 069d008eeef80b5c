# A first plan that fails in several places. Blocks named "fine" must not be blamed.
resource "aws_vpc" "main" {
  cidr_block = "10.22.0.0/16"
}

module "endpoint" {
  source = "./endpoint"
  vpc_id = aws_vpc.main.id
}

data "aws_network_interface" "counted" {
  count = length(module.endpoint.enis)
  id    = sort(module.endpoint.enis)[count.index]
}

module "per_eni" {
  source   = "./tag"
  for_each = module.endpoint.enis
  id       = each.key
}

locals {
  enis      = module.endpoint.enis
  addresses = split(",", data.external.addresses.result.list)
}

data "aws_network_interface" "through_local" {
  for_each = local.enis
  id       = each.value
}

data "aws_network_interface" "fine" {
  for_each = { first = sort(module.endpoint.enis)[0] }
  id       = each.value
}

resource "aws_lb_target_group_attachment" "by_address" {
  for_each         = toset(values(data.aws_network_interface.fine)[*].private_ip)
  target_group_arn = "arn:aws:elasticloadbalancing:us-east-1:123456789012:targetgroup/api/0123456789abcdef"
  target_id        = each.key
}

resource "aws_ec2_tag" "fine" {
  for_each    = data.aws_network_interface.through_local
  resource_id = each.value.id
  key         = "Name"
  value       = "api"
}

data "external" "addresses" {
  program    = ["echo", "{\"list\": \"10.22.1.21,10.22.1.22\"}"]
  depends_on = [aws_vpc.main]
}

resource "aws_network_interface" "member" {
  for_each    = toset(local.addresses)
  subnet_id   = "subnet-0123456789abcdef0"
  private_ips = [each.key]
}

data "aws_subnets" "all" {
  filter {
    name   = "vpc-id"
    values = [aws_vpc.main.id]
  }
}

module "per_subnet" {
  source = "./tag"
  count  = length(data.aws_subnets.all.ids)
  id     = data.aws_subnets.all.ids[count.index]
}
