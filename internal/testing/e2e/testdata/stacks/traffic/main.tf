# A web service whose group is still empty. Step 1 destroys one of each pair of standalone entries, which leaves
# the lists of their parents stale. Step 2 destroys the last ones, and retires the service from its front end.
variable "step" {
  type    = number
  default = 0
}

locals {
  spokes = toset(slice(["10.81.0.0/16", "10.82.0.0/16"], 0, 2 - var.step))
  served = var.step < 2 ? 1 : 0
}

resource "aws_vpc" "main" {
  cidr_block           = "10.80.0.0/16"
  enable_dns_hostnames = true
}

resource "aws_vpc" "spoke" {
  for_each   = toset(["10.81.0.0/16", "10.82.0.0/16"])
  cidr_block = each.key
}

resource "aws_subnet" "main" {
  count             = 2
  vpc_id            = aws_vpc.main.id
  cidr_block        = "10.80.${count.index}.0/24"
  availability_zone = "us-east-1${["a", "b"][count.index]}"
}

resource "aws_security_group" "front" {
  vpc_id = aws_vpc.main.id
}

resource "aws_vpc_security_group_ingress_rule" "own" {
  security_group_id = aws_security_group.front.id
  ip_protocol       = "tcp"
  from_port         = 80
  to_port           = 80
  cidr_ipv4         = aws_vpc.main.cidr_block
}

resource "aws_vpc_security_group_ingress_rule" "spoke" {
  for_each          = local.spokes
  security_group_id = aws_security_group.front.id
  ip_protocol       = "tcp"
  from_port         = 80
  to_port           = 80
  cidr_ipv4         = each.key
}

resource "aws_network_acl" "main" {
  vpc_id     = aws_vpc.main.id
  subnet_ids = aws_subnet.main[*].id
}

resource "aws_network_acl_rule" "own" {
  count          = 2
  network_acl_id = aws_network_acl.main.id
  rule_number    = 100
  egress         = count.index == 1
  protocol       = "-1"
  rule_action    = "allow"
  cidr_block     = aws_vpc.main.cidr_block
}

resource "aws_network_acl_rule" "spoke" {
  for_each       = local.spokes
  network_acl_id = aws_network_acl.main.id
  rule_number    = 100 + split(".", each.key)[1]
  protocol       = "tcp"
  from_port      = 80
  to_port        = 80
  rule_action    = "allow"
  cidr_block     = each.key
}

resource "aws_route53_zone" "corp" {
  name = "traffic.internal"
  vpc { vpc_id = aws_vpc.main.id }
  lifecycle { ignore_changes = [vpc] }
}

resource "aws_route53_zone_association" "spoke" {
  for_each = local.spokes
  zone_id  = aws_route53_zone.corp.zone_id
  vpc_id   = aws_vpc.spoke[each.key].id
}

resource "aws_lb" "web" {
  name_prefix     = "web"
  internal        = true
  subnets         = aws_subnet.main[*].id
  security_groups = [aws_security_group.front.id]
}

resource "aws_lb_target_group" "tasks" {
  name_prefix = "tasks"
  vpc_id      = aws_vpc.main.id
  target_type = "ip"
  protocol    = "HTTP"
  port        = 8080
}

resource "aws_lb_listener" "web" {
  count             = local.served
  load_balancer_arn = aws_lb.web.arn
  port              = 80
  default_action {
    type             = "forward"
    target_group_arn = aws_lb_target_group.tasks.arn
  }
}

resource "aws_route53_record" "web" {
  count   = local.served
  zone_id = aws_route53_zone.corp.zone_id
  name    = "web"
  type    = "A"
  alias {
    name                   = aws_lb.web.dns_name
    zone_id                = aws_lb.web.zone_id
    evaluate_target_health = false
  }
}
