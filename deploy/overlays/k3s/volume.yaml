apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: lugger
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 2Gi}
