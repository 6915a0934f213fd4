# What the pods of all three programs have in common.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
namespace: cs-workers
labels:
  - pairs: {app.kubernetes.io/part-of: lugger}
    includeTemplates: true
patches:
  - target: {kind: Deployment}
    patch: |
      - {op: add, path: /spec/template/spec/enableServiceLinks, value: false}
      - op: add
        path: /spec/template/spec/securityContext
        value:
          runAsNonRoot: true
          runAsUser: 65532
          runAsGroup: 65532
          fsGroup: 65532
          fsGroupChangePolicy: OnRootMismatch
          seccompProfile: {type: RuntimeDefault}
      - op: add
        path: /spec/template/spec/containers/0/securityContext
        value:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
      - {op: add, path: /spec/template/spec/containers/0/env/-, value: {name: LUGGER_LOG_FORMAT, value: json}}
      - op: add
        path: /spec/template/spec/containers/0/livenessProbe
        value: {httpGet: {path: /healthz, port: http}, timeoutSeconds: 5, failureThreshold: 6}
      - op: add
        path: /spec/template/spec/containers/0/readinessProbe
        value: {httpGet: {path: /readyz, port: http}, timeoutSeconds: 5}
