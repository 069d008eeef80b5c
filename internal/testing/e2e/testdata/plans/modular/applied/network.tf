# With -var changed=true, a zone is added, the endpoint "web" moves, and a security group gets a tag.
variable "changed" {
  type    = bool
  default = false
}

variable "tags" {
  type    = map(string)
  default = {}
}

locals {
  zones     = merge({ a = 1, b = 2, c = 3 }, var.changed ? { d = 4 } : {})
  web_zones = var.changed ? ["a", "c"] : ["a", "b"]
}

resource "aws_vpc" "this" {
  cidr_block = "10.60.0.0/16"
}

resource "aws_subnet" "private" {
  for_each          = local.zones
  vpc_id            = aws_vpc.this.id
  availability_zone = "us-east-1${each.key}"
  cidr_block        = cidrsubnet(aws_vpc.this.cidr_block, 8, each.value)
  tags              = merge(var.tags, { Tier = "private" })
}

resource "aws_security_group" "vpce" {
  vpc_id = aws_vpc.this.id
  tags   = var.changed ? { Team = "edge" } : {}
}
