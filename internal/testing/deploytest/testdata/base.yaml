# What every mode starts from.
image:
  repository: registry.invalid/enidrift
  tag: test
existingSecret: enidrift
aws:
  region: us-east-1
config:
  states: [s3://states/]
  memory: s3://memory/enidrift/memory.json
