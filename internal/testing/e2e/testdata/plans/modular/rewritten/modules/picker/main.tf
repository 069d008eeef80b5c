# One ENI in each subnet that it is given.
variable "subnet_ids" { type = map(string) }
resource "aws_network_interface" "probe" {
  for_each  = var.subnet_ids
  subnet_id = each.value
}
