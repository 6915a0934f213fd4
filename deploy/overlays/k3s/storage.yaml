apiVersion: apps/v1
kind: Deployment
metadata:
  name: hub
  namespace: cs-workers
spec:
  # One process has the data folder at a time.
  strategy: {type: Recreate}
  template:
    spec:
      volumes:
        - name: data
          persistentVolumeClaim: {claimName: lugger}
---
# Bellbuoy sees only the repositories. The hub sees them too, so that a backup has them.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: bellbuoy
  namespace: cs-workers
spec:
  template:
    spec:
      containers:
        - name: bellbuoy
          volumeMounts:
            - {name: data, mountPath: /var/spool/cs/repos, subPath: repos}
      volumes:
        - name: data
          persistentVolumeClaim: {claimName: lugger}
