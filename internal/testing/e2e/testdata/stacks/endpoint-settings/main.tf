# An endpoint behind a target group, with settings that are inline and from associations.
# The test adds the load balancer itself, since the provider waits a minute for one.

variable "preserve_client_ip" { default = false }
variable "associate" { default = true }

resource "aws_vpc" "this" {
  cidr_block = "10.77.0.0/16"
}

resource "aws_subnet" "this" {
  vpc_id            = aws_vpc.this.id
  cidr_block        = "10.77.1.0/24"
  availability_zone = "us-east-1a"
}

resource "aws_security_group" "endpoint" {
  name   = "endpoint-settings"
  vpc_id = aws_vpc.this.id
  ingress {
    protocol    = "tcp"
    from_port   = 443
    to_port     = 443
    cidr_blocks = [aws_vpc.this.cidr_block]
  }
}

resource "aws_vpc_endpoint" "api" {
  vpc_id             = aws_vpc.this.id
  service_name       = "com.amazonaws.us-east-1.execute-api"
  vpc_endpoint_type  = "Interface"
  subnet_ids         = [aws_subnet.this.id]
  security_group_ids = [aws_security_group.endpoint.id]
}

data "aws_network_interface" "api" {
  id = one(aws_vpc_endpoint.api.network_interface_ids)
}

resource "aws_lb_target_group" "api" {
  name               = "endpoint-settings"
  vpc_id             = aws_vpc.this.id
  target_type        = "ip"
  protocol           = "TCP"
  port               = 443
  preserve_client_ip = var.preserve_client_ip
}

resource "aws_lb_target_group_attachment" "api" {
  target_group_arn = aws_lb_target_group.api.arn
  target_id        = data.aws_network_interface.api.private_ip
  port             = 443
}

resource "aws_route_table" "this" {
  vpc_id = aws_vpc.this.id
}

resource "aws_vpc_endpoint" "s3" {
  vpc_id       = aws_vpc.this.id
  service_name = "com.amazonaws.us-east-1.s3"
}

resource "aws_vpc_endpoint_route_table_association" "s3" {
  count           = var.associate ? 1 : 0
  vpc_endpoint_id = aws_vpc_endpoint.s3.id
  route_table_id  = aws_route_table.this.id
}
