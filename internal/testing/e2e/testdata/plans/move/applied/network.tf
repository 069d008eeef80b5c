resource "aws_vpc" "main" {
  cidr_block = "10.24.0.0/16"
}

resource "aws_subnet" "private" {
  count             = 4
  vpc_id            = aws_vpc.main.id
  cidr_block        = cidrsubnet(aws_vpc.main.cidr_block, 8, count.index)
  availability_zone = "us-east-1${["a", "b", "c", "d"][count.index]}"
}

resource "aws_lb_target_group" "this" {
  for_each    = toset(["api", "legacy"])
  name_prefix = each.key
  vpc_id      = aws_vpc.main.id
  target_type = "ip"
  protocol    = "TCP"
  port        = 443
}

output "api" {
  value = aws_lb_target_group.this["api"].arn
}

output "legacy" {
  value = aws_lb_target_group.this["legacy"].arn
}

# This provider plans the id as unknown, where older ones planned null.
data "aws_ec2_transit_gateway_route_table" "default" {
  filter {
    name   = "transit-gateway-id"
    values = [aws_ec2_transit_gateway.hub.id]
  }
}

resource "aws_ec2_transit_gateway" "hub" {}

resource "aws_ec2_transit_gateway_route" "drop" {
  destination_cidr_block         = "10.99.0.0/16"
  blackhole                      = true
  transit_gateway_route_table_id = data.aws_ec2_transit_gateway_route_table.default.id
}
