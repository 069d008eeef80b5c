# Four endpoints behind target groups, each written another way. All follow var.zones.
variable "zones" {
  type    = list(string)
  default = ["a", "b"]
}

variable "all_zones" {
  type    = list(string)
  default = ["a", "b", "c", "d"]
}

variable "revision" { default = "1" }

resource "aws_vpc" "main" {
  cidr_block = "10.21.0.0/16"
}

resource "aws_subnet" "private" {
  for_each          = toset(var.all_zones)
  vpc_id            = aws_vpc.main.id
  cidr_block        = "10.21.${index(var.all_zones, each.key)}.0/24"
  availability_zone = "us-east-1${each.key}"
}

module "locals" {
  source   = "./locals"
  vpc_id   = aws_vpc.main.id
  subnets  = [for zone in var.zones : aws_subnet.private[zone].id]
  revision = var.revision
}

module "nested" {
  source   = "./nested"
  for_each = toset(["blue"])
  vpc_id   = aws_vpc.main.id
  subnets  = { for zone in var.zones : zone => aws_subnet.private[zone].id }
  revision = var.revision
}

module "create_first" {
  source   = "./create-first"
  vpc_id   = aws_vpc.main.id
  subnets  = { for zone in var.zones : zone => aws_subnet.private[zone].id }
  revision = var.revision
}

# No targets: only a tag on each ENI. It spans every subnet, so it can only grow.
resource "aws_vpc_endpoint" "wide" {
  vpc_id            = aws_vpc.main.id
  service_name      = "com.amazonaws.us-east-1.sqs"
  vpc_endpoint_type = "Interface"
  subnet_ids        = values(aws_subnet.private)[*].id
}

resource "aws_ec2_tag" "wide" {
  count       = 2
  resource_id = sort(aws_vpc_endpoint.wide.network_interface_ids)[count.index]
  key         = "Name"
  value       = "wide"
}

output "create_first" {
  value = module.create_first.group
}
