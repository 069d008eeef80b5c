# With -var moved=true, every ENI and every target is replaced.
variable "moved" {
  type    = bool
  default = false
}

resource "aws_vpc_endpoint" "api" {
  vpc_id            = aws_vpc.main.id
  service_name      = "com.amazonaws.us-east-1.execute-api"
  vpc_endpoint_type = "Interface"
  subnet_ids        = slice(aws_subnet.private[*].id, var.moved ? 2 : 0, var.moved ? 4 : 2)
}

data "aws_network_interface" "api" {
  count = 2
  id    = sort(aws_vpc_endpoint.api.network_interface_ids)[count.index]
}

resource "aws_lb_target_group_attachment" "api" {
  count            = 2
  target_group_arn = aws_lb_target_group.this["api"].arn
  target_id        = data.aws_network_interface.api[count.index].private_ip
}

resource "aws_vpc_endpoint" "queue" {
  vpc_id            = aws_vpc.main.id
  service_name      = "com.amazonaws.us-east-1.sqs"
  vpc_endpoint_type = "Interface"
  subnet_ids        = [aws_subnet.private[var.moved ? 2 : 0].id]
}

resource "aws_ec2_tag" "queue" {
  resource_id = one(aws_vpc_endpoint.queue.network_interface_ids)
  key         = "Name"
  value       = "queue"
}

resource "aws_lb_target_group_attachment" "legacy" {
  for_each         = toset([var.moved ? "10.24.1.99" : "10.24.0.99"])
  target_group_arn = aws_lb_target_group.this["legacy"].arn
  target_id        = each.key
}
