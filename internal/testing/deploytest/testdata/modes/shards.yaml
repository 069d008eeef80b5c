cronjob:
  shards: 3
config:
  pushgateway: http://127.0.0.1:9091
prometheus:
  rules:
    enabled: true
