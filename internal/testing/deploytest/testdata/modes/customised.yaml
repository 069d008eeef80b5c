# The optional values that the other modes leave alone.
fullnameOverride: a-name-that-is-far-too-long-for-a-cronjob-and-has-to-be-cut-short
image:
  digest: sha256:0000000000000000000000000000000000000000000000000000000000000000
imagePullSecrets: [{name: registry}]
timeoutSeconds: 1000000
aws:
  instanceMetadata: true
serviceAccount:
  create: false
  name: default
cronjob:
  suspend: true
  shards: 12
podLabels: {team: network, app.kubernetes.io/name: ignored}
podAnnotations: {note: "1"}
extraEnv: [{name: SSL_CERT_DIR, value: /etc/private-ca}]
extraVolumes: [{name: ca, configMap: {name: private-ca}}]
extraVolumeMounts: [{name: ca, mountPath: /etc/private-ca, readOnly: true}]
nodeSelector: {kubernetes.io/os: linux}
tolerations: [{key: dedicated, operator: Exists}]
priorityClassName: system-cluster-critical
affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms:
        - matchExpressions: [{key: kubernetes.io/arch, operator: In, values: [arm64]}]
