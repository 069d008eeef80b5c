{{- define "enidrift.name" -}}
{{- default .Chart.Name .Values.nameOverride | trunc 63 | trimSuffix "-" -}}
{{- end -}}

{{/* A CronJob's name may have 52 characters; an Indexed Job's pods add their index to it in a host name. */}}
{{- define "enidrift.fullname" -}}
{{- $name := include "enidrift.name" . -}}
{{- $full := ternary .Release.Name (printf "%s-%s" .Release.Name $name) (contains $name .Release.Name) -}}
{{- default $full .Values.fullnameOverride | trunc 48 | trimSuffix "-" -}}
{{- end -}}

{{/* The release's own job label, so that another release's audits never count as its own. A PodMonitor gives the same. */}}
{{- define "enidrift.job" -}}
{{ .Release.Namespace }}/{{ include "enidrift.fullname" . }}
{{- end -}}

{{- define "enidrift.config" -}}
{{- $config := deepCopy .Values.config -}}
{{- if and $config.pushgateway (not $config.pushgateway_job) -}}
{{- $_ := set $config "pushgateway_job" (include "enidrift.job" .) -}}
{{- end -}}
{{- toYaml $config -}}
{{- end -}}

{{- define "enidrift.serviceAccountName" -}}
{{- default (include "enidrift.fullname" .) .Values.serviceAccount.name -}}
{{- end -}}

{{- define "enidrift.selectorLabels" -}}
app.kubernetes.io/name: {{ include "enidrift.name" . | quote }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "enidrift.labels" -}}
{{ include "enidrift.selectorLabels" . }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
{{- end -}}

{{- define "enidrift.metadata" -}}
name: {{ include "enidrift.fullname" . | quote }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "enidrift.labels" . | nindent 2 }}
{{- end -}}

{{- define "enidrift.image" -}}
{{- with .Values.image -}}
{{ .repository }}{{ with .tag }}:{{ . }}{{ end }}{{ with .digest }}@{{ . }}{{ end }}
{{- end -}}
{{- end -}}
