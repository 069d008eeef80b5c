resource "aws_vpc_endpoint" "api" {
  vpc_id            = aws_vpc.main.id
  service_name      = "com.amazonaws.us-east-1.execute-api"
  vpc_endpoint_type = "Interface"
  subnet_ids        = [aws_subnet.app.id]
}

resource "aws_lb_target_group_attachment" "api" {
  for_each         = aws_vpc_endpoint.api.network_interface_ids
  target_group_arn = aws_lb_target_group.api.arn
  target_id        = each.value
}

resource "aws_vpc_endpoint" "queue" {
  vpc_id            = aws_vpc.main.id
  service_name      = "com.amazonaws.us-east-1.sqs"
  vpc_endpoint_type = "Interface"
  subnet_ids        = [aws_subnet.app.id]
}

data "aws_network_interface" "queue" {
  for_each = aws_vpc_endpoint.queue.network_interface_ids
  id       = each.value
}

resource "aws_lb_target_group_attachment" "proxy" {
  target_group_arn = aws_lb_target_group.api.arn
  target_id        = aws_network_interface.proxy[0].id
}

resource "aws_lb_target_group_attachment" "literal" {
  target_group_arn = aws_lb_target_group.api.arn
  target_id        = "eni-0123456789abcdef0"
}

data "aws_subnet" "by_cidr" {
  vpc_id     = aws_vpc.main.id
  cidr_block = "10.25.1.0/24"
}

module "finder" {
  source = "./finder"
  vpc_id = aws_vpc.main.id
}

module "pool" {
  source     = "./pool"
  subnet_id  = aws_subnet.app.id
  depends_on = [aws_vpc.main]
}

resource "aws_ec2_tag" "zone" {
  count       = length(data.aws_availability_zones.all.names)
  resource_id = aws_vpc.main.id
  key         = "Zone${count.index}"
  value       = data.aws_availability_zones.all.names[count.index]
}
