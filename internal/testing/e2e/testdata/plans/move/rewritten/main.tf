locals {
  api_subnets = {
    eni1 = aws_subnet.private[2].id
    eni2 = aws_subnet.private[3].id
  }
  api_addresses = {
    eni1 = cidrhost(aws_subnet.private[2].cidr_block, 10)
    eni2 = cidrhost(aws_subnet.private[3].cidr_block, 10)
  }
  queue_subnets = {
    eni1 = aws_subnet.private[2].id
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
  target_group_arn = aws_lb_target_group.this["api"].arn
  for_each         = local.api_addresses
  target_id        = each.value
  depends_on       = [aws_vpc_endpoint.api]
  lifecycle {
    create_before_destroy = true
  }
}

moved {
  from = aws_lb_target_group_attachment.api[0]
  to   = aws_lb_target_group_attachment.api["eni1"]
}

moved {
  from = aws_lb_target_group_attachment.api[1]
  to   = aws_lb_target_group_attachment.api["eni2"]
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

resource "aws_ec2_tag" "queue" {
  for_each    = local.queue_subnets
  resource_id = data.aws_network_interface.queue[each.key].id
  key         = "Name"
  value       = "queue"
}

resource "aws_lb_target_group_attachment" "legacy" {
  for_each         = toset(["10.24.1.99"])
  target_group_arn = aws_lb_target_group.this["legacy"].arn
  target_id        = each.key
  lifecycle {
    create_before_destroy = true
  }
}

moved {
  from = aws_lb_target_group_attachment.legacy["10.24.0.99"]
  to   = aws_lb_target_group_attachment.legacy["10.24.1.99"]
}
