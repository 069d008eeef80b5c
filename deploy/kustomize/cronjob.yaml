# What the chart renders by default; a test in internal/testing/deploytest keeps the two the same.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: enidrift
  labels:
    app.kubernetes.io/name: enidrift
    app.kubernetes.io/instance: enidrift
spec:
  schedule: "*/15 * * * *"
  timeZone: Etc/UTC
  suspend: false
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 300
  successfulJobsHistoryLimit: 3
  failedJobsHistoryLimit: 3
  jobTemplate:
    metadata:
      labels:
        app.kubernetes.io/name: enidrift
        app.kubernetes.io/instance: enidrift
    spec:
      activeDeadlineSeconds: 780
      # A failed audit has already retried its calls, and the next run is its retry.
      backoffLimit: 0
      # An evicted or preempted pod is replaced.
      podFailurePolicy:
        rules:
          - action: Ignore
            onPodConditions:
              - type: DisruptionTarget
                status: "True"
      template:
        metadata:
          labels:
            app.kubernetes.io/instance: enidrift
            app.kubernetes.io/name: enidrift
        spec:
          serviceAccountName: enidrift
          # enidrift never calls Kubernetes. IRSA and Pod Identity mount tokens of their own.
          automountServiceAccountToken: false
          # A Service named enidrift would inject ENIDRIFT_* variables, which are read as settings.
          enableServiceLinks: false
          restartPolicy: Never
          securityContext:
            fsGroup: 65532
            runAsGroup: 65532
            runAsNonRoot: true
            runAsUser: 65532
            seccompProfile:
              type: RuntimeDefault
          containers:
            - name: enidrift
              image: enidrift
              imagePullPolicy: IfNotPresent
              args:
                - --config=/etc/enidrift/config.yaml
                - --once
                - --fail-on=never
                - --confirm-after=60s
                - --timeout=600s
              env:
                - name: AWS_EC2_METADATA_DISABLED
                  value: "true"
                - name: GOMEMLIMIT
                  valueFrom:
                    resourceFieldRef:
                      resource: limits.memory
              envFrom:
                - secretRef:
                    name: enidrift
              terminationMessagePolicy: FallbackToLogsOnError
              resources:
                limits:
                  memory: 512Mi
                requests:
                  cpu: 100m
                  memory: 192Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  drop:
                    - ALL
                readOnlyRootFilesystem: true
              volumeMounts:
                - name: config
                  mountPath: /etc/enidrift
                  readOnly: true
          volumes:
            - name: config
              configMap:
                name: enidrift
