# Every key, none at its default.
states:
  - s3://tf-states/prod/
  - source: ./states
    account: 012345678901
    region: eu-west-1
  - source: https://gitlab.example/state
    passphrase_env: PASSPHRASE
    kms_key_arn: arn:aws:kms:eu-west-1:012345678901:key/k
    username_env: USER
    password_env: TOKEN
exclude: ["**/sandbox/**"]
only:
  accounts: [111111111111, "222222222222"]
  regions: [eu-west-1, us-gov-west-1]

role_name: audit/enidrift
external_id: shared-id
accounts:
  - id: 000000000017
    role_arn: arn:aws:iam::000000000017:role/ops/enidrift
    external_id: "12345"
    profile: gov
buckets:
  - name: tf-states
    role_arn: arn:aws:iam::111111111111:role/states
    external_id: bucket-id
    profile: ops
    region: eu-west-1
    lock_table: tf-locks
    workspace_key_prefix: ""
    kms_key_arn: arn:aws:kms:eu-west-1:111111111111:key/1234abcd
    lock_table_kms_key_arn: arn:aws:kms:eu-west-1:111111111111:key/5678abcd

format: json
fail_on: never
confirm_after: 1m30s
timeout: 5m
call_timeout: 20s
api_budget: 1
lock_max_age: 1h
shard: 1/3

checks: {listeners: required, dns: off, routes: required, services: off, firewall: required, changes: off}
managed_groups: [k8s-*]
networks:
  - {cidr: 10.20.0.0/16, vpc: vpc-0abc, account: "222222222222", region: eu-west-1}
  - {cidr: 192.168.0.0/16, on_premises: true}
ignore:
  - rule: target-unmanaged
    state: s3://tf-states/prod/**
    address: module.api["blue"]
    resource: api
    account: "111111111111"
    region: eu-west-1
    reason: Café migration
    expires: 2027-03-01
  - gap: "*"
    account: "222222222222"
    reason: Being closed
terraform:
  - {state: "**/network.tfstate", dir: stacks/network, workspace: prod, command: tofu}

memory: s3://tf-states/enidrift/memory.json
alerts:
  remind_after: 0
  grace: 5m
  flap_window: 2h
slack:
  channel: "#network"
  min_severity: info
  mentions: [here]
  routes:
    - states: ["s3://tf-states/payments/**"]
      accounts: [222222222222]
      rules: [tgw-*]
      channel: "#payments"
      mentions: []
    - min_severity: critical
      webhook_env: PAGER_WEBHOOK_URL
dry_run: true

schedule: "*/15 * * * *"
listen: :8080
serve_report: true
report_url: https://enidrift.example.com/
pushgateway: http://pushgateway:9091
pushgateway_job: payments
heartbeat_url: https://heartbeat.example/ping/abc
log_format: json
log_level: debug
