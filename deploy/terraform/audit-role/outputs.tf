output "role_arn" {
  description = "For workload-role's audit_role_arns."
  value       = aws_iam_role.this.arn
}
