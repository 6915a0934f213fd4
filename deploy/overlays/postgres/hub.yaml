apiVersion: apps/v1
kind: Deployment
metadata:
  name: hub
  namespace: cs-workers
spec:
  template:
    spec:
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: hub}
      containers:
        - name: hub
          env:
            - name: DATABASE_URL
              valueFrom:
                secretKeyRef: {name: lugger-hub, key: DATABASE_URL}
      volumes:
        # Only a lock, this replica's address and its own owner's token.
        - name: data
          emptyDir: {sizeLimit: 16Mi}
