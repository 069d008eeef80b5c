# The address that stays, and the key of the attachment that has it. The fix names both.
variable "kept_address" {}
variable "kept_key" {}

locals {
  web_addresses = { a = var.kept_address, c = "10.60.3.100" }
}

module "vpce" {
  source = "./modules/endpoints"
  vpc_id = aws_vpc.this.id
  endpoints = {
    web = {
      service    = "execute-api"
      subnet_ids = [for z in local.web_zones : aws_subnet.private[z].id]
      pins       = [for z, address in local.web_addresses : { subnet_id = aws_subnet.private[z].id, ipv4 = address }]
    }
    sts = { service = "sts", subnet_ids = [aws_subnet.private["a"].id] }
  }
}

module "lb" {
  source = "./modules/lb"
  vpc_id = aws_vpc.this.id
  groups = { web = { name = "modular-web" } }
  attachments = {
    for key in ["vpce-0", "vpce-1"] : key => { group = "web", target_id = local.web_addresses[key == var.kept_key ? "a" : "c"] }
  }
}

module "probe" {
  source     = "./modules/picker"
  subnet_ids = { for key, subnet in aws_subnet.private : key => subnet.id }
}

module "partner" {
  source     = "./modules/endpoints"
  vpc_id     = aws_vpc.this.id
  endpoints  = { kms = { service = "kms", subnet_ids = [aws_subnet.private["a"].id] } }
  depends_on = []
}
