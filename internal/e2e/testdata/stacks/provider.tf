# Copied beside each stack. Endpoint, region and dummy keys come from the environment (see ../../run).
terraform {
  required_providers {
    aws = { source = "registry.terraform.io/hashicorp/aws" }
  }
}

provider "aws" {
  skip_metadata_api_check = true
  s3_use_path_style       = true
}
