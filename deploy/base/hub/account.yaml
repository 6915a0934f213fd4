# The hub asks the cluster whose token a caller has sent, and may do nothing else.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: hub
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: lugger-token-review
rules:
  - apiGroups: [authentication.k8s.io]
    resources: [tokenreviews]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: lugger-token-review
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: lugger-token-review}
subjects:
  - {kind: ServiceAccount, name: hub, namespace: cs-workers}
