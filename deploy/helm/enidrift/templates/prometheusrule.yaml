{{- if .Values.prometheus.rules.enabled -}}
{{- $rules := .Values.prometheus.rules -}}
{{- $name := include "enidrift.job" . -}}
{{- $shards := int .Values.cronjob.shards -}}
{{- $seconds := int $rules.noAuditForSeconds -}}
{{- $selector := default (printf "job=%q" $name) $rules.selector -}}
{{- if eq .Values.mode "cronjob" -}}
{{- $job := printf "job=%q" (default $name .Values.config.pushgateway_job) -}}
{{- /* A Pushgateway keeps the series of shards that no longer exist. */ -}}
{{- $selector = printf "%s, shard=~%q" (default $job $rules.selector) (until $shards | join "|") -}}
{{- end -}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "enidrift.metadata" . | nindent 2 }}
    {{- with .Values.prometheus.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  groups:
    - name: enidrift
      rules:
        # Counting the shards that did succeed also catches one that never reported.
        # The range carries a daemon's last success over its restart.
        - alert: EnidriftNoRecentAudit
          expr: |
            (
              count(
                max by (shard) (max_over_time(enidrift_last_success_timestamp_seconds{ {{- $selector -}} }[{{ $seconds }}s]))
                  > time() - {{ $seconds }}
              ) or vector(0)
            ) < {{ $shards }}
          for: {{ $rules.for }}
          {{- with $rules.labels }}
          labels:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          annotations:
            summary: {{ printf "%s has had no successful audit for %s" $name (toString $seconds | duration) | quote }}
            description: Silence in Slack does not mean that the paths are sound. Read the logs of the last pod.
{{- end }}
