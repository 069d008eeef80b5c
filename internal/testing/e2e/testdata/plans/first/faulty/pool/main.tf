variable "subnet_id" {}

data "external" "addresses" {
  program = ["echo", "{\"list\": \"10.25.1.21,10.25.1.22\"}"]
}

resource "aws_network_interface" "member" {
  for_each    = toset(split(",", data.external.addresses.result.list))
  subnet_id   = var.subnet_id
  private_ips = [each.key]
}
