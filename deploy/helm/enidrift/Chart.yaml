apiVersion: v2
name: enidrift
description: Compares Terraform state with AWS and tells Slack which PrivateLink path is broken
type: application
version: 0.1.0
# backoffLimitPerIndex is on by default from 1.29. The suffix admits versions such as 1.31.4-eks-2d5f260.
kubeVersion: ">=1.29.0-0"
