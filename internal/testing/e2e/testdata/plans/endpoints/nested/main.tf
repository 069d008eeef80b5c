variable "vpc_id" {}
variable "subnets" {}
variable "revision" {}

module "endpoint" {
  source   = "./endpoint"
  vpc_id   = var.vpc_id
  subnets  = var.subnets
  revision = var.revision
}

resource "aws_lb_target_group" "api" {
  name_prefix = "api"
  vpc_id      = var.vpc_id
  target_type = "ip"
  protocol    = "TCP"
  port        = 443
}

resource "aws_lb_target_group_attachment" "api" {
  for_each         = module.endpoint.addresses
  target_group_arn = aws_lb_target_group.api.arn
  target_id        = each.value
}
