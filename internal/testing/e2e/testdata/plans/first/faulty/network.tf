resource "aws_vpc" "main" {
  cidr_block = "10.25.0.0/16"
}

resource "aws_subnet" "app" {
  vpc_id     = aws_vpc.main.id
  cidr_block = "10.25.1.0/24"
}

resource "aws_lb_target_group" "api" {
  name_prefix = "api"
  vpc_id      = aws_vpc.main.id
  target_type = "ip"
  protocol    = "TCP"
  port        = 443
}

resource "aws_network_interface" "proxy" {
  count       = 2
  subnet_id   = aws_subnet.app.id
  private_ips = ["10.25.1.${30 + count.index}"]
}

data "aws_availability_zones" "all" {
  filter {
    name   = "region-name"
    values = [split(":", aws_vpc.main.arn)[3]]
  }
}
