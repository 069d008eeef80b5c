# The chart's default CronJob as plain manifests. Replace each YOUR-… here and in config.yaml,
# create the Secret, then run `kubectl apply -k`: see docs/kubernetes.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: enidrift
resources:
  - serviceaccount.yaml
  - cronjob.yaml

# No image is published: build the Dockerfile and push it to a registry of your own.
images:
  - name: enidrift
    newName: YOUR-REGISTRY/YOUR-IMAGE
    newTag: YOUR-TAG

configMapGenerator:
  - name: enidrift
    files:
      - config.yaml
    # Each run reads the file anew, so a new name for each version would only leave old maps behind.
    options:
      disableNameSuffixHash: true
      labels:
        app.kubernetes.io/name: enidrift
        app.kubernetes.io/instance: enidrift

# For IRSA, uncomment this. Pod Identity needs nothing here.
# patches:
#   - patch: |
#       apiVersion: v1
#       kind: ServiceAccount
#       metadata:
#         name: enidrift
#         annotations:
#           eks.amazonaws.com/role-arn: arn:aws:iam::YOUR-ACCOUNT:role/enidrift
