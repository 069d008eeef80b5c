mode: daemon
timeZone: Europe/Berlin
prometheus:
  labels:
    release: monitoring
  podMonitor:
    enabled: true
  rules:
    enabled: true
