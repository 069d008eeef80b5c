resource "aws_lb_target_group_attachment" "provider" {
  target_group_arn = aws_lb_target_group.provider.arn
  target_id        = "10.50.0.20"
  lifecycle {
    create_before_destroy = true
  }
}

resource "aws_lb_listener" "provider" {
  for_each          = toset(var.ports)
  load_balancer_arn = aws_lb.provider.arn
  protocol          = "TCP"
  port              = each.key
  default_action {
    type             = "forward"
    target_group_arn = aws_lb_target_group.provider.arn
  }
  depends_on = [aws_lb_target_group_attachment.provider]
}

moved {
  from = aws_route.internet["old"]
  to   = aws_route.internet["new"]
}
