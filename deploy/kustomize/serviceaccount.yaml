apiVersion: v1
kind: ServiceAccount
metadata:
  name: enidrift
  labels:
    app.kubernetes.io/name: enidrift
    app.kubernetes.io/instance: enidrift
automountServiceAccountToken: false
