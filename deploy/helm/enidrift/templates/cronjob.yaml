{{- if eq .Values.mode "cronjob" -}}
{{- $shards := int .Values.cronjob.shards -}}
apiVersion: batch/v1
kind: CronJob
metadata:
  {{- include "enidrift.metadata" . | nindent 2 }}
spec:
  schedule: {{ .Values.schedule | quote }}
  timeZone: {{ .Values.timeZone | quote }}
  suspend: {{ .Values.cronjob.suspend }}
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: {{ int .Values.cronjob.startingDeadlineSeconds }}
  successfulJobsHistoryLimit: {{ int .Values.cronjob.successfulJobsHistoryLimit }}
  failedJobsHistoryLimit: {{ int .Values.cronjob.failedJobsHistoryLimit }}
  jobTemplate:
    metadata:
      labels:
        {{- include "enidrift.selectorLabels" . | nindent 8 }}
    spec:
      activeDeadlineSeconds: {{ add .Values.timeoutSeconds .Values.cronjob.deadlineSlackSeconds }}
      # A failed audit has already retried its calls, and the next run is its retry.
      {{- if gt $shards 1 }}
      # The limit is per index so that one failed shard does not stop the others.
      backoffLimitPerIndex: 0
      completionMode: Indexed
      completions: {{ $shards }}
      parallelism: {{ $shards }}
      {{- else }}
      backoffLimit: 0
      {{- end }}
      # An evicted or preempted pod is replaced.
      podFailurePolicy:
        rules:
          - action: Ignore
            onPodConditions:
              - type: DisruptionTarget
                status: "True"
      template:
        {{- include "enidrift.pod" . | nindent 8 }}
{{- end }}
