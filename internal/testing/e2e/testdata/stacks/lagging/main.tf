# Attributes that mirror other resources, and lookups, lag behind a clean apply.
# Step 1 replaces or removes some of what they name, and step 2 removes the rest.
variable "step" {
  type    = number
  default = 0
}

locals {
  kept = var.step < 2 ? 1 : 0
}

resource "aws_vpc" "main" { cidr_block = "10.70.0.0/16" }

resource "aws_subnet" "main" {
  count             = var.step == 0 ? 4 : 3
  vpc_id            = aws_vpc.main.id
  cidr_block        = "10.70.${count.index}.0/24"
  availability_zone = "us-east-1${["a", "b", "c", "d"][count.index]}"
}

resource "aws_subnet" "late" {
  count      = var.step == 0 ? 0 : 1
  vpc_id     = aws_vpc.main.id
  cidr_block = "10.70.9.0/24"
}

data "aws_subnets" "all" {
  filter {
    name   = "vpc-id"
    values = [aws_vpc.main.id]
  }
}

data "aws_network_interfaces" "all" {
  filter {
    name   = "vpc-id"
    values = [aws_vpc.main.id]
  }
}

resource "aws_default_network_acl" "main" {
  default_network_acl_id = aws_vpc.main.default_network_acl_id
  lifecycle { ignore_changes = [subnet_ids] }
}

# An Auto Scaling group lists the target groups that attachments give it.

resource "aws_lb_target_group" "web" {
  count       = local.kept
  name_prefix = "web"
  port        = 80 + var.step
  protocol    = "HTTP"
  vpc_id      = aws_vpc.main.id
  lifecycle { create_before_destroy = true }
}

resource "aws_launch_template" "web" {
  image_id      = "ami-12345678"
  instance_type = "t3.micro"
}

resource "aws_autoscaling_group" "web" {
  min_size                  = 0
  max_size                  = 1
  wait_for_capacity_timeout = "0"
  vpc_zone_identifier       = [aws_subnet.main[0].id]
  launch_template { id = aws_launch_template.web.id }
}

resource "aws_autoscaling_attachment" "web" {
  count                  = local.kept
  autoscaling_group_name = aws_autoscaling_group.web.id
  lb_target_group_arn    = aws_lb_target_group.web[0].arn
}

# A route table, a security group, a network ACL and an Elastic IP each list what other resources add for one ENI.

resource "aws_network_interface" "nat" {
  count       = local.kept
  subnet_id   = aws_subnet.main[var.step].id
  private_ips = ["10.70.${var.step}.50"]
}

resource "aws_route_table" "private" { vpc_id = aws_vpc.main.id }

resource "aws_route_table_association" "private" {
  route_table_id = aws_route_table.private.id
  subnet_id      = aws_subnet.main[2].id
}

resource "aws_route" "out" {
  count                  = local.kept
  route_table_id         = aws_route_table.private.id
  destination_cidr_block = "0.0.0.0/0"
  network_interface_id   = aws_network_interface.nat[0].id
}

output "routes" { value = aws_route_table.private.route }

resource "aws_security_group" "main" {
  count  = 3
  vpc_id = aws_vpc.main.id
}

resource "aws_security_group_rule" "nat" {
  count             = local.kept
  security_group_id = aws_security_group.main[0].id
  type              = "ingress"
  protocol          = "tcp"
  from_port         = 443
  to_port           = 443
  cidr_blocks       = ["${aws_network_interface.nat[0].private_ip}/32"]
}

resource "aws_network_acl" "extra" { vpc_id = aws_vpc.main.id }

resource "aws_network_acl_rule" "nat" {
  count          = local.kept
  network_acl_id = aws_network_acl.extra.id
  rule_number    = 100
  protocol       = "-1"
  rule_action    = "allow"
  cidr_block     = "${aws_network_interface.nat[0].private_ip}/32"
}

resource "aws_eip" "nat" { domain = "vpc" }

resource "aws_eip_association" "nat" {
  count                = local.kept
  allocation_id        = aws_eip.nat.id
  network_interface_id = aws_network_interface.nat[0].id
}

# An endpoint lists the subnets, ENIs, security groups and route tables that associations give it.

resource "aws_vpc_endpoint" "api" {
  vpc_id            = aws_vpc.main.id
  service_name      = "com.amazonaws.us-east-1.execute-api"
  vpc_endpoint_type = "Interface"
}

resource "aws_vpc_endpoint_subnet_association" "api" {
  count           = var.step == 0 ? 1 : 0
  vpc_endpoint_id = aws_vpc_endpoint.api.id
  subnet_id       = aws_subnet.main[count.index].id
}

resource "aws_vpc_endpoint_security_group_association" "api" {
  count             = 3 - var.step
  vpc_endpoint_id   = aws_vpc_endpoint.api.id
  security_group_id = aws_security_group.main[count.index].id
}

resource "aws_vpc_endpoint" "s3" {
  vpc_id       = aws_vpc.main.id
  service_name = "com.amazonaws.us-east-1.s3"
}

resource "aws_vpc_endpoint_route_table_association" "s3" {
  count           = local.kept
  vpc_endpoint_id = aws_vpc_endpoint.s3.id
  route_table_id  = aws_route_table.private.id
}

# A role repeats the policy that another resource gives it.

resource "aws_vpc_endpoint" "store" {
  count        = local.kept
  vpc_id       = aws_vpc.main.id
  service_name = "com.amazonaws.us-east-1.${var.step == 0 ? "dynamodb" : "s3"}"
}

resource "aws_iam_role" "store" {
  assume_role_policy = jsonencode({ Version = "2012-10-17", Statement = [{
    Effect = "Allow", Principal = { Service = "ec2.amazonaws.com" }, Action = "sts:AssumeRole"
  }] })
}

resource "aws_iam_role_policy" "store" {
  count = local.kept
  role  = aws_iam_role.store.id
  policy = jsonencode({ Version = "2012-10-17", Statement = [{
    Effect    = "Allow", Action = "s3:GetObject", Resource = "*"
    Condition = { StringEquals = { "aws:SourceVpce" = aws_vpc_endpoint.store[0].id } }
  }] })
}
