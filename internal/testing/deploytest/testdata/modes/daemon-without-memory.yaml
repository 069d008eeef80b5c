mode: daemon
allowRepeatedAlerts: true
config:
  memory: ""
