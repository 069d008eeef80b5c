serviceAccount:
  roleArn: arn:aws:iam::012345678901:role/enidrift
