module "vpce" {
  source = "./modules/endpoints"
  vpc_id = aws_vpc.this.id
  endpoints = {
    web = { service = "execute-api", subnet_ids = [for z in local.web_zones : aws_subnet.private[z].id] }
    sts = { service = "sts", subnet_ids = [aws_subnet.private["a"].id] }
  }
}

data "aws_network_interface" "web" {
  count = 2
  id    = tolist(module.vpce.endpoints["web"].network_interface_ids)[count.index]
}

module "lb" {
  source = "./modules/lb"
  vpc_id = aws_vpc.this.id
  groups = { web = { name = "modular-web" } }
  attachments = {
    for i, nic in data.aws_network_interface.web : "vpce-${i}" => { group = "web", target_id = nic.private_ip }
  }
}

module "probe" {
  source = "./modules/picker"
  vpc_id = aws_vpc.this.id
  tier   = "private"
}

module "partner" {
  source     = "./modules/endpoints"
  vpc_id     = aws_vpc.this.id
  endpoints  = { kms = { service = "kms", subnet_ids = [aws_subnet.private["a"].id] } }
  depends_on = [aws_security_group.vpce]
}
