apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: lugger-trawl
value: 1000
preemptionPolicy: Never
description: Finding links can wait.
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: trawl
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: trawl
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: trawl}
  template:
    metadata:
      labels: {app.kubernetes.io/name: trawl, app.kubernetes.io/component: worker}
    spec:
      serviceAccountName: trawl
      automountServiceAccountToken: false
      priorityClassName: lugger-trawl
      containers:
        - name: trawl
          image: localhost/trawl:0.1.0
          args:
            - work
            - --config=/etc/lugger/lugger.toml
            - --token-file=/var/run/secrets/lugger/token
            - --spool=/var/spool/cs/spool
            - --listen=0.0.0.0:8080
          env:
            - {name: MUSTER_URL, value: "http://hub:7870"}
          envFrom:
            - secretRef: {name: lugger-trawl, optional: true}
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
