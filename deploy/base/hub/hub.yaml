apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: lugger-hub
value: 3000
description: Both workers wait for the hub.
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: hub
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: hub}
  template:
    metadata:
      labels: {app.kubernetes.io/name: hub}
    spec:
      serviceAccountName: hub
      priorityClassName: lugger-hub
      containers:
        - name: hub
          image: localhost/lugger:0.1.0
          args: [hub, --config=/etc/lugger/lugger.toml]
          # The data folder is the default one, so `kubectl exec` needs no flags to find the hub.
          workingDir: /var/spool/cs
          env: []
          ports:
            - {name: http, containerPort: 7870}
            - {name: portal, containerPort: 7871}
          # It answers only once its migrations have run.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 300
          resources:
            requests: {cpu: 50m, memory: 48Mi}
            limits: {memory: 48Mi}
          volumeMounts:
            - {name: data, mountPath: /var/spool/cs}
            - {name: settings, mountPath: /etc/lugger, readOnly: true}
      volumes:
        - name: settings
          configMap: {name: lugger}
---
apiVersion: v1
kind: Service
metadata:
  name: hub
spec:
  selector: {app.kubernetes.io/name: hub}
  ports:
    - {name: http, port: 7870, targetPort: http}
---
# A Service of its own, so that publishing it cannot publish the hub's private port.
apiVersion: v1
kind: Service
metadata:
  name: portal
spec:
  selector: {app.kubernetes.io/name: hub}
  ports:
    - {name: http, port: 80, targetPort: portal}
