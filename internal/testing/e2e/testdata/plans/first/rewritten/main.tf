locals {
  api_subnets = {
    eni1 = aws_subnet.app.id
  }
  api_addresses = {
    eni1 = cidrhost(aws_subnet.app.cidr_block, 10)
  }
  queue_subnets = {
    eni1 = aws_subnet.app.id
  }
}

resource "aws_vpc_endpoint" "api" {
  vpc_id            = aws_vpc.main.id
  service_name      = "com.amazonaws.us-east-1.execute-api"
  vpc_endpoint_type = "Interface"
  subnet_ids        = values(local.api_subnets)
  dynamic "subnet_configuration" {
    for_each = local.api_addresses
    content {
      subnet_id = local.api_subnets[subnet_configuration.key]
      ipv4      = subnet_configuration.value
    }
  }
}

resource "aws_lb_target_group_attachment" "api" {
  target_group_arn = aws_lb_target_group.api.arn
  for_each         = local.api_addresses
  target_id        = each.value
  depends_on       = [aws_vpc_endpoint.api]
  lifecycle {
    create_before_destroy = true
  }
}

resource "aws_vpc_endpoint" "queue" {
  vpc_id            = aws_vpc.main.id
  service_name      = "com.amazonaws.us-east-1.sqs"
  vpc_endpoint_type = "Interface"
  subnet_ids        = values(local.queue_subnets)
}

data "aws_network_interface" "queue" {
  for_each = local.queue_subnets
  filter {
    name   = "description"
    values = ["VPC Endpoint Interface ${aws_vpc_endpoint.queue.id}"]
  }
  filter {
    name   = "subnet-id"
    values = [each.value]
  }
}

resource "aws_lb_target_group_attachment" "proxy" {
  target_group_arn = aws_lb_target_group.api.arn
  target_id        = aws_network_interface.proxy[0].private_ip
}

data "aws_network_interface" "literal" {
  id = aws_network_interface.proxy[1].id
}

resource "aws_lb_target_group_attachment" "literal" {
  target_group_arn = aws_lb_target_group.api.arn
  target_id        = data.aws_network_interface.literal.private_ip
}

data "aws_subnet" "by_cidr" {
  vpc_id     = aws_vpc.main.id
  cidr_block = "10.25.1.0/24"
  depends_on = [aws_subnet.app]
}

module "finder" {
  source    = "./finder"
  subnet_id = aws_subnet.app.id
}

module "pool" {
  source     = "./pool"
  subnet_id  = aws_subnet.app.id
  depends_on = []
}

resource "aws_ec2_tag" "zone" {
  count       = 2
  resource_id = aws_vpc.main.id
  key         = "Zone${count.index}"
  value       = data.aws_availability_zones.all.names[count.index]
}

resource "aws_ec2_transit_gateway" "hub" {}

resource "aws_ec2_transit_gateway_route" "spoke" {
  destination_cidr_block         = "10.99.0.0/16"
  blackhole                      = true
  transit_gateway_route_table_id = aws_ec2_transit_gateway.hub.association_default_route_table_id
}
