states:
  - s3://YOUR-STATE-BUCKET/

# Without alert memory, every run would post every open incident again.
memory: s3://YOUR-MEMORY-BUCKET/enidrift/memory.json

log_format: json

# The role to assume in each other account.
# role_name: enidrift-audit

# With SLACK_BOT_TOKEN in the Secret. A webhook has its own channel.
# slack:
#   channel: "#network-alerts"
