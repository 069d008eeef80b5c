variable "vpc_id" {}
variable "cidr" {}

data "aws_subnet" "this" {
  vpc_id = var.vpc_id
  filter {
    name   = "cidr-block"
    values = [var.cidr]
  }
}
