apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: lugger-bellbuoy
value: 2000
description: Bellbuoy tells the owner when something else has failed.
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: bellbuoy
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: bellbuoy
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: bellbuoy}
  template:
    metadata:
      labels: {app.kubernetes.io/name: bellbuoy, app.kubernetes.io/component: worker}
    spec:
      serviceAccountName: bellbuoy
      automountServiceAccountToken: false
      priorityClassName: lugger-bellbuoy
      containers:
        - name: bellbuoy
          image: localhost/bellbuoy:0.1.0
          args:
            - serve
            - --config=/etc/lugger/lugger.toml
            - --token-file=/var/run/secrets/lugger/token
            - --spool=/var/spool/cs/spool
            - --data=/var/spool/cs
            - --listen=0.0.0.0:8080
          env:
            - {name: MUSTER_URL, value: "http://hub:7870"}
          envFrom:
            - secretRef: {name: lugger-bellbuoy, optional: true}
          ports:
            - {name: http, containerPort: 8080}
          resources:
            requests: {cpu: 10m, memory: 30Mi}
            limits: {memory: 30Mi}
          volumeMounts:
            - {name: spool, mountPath: /var/spool/cs}
            - {name: settings, mountPath: /etc/lugger, readOnly: true}
            - {name: token, mountPath: /var/run/secrets/lugger, readOnly: true}
      volumes:
        # Only the hub takes a token with this audience. The API server does not.
        - name: token
          projected:
            sources:
              - serviceAccountToken: {path: token, audience: lugger}
        - name: settings
          configMap: {name: lugger}
        - name: spool
          emptyDir: {sizeLimit: 16Mi}
