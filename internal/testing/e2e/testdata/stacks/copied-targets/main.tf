# A target group whose addresses were copied from an endpoint in another state.
variable "vpc_id" {
  type = string
}

variable "addresses" {
  type = set(string)
}

resource "aws_lb_target_group" "edge" {
  name_prefix = "edge"
  vpc_id      = var.vpc_id
  target_type = "ip"
  protocol    = "TCP"
  port        = 443
}

resource "aws_lb_target_group_attachment" "edge" {
  for_each         = var.addresses
  target_group_arn = aws_lb_target_group.edge.arn
  target_id        = each.value
  port             = 443
}
