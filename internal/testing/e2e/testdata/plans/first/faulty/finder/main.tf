variable "vpc_id" {}

data "aws_subnet" "app" {
  vpc_id     = var.vpc_id
  cidr_block = "10.25.1.0/24"
}
