# All that is not listed here is denied to the workers, also in a namespace with no default policy.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: lugger-workers
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/part-of: lugger, app.kubernetes.io/component: worker}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {lugger/private: allowed}
      ports: [{port: 8080}]
  egress:
    - to:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: hub}
      ports: [{port: 7870}]
    - to:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: kube-system}
      ports: [{port: 53, protocol: UDP}, {port: 53}]
    # The public web. The ports keep out a database that has a public address.
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except:
              - 0.0.0.0/8
              - 10.0.0.0/8
              - 100.64.0.0/10
              - 127.0.0.0/8
              - 169.254.0.0/16
              - 172.16.0.0/12
              - 192.0.0.0/24
              - 192.168.0.0/16
              - 198.18.0.0/15
              - 224.0.0.0/3
        - ipBlock:
            cidr: 2000::/3
            except: ["2001::/23", "2002::/16"]
      ports: [{port: 80}, {port: 443}]
