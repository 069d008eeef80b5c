# The targets are copies of an endpoint's addresses, in a variable. With -var moved=true
# that endpoint moves, and a subnet is replaced under a second one and destroyed under a third.
variable "addresses" {
  type    = list(string)
  default = []
}

variable "moved" {
  type    = bool
  default = false
}

resource "aws_vpc" "main" {
  cidr_block = "10.26.0.0/16"
}

resource "aws_subnet" "private" {
  count             = 3
  vpc_id            = aws_vpc.main.id
  cidr_block        = cidrsubnet(aws_vpc.main.cidr_block, 8, count.index)
  availability_zone = "us-east-1${["a", "b", "c"][count.index]}"
}

resource "aws_vpc_endpoint" "api" {
  vpc_id            = aws_vpc.main.id
  service_name      = "com.amazonaws.us-east-1.execute-api"
  vpc_endpoint_type = "Interface"
  subnet_ids        = [aws_subnet.private[var.moved ? 1 : 0].id]
}

resource "aws_lb_target_group" "api" {
  name_prefix = "api"
  vpc_id      = aws_vpc.main.id
  target_type = "ip"
  protocol    = "TCP"
  port        = 443
}

resource "aws_lb_target_group_attachment" "api" {
  count            = length(var.addresses)
  target_group_arn = aws_lb_target_group.api.arn
  target_id        = var.addresses[count.index]
}

resource "aws_subnet" "resized" {
  vpc_id            = aws_vpc.main.id
  cidr_block        = var.moved ? "10.26.8.0/23" : "10.26.8.0/24"
  availability_zone = "us-east-1c"
}

resource "aws_vpc_endpoint" "queue" {
  vpc_id            = aws_vpc.main.id
  service_name      = "com.amazonaws.us-east-1.sqs"
  vpc_endpoint_type = "Interface"
  subnet_ids        = [aws_subnet.resized.id]
}

resource "aws_subnet" "retired" {
  count             = var.moved ? 0 : 1
  vpc_id            = aws_vpc.main.id
  cidr_block        = "10.26.12.0/24"
  availability_zone = "us-east-1d"
}

resource "aws_vpc_endpoint" "logs" {
  vpc_id            = aws_vpc.main.id
  service_name      = "com.amazonaws.us-east-1.logs"
  vpc_endpoint_type = "Interface"
  subnet_ids        = concat([aws_subnet.private[2].id], aws_subnet.retired[*].id)
}

output "group" {
  value = aws_lb_target_group.api.arn
}

output "address" {
  value = one(aws_vpc_endpoint.api.subnet_configuration).ipv4
}
