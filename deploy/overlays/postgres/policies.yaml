apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: lugger-database
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: hub}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 5432}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: hub
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: hub}
