apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: lugger-hub
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: hub}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector: {}
        - namespaceSelector:
            matchLabels: {lugger/private: allowed}
      ports: [{port: 7870}]
    - from:
        - namespaceSelector:
            matchLabels: {lugger/portal: allowed}
      ports: [{port: 7871}]
  egress:
    - to:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: kube-system}
      ports: [{port: 53, protocol: UDP}, {port: 53}]
    # The API server. No selector can name it, and its address differs from cluster to cluster.
    - ports: [{port: 443}, {port: 6443}]
