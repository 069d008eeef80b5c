{{/* The pod template of both modes. */}}
{{- define "enidrift.pod" -}}
{{- $daemon := eq .Values.mode "daemon" -}}
{{- /* Without config.memory a daemon writes a file, and the root file system is read-only. */ -}}
{{- $state := and $daemon (not .Values.config.memory) -}}
{{- $shards := int .Values.cronjob.shards -}}
{{- $annotations := deepCopy (default dict .Values.podAnnotations) -}}
{{- if $daemon -}}
{{- /* The daemon reads its configuration once, so a change must replace the pod. */ -}}
{{- $_ := set $annotations "checksum/config" (include "enidrift.config" . | sha256sum) -}}
{{- end -}}
metadata:
  labels:
    {{- merge (include "enidrift.selectorLabels" . | fromYaml) (default dict .Values.podLabels) | toYaml | nindent 4 }}
  {{- with $annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  serviceAccountName: {{ include "enidrift.serviceAccountName" . | quote }}
  # enidrift never calls Kubernetes. IRSA and Pod Identity mount tokens of their own.
  automountServiceAccountToken: false
  # A Service named enidrift would inject ENIDRIFT_* variables, which are read as settings.
  enableServiceLinks: false
  restartPolicy: {{ ternary "Always" "Never" $daemon }}
  securityContext:
    {{- toYaml .Values.podSecurityContext | nindent 4 }}
  containers:
    - name: enidrift
      image: {{ include "enidrift.image" . | quote }}
      imagePullPolicy: {{ .Values.image.pullPolicy }}
      args:
        - --config=/etc/enidrift/config.yaml
        {{- if $daemon }}
        - {{ printf "--schedule=CRON_TZ=%s %s" .Values.timeZone .Values.schedule | quote }}
        - --listen=:{{ int .Values.daemon.port }}
        {{- else }}
        - --once
        {{- end }}
        {{- if gt $shards 1 }}
        - --shard=$(JOB_COMPLETION_INDEX)/{{ $shards }}
        {{- end }}
        - --fail-on=never
        - --confirm-after={{ .Values.confirmAfter }}
        - --timeout={{ int .Values.timeoutSeconds }}s
      env:
        {{- if gt $shards 1 }}
        - name: JOB_COMPLETION_INDEX
          valueFrom:
            fieldRef:
              fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
        {{- end }}
        {{- with .Values.aws.region }}
        - name: AWS_REGION
          value: {{ . | quote }}
        {{- end }}
        - name: AWS_EC2_METADATA_DISABLED
          value: {{ not .Values.aws.instanceMetadata | quote }}
        - name: GOMEMLIMIT
          valueFrom:
            resourceFieldRef:
              resource: limits.memory
        {{- if $state }}
        - name: XDG_STATE_HOME
          value: /state
        {{- end }}
        {{- with .Values.extraEnv }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- with .Values.existingSecret }}
      envFrom:
        - secretRef:
            name: {{ . | quote }}
      {{- end }}
      {{- if $daemon }}
      ports:
        - name: http
          containerPort: {{ int .Values.daemon.port }}
      livenessProbe:
        httpGet:
          path: /healthz
          port: http
        periodSeconds: 30
        timeoutSeconds: 5
      readinessProbe:
        httpGet:
          path: /readyz
          port: http
        timeoutSeconds: 5
      {{- end }}
      terminationMessagePolicy: FallbackToLogsOnError
      resources:
        {{- toYaml .Values.resources | nindent 8 }}
      securityContext:
        {{- toYaml .Values.securityContext | nindent 8 }}
      volumeMounts:
        - name: config
          mountPath: /etc/enidrift
          readOnly: true
        {{- if $state }}
        - name: state
          mountPath: /state
        {{- end }}
        {{- with .Values.extraVolumeMounts }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
  volumes:
    - name: config
      configMap:
        name: {{ include "enidrift.fullname" . | quote }}
    {{- if $state }}
    - name: state
      emptyDir: {}
    {{- end }}
    {{- with .Values.extraVolumes }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
  {{- range $key, $value := pick .Values "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
  {{- if $value }}
  {{- dict $key $value | toYaml | nindent 2 }}
  {{- end }}
  {{- end }}
{{- end -}}
