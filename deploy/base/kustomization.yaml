# The hub and both workers, in a namespace of their own. An overlay adds the settings and the storage.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespace.yaml
  - hub
  - workers
