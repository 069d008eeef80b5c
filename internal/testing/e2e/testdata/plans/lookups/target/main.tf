variable "group" {}
variable "id" {}

resource "aws_lb_target_group_attachment" "this" {
  target_group_arn = var.group
  target_id        = var.id
}
