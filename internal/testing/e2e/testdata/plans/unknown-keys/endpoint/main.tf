variable "vpc_id" {}

resource "aws_subnet" "a" {
  vpc_id     = var.vpc_id
  cidr_block = "10.22.1.0/24"
}

resource "aws_vpc_endpoint" "api" {
  vpc_id            = var.vpc_id
  service_name      = "com.amazonaws.us-east-1.execute-api"
  vpc_endpoint_type = "Interface"
  subnet_ids        = [aws_subnet.a.id]
}

output "enis" {
  value = aws_vpc_endpoint.api.network_interface_ids
}
