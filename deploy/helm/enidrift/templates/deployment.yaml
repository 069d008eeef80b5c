{{- if eq .Values.mode "daemon" -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "enidrift.metadata" . | nindent 2 }}
spec:
  # Two daemons at once could both post the same alert.
  replicas: 1
  # The pod is ready once its first audit has ended.
  progressDeadlineSeconds: {{ add .Values.timeoutSeconds 180 }}
  strategy:
    type: Recreate
  selector:
    matchLabels:
      {{- include "enidrift.selectorLabels" . | nindent 6 }}
  template:
    {{- include "enidrift.pod" . | nindent 4 }}
{{- end }}
