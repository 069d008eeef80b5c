# docs/kubernetes.md goes from an empty cluster to the first alert.

# No image is published: build the Dockerfile and push it to a registry of your own.
image:
  # Required.
  repository: ""
  # Required, unless digest is set. Quote a tag that looks like a number.
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# cronjob starts a pod for each audit. daemon keeps one pod, which serves metrics and
# does not download unchanged states again.
mode: cronjob
# Five cron fields. The daemon also takes "@every 10m".
schedule: "*/15 * * * *"
timeZone: Etc/UTC
# A finding must still be there after this wait, which lets an apply in flight finish.
confirmAfter: 60s
# Bounds one audit, the wait included. A Job's deadline is this plus cronjob.deadlineSlackSeconds.
timeoutSeconds: 600

# enidrift's configuration file. The chart sets schedule, listen, shard, fail_on, timeout and
# confirm_after by flag, so they are refused here. Quote account IDs.
config:
  # Required, for example [s3://BUCKET/PREFIX/] or [hcp://app.terraform.io/ORGANISATION].
  states: []
  # Required. Alert history, as s3://BUCKET/KEY.
  memory: ""
  log_format: json
  # With mode=daemon, serve_report: true shows the latest report on daemon.port. It is off by default,
  # because it has no login: anyone who can reach the pod sees your accounts, addresses and states.
  # report_url makes Slack messages link to wherever you publish it.

# Installs without config.memory. Every run of a CronJob, and every new pod of a daemon, then posts every open incident again.
allowRepeatedAlerts: false

# A Secret in the release's namespace, whose keys become environment variables: SLACK_BOT_TOKEN or
# SLACK_WEBHOOK_URL, each route's webhook_env, and ENIDRIFT_HEARTBEAT_URL. It also holds what sources
# need: ENIDRIFT_STATE_PASSPHRASE, TF_TOKEN_host, TF_HTTP_USERNAME and TF_HTTP_PASSWORD, or the variables that they name.
existingSecret: ""

aws:
  # The region for STS, and for resources that nothing else places. EKS supplies the cluster's if empty.
  region: ""
  # Off, a missing IRSA or Pod Identity set-up is an error and not a silent use of the node's role.
  instanceMetadata: false

serviceAccount:
  create: true
  # Defaults to the release's full name, which is "enidrift" for a release of that name.
  name: ""
  # The role for IRSA. Leave it empty with Pod Identity, whose association is made in EKS.
  roleArn: ""
  annotations: {}

cronjob:
  # More than 1 runs each audit as an Indexed Job, with one pod for each shard.
  shards: 1
  suspend: false
  # Time for scheduling and the image pull, and for posting that an audit timed out.
  deadlineSlackSeconds: 180
  startingDeadlineSeconds: 300
  successfulJobsHistoryLimit: 3
  failedJobsHistoryLimit: 3

daemon:
  # Serves /healthz, /readyz and /metrics, and the report if config.serve_report is set.
  port: 8080

# Both need the Prometheus Operator's custom resources.
prometheus:
  # Labels by which your Prometheus selects rules and monitors.
  labels: {}
  # Scrapes the daemon. A CronJob pushes to config.pushgateway instead.
  podMonitor:
    enabled: false
    interval: 60s
  # Alerts when no audit has succeeded lately.
  rules:
    enabled: false
    # Keep it above two intervals of the schedule.
    noAuditForSeconds: 3600
    # Gives a new install time for its first audit.
    for: 15m
    # Label matchers that pick this release's series. The default suits the PodMonitor, and a
    # Pushgateway that is scraped with honor_labels.
    selector: ""
    # Added to the alerts.
    labels:
      severity: warning

# Sized for 1,000 states: see docs/performance.md.
resources:
  requests:
    cpu: 100m
    memory: 192Mi
  limits:
    memory: 512Mi

# These two meet the restricted Pod Security level.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

nameOverride: ""
fullnameOverride: ""
podLabels: {}
podAnnotations: {}
# For a proxy, a private CA (AWS_CA_BUNDLE, SSL_CERT_DIR) or an AWS config file with profiles.
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""

# Helm passes this to every subchart.
global: {}
