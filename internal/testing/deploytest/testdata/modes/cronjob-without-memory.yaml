allowRepeatedAlerts: true
config:
  memory: ""
