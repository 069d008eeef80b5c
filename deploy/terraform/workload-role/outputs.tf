output "role_arn" {
  description = "For the chart's serviceAccount.roleArn or a Pod Identity association, and for audit-role."
  value       = aws_iam_role.this.arn
}

output "memory" {
  description = "For the configuration's memory."
  value       = one([for m in local.memory : "s3://${m.bucket}/${m.key}"])
}
