# One stack with each kind of path. Each variable makes one change, ordinary or harmful.
variable "consumers" {
  type    = map(string)
  default = { a = "10.60.0.0/24", b = "10.61.0.0/24" }
}
variable "inline" {
  type    = bool
  default = false
}
variable "route_keys" {
  type    = list(string)
  default = ["old"]
}
variable "ports" {
  type    = list(string)
  default = ["443"]
}
variable "provider_name" { default = "provider" }
variable "green" {
  type    = number
  default = 0
}
variable "web_zones" {
  type    = list(string)
  default = ["a", "b"]
}
variable "port" {
  type    = number
  default = 8080
}
variable "deny" {
  type    = bool
  default = false
}

resource "aws_vpc" "main" {
  cidr_block           = "10.50.0.0/16"
  enable_dns_hostnames = true
}

resource "aws_subnet" "app" {
  for_each          = { a = 0, b = 1, c = 2 }
  vpc_id            = aws_vpc.main.id
  cidr_block        = "10.50.${each.value}.0/24"
  availability_zone = "us-east-1${each.key}"
}

resource "aws_subnet" "public" {
  vpc_id            = aws_vpc.main.id
  cidr_block        = "10.50.9.0/24"
  availability_zone = "us-east-1a"
}

resource "aws_internet_gateway" "main" {
  vpc_id = aws_vpc.main.id
}

resource "aws_eip" "nat" {}

resource "aws_nat_gateway" "main" {
  allocation_id = aws_eip.nat.id
  subnet_id     = aws_subnet.public.id
}

resource "aws_route_table" "public" {
  vpc_id = aws_vpc.main.id
}

resource "aws_route" "internet" {
  for_each               = toset(var.route_keys)
  route_table_id         = aws_route_table.public.id
  destination_cidr_block = "0.0.0.0/0"
  gateway_id             = aws_internet_gateway.main.id
}

resource "aws_route_table_association" "public" {
  subnet_id      = aws_subnet.public.id
  route_table_id = aws_route_table.public.id
}

resource "aws_route_table" "app" {
  vpc_id = aws_vpc.main.id
  dynamic "route" {
    for_each = var.inline ? [1] : []
    content {
      cidr_block     = "198.51.100.0/24"
      nat_gateway_id = aws_nat_gateway.main.id
    }
  }
}

resource "aws_route" "out" {
  route_table_id         = aws_route_table.app.id
  destination_cidr_block = "0.0.0.0/0"
  nat_gateway_id         = aws_nat_gateway.main.id
}

resource "aws_route_table_association" "app" {
  subnet_id      = aws_subnet.app["c"].id
  route_table_id = aws_route_table.app.id
}

resource "aws_network_acl" "endpoint" {
  vpc_id     = aws_vpc.main.id
  subnet_ids = [aws_subnet.app["b"].id]
}

resource "aws_network_acl_rule" "open" {
  for_each       = toset(["in", "out"])
  network_acl_id = aws_network_acl.endpoint.id
  rule_number    = 100
  egress         = each.key == "out"
  protocol       = "-1"
  rule_action    = "allow"
  cidr_block     = "0.0.0.0/0"
}

resource "aws_network_acl_rule" "deny" {
  count          = var.deny ? 1 : 0
  network_acl_id = aws_network_acl.endpoint.id
  rule_number    = 10
  protocol       = "-1"
  rule_action    = "deny"
  cidr_block     = "0.0.0.0/0"
}

resource "aws_security_group" "endpoint" {
  vpc_id = aws_vpc.main.id
  dynamic "ingress" {
    for_each = var.inline ? [22] : []
    content {
      protocol    = "tcp"
      from_port   = ingress.value
      to_port     = ingress.value
      cidr_blocks = ["10.50.0.0/16"]
    }
  }
}

resource "aws_vpc_security_group_ingress_rule" "consumer" {
  for_each          = var.consumers
  security_group_id = aws_security_group.endpoint.id
  ip_protocol       = "tcp"
  from_port         = 443
  to_port           = 443
  cidr_ipv4         = each.value
}

resource "aws_vpc_endpoint" "secrets" {
  vpc_id              = aws_vpc.main.id
  service_name        = "com.amazonaws.us-east-1.secretsmanager"
  vpc_endpoint_type   = "Interface"
  subnet_ids          = [aws_subnet.app["b"].id]
  security_group_ids  = [aws_security_group.endpoint.id]
  private_dns_enabled = true
}

resource "aws_lb" "provider" {
  name               = var.provider_name
  internal           = true
  load_balancer_type = "network"
  subnets            = [aws_subnet.app["a"].id]
}

resource "aws_lb_target_group" "provider" {
  name_prefix = "prov"
  vpc_id      = aws_vpc.main.id
  target_type = "ip"
  protocol    = "TCP"
  port        = var.port
  lifecycle {
    create_before_destroy = true
  }
}

resource "aws_vpc_endpoint_service" "provider" {
  acceptance_required        = false
  network_load_balancer_arns = [aws_lb.provider.arn]
}

resource "aws_security_group" "web" {
  vpc_id = aws_vpc.main.id
  ingress {
    protocol    = "tcp"
    from_port   = 80
    to_port     = 80
    cidr_blocks = ["10.0.0.0/8"]
  }
  egress {
    protocol    = "-1"
    from_port   = 0
    to_port     = 0
    cidr_blocks = ["0.0.0.0/0"]
  }
}

resource "aws_lb" "web" {
  name            = "web"
  internal        = true
  security_groups = [aws_security_group.web.id]
  subnets         = [for zone in var.web_zones : aws_subnet.app[zone].id]
}

resource "aws_lb_target_group" "web" {
  for_each    = toset(["blue", "green"])
  name        = each.key
  vpc_id      = aws_vpc.main.id
  target_type = "ip"
  protocol    = "HTTP"
  port        = 80
}

resource "aws_lb_target_group_attachment" "web" {
  for_each         = { blue = "10.50.0.21", green = "10.50.0.22" }
  target_group_arn = aws_lb_target_group.web[each.key].arn
  target_id        = each.value
}

resource "aws_lb_listener" "web" {
  load_balancer_arn = aws_lb.web.arn
  protocol          = "HTTP"
  port              = 80
  default_action {
    type = "forward"
    forward {
      target_group {
        arn    = aws_lb_target_group.web["blue"].arn
        weight = 100 - var.green
      }
      target_group {
        arn    = aws_lb_target_group.web["green"].arn
        weight = var.green
      }
    }
  }
}

output "swap_weights" {
  value = jsonencode({
    ListenerArn = aws_lb_listener.web.arn
    DefaultActions = [{ Type = "forward", ForwardConfig = { TargetGroups = [
      { TargetGroupArn = aws_lb_target_group.web["blue"].arn, Weight = 0 },
      { TargetGroupArn = aws_lb_target_group.web["green"].arn, Weight = 100 },
    ] } }]
  })
}
