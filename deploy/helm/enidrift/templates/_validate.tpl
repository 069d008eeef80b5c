{{/* What the schema cannot say, or cannot say with the remedy. All problems are reported at once. */}}
{{- define "enidrift.validate" -}}
{{- $v := .Values -}}
{{- $cronjob := eq $v.mode "cronjob" -}}
{{- $problems := list -}}

{{- if not $v.image.repository -}}
{{- $problems = append $problems "image.repository is required. No image is published: build the Dockerfile, push it to your registry and name it here." -}}
{{- end -}}
{{- if not (or $v.image.tag $v.image.digest) -}}
{{- $problems = append $problems "image.tag or image.digest is required." -}}
{{- end -}}
{{- if not $v.config.states -}}
{{- $problems = append $problems "config.states is required: list where your Terraform states are, such as s3://BUCKET/PREFIX/." -}}
{{- end -}}
{{- range $v.config.states -}}
{{- $state := ternary (dict "source" .) . (kindIs "string" .) -}}
{{- $source := toString $state.source -}}
{{- if regexMatch "(?i)^(https?|hcp)://[^/]*@" $source -}}
{{- $problems = append $problems "config.states must not hold credentials, since it becomes a ConfigMap: put them in existingSecret, as TF_HTTP_USERNAME and TF_HTTP_PASSWORD or TF_TOKEN_host." -}}
{{- else if and (or (hasPrefix "hcp://" $source) $state.passphrase_env $state.password_env) (not (or $v.existingSecret $v.extraEnv)) -}}
{{- $problems = append $problems "config.states needs existingSecret: a Secret with TF_TOKEN_host for an hcp:// source, and with each variable that a source names." -}}
{{- end -}}
{{- end -}}

{{- if $v.config.memory -}}
{{- if not (regexMatch "^s3://[^/]+/.*[^/]$" $v.config.memory) -}}
{{- $problems = append $problems "config.memory must name an S3 object, as s3://BUCKET/KEY: a file would be lost with its pod." -}}
{{- end -}}
{{- else if not $v.allowRepeatedAlerts -}}
{{- $problems = append $problems (printf "config.memory is required: without alert memory %s. Set it to s3://BUCKET/KEY, or accept the repeats with allowRepeatedAlerts=true." (ternary "a CronJob posts every open incident again on every run" "a daemon posts every open incident again whenever its pod is replaced" $cronjob)) -}}
{{- end -}}

{{- range $key, $value := dict "schedule" "schedule" "listen" "daemon.port" "shard" "cronjob.shards" "timeout" "timeoutSeconds" "confirm_after" "confirmAfter" -}}
{{- if hasKey $v.config $key -}}
{{- $problems = append $problems (printf "config.%s would have no effect: set the value %s instead." $key $value) -}}
{{- end -}}
{{- end -}}
{{- if hasKey $v.config "fail_on" -}}
{{- $problems = append $problems "config.fail_on would have no effect: drift never fails a pod. config.slack.min_severity chooses what is posted." -}}
{{- end -}}

{{- $slack := default dict $v.config.slack -}}
{{- if and (or $slack.channel $slack.routes) (not (or $v.existingSecret $v.extraEnv $v.config.dry_run)) -}}
{{- $problems = append $problems "config.slack needs existingSecret: a Secret with SLACK_BOT_TOKEN, SLACK_WEBHOOK_URL or the routes' webhook_env." -}}
{{- end -}}

{{- if contains "TZ=" $v.schedule -}}
{{- $problems = append $problems "schedule must not name a time zone: set timeZone." -}}
{{- end -}}
{{- if and $cronjob (hasPrefix "@every" $v.schedule) -}}
{{- $problems = append $problems "schedule: @every needs mode=daemon. Give a CronJob five fields, such as \"*/15 * * * *\"." -}}
{{- end -}}
{{- if and (not $cronjob) (gt (int $v.cronjob.shards) 1) -}}
{{- $problems = append $problems "cronjob.shards needs mode=cronjob." -}}
{{- end -}}
{{- if and $cronjob $v.config.serve_report -}}
{{- $problems = append $problems "config.serve_report needs mode=daemon." -}}
{{- end -}}
{{- if and $v.serviceAccount.roleArn (not $v.serviceAccount.create) -}}
{{- $problems = append $problems "serviceAccount.roleArn needs serviceAccount.create: annotate your own service account with eks.amazonaws.com/role-arn instead." -}}
{{- end -}}
{{- if and $cronjob $v.prometheus.podMonitor.enabled -}}
{{- $problems = append $problems "prometheus.podMonitor needs mode=daemon. A CronJob pushes its metrics to config.pushgateway." -}}
{{- end -}}
{{- if and $cronjob $v.prometheus.rules.enabled (not $v.config.pushgateway) -}}
{{- $problems = append $problems "prometheus.rules needs config.pushgateway: a CronJob has no metrics without it." -}}
{{- end -}}

{{- if $problems -}}
{{- fail (printf "\n- %s" (join "\n- " (uniq $problems))) -}}
{{- end -}}
{{- end -}}
