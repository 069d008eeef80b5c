{{- include "enidrift.validate" . -}}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "enidrift.metadata" . | nindent 2 }}
data:
  config.yaml: |
    {{- include "enidrift.config" . | nindent 4 }}
