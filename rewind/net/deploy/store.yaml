# One Valkey server. It writes to disk each second, so the rooms outlast its restart.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: retick-store
spec:
  serviceName: retick-store
  replicas: 1
  selector:
    matchLabels: { app: retick-store }
  template:
    metadata:
      labels: { app: retick-store }
    spec:
      automountServiceAccountToken: false
      containers:
        - name: valkey
          image: valkey/valkey:8
          args: [valkey-server, --appendonly, "yes", --maxmemory-policy, noeviction, --requirepass, $(PASSWORD)]
          env:
            - name: PASSWORD
              valueFrom: { secretKeyRef: { name: retick, key: store-password } }
          ports:
            - { name: valkey, containerPort: 6379 }
          readinessProbe:
            tcpSocket: { port: valkey }
          resources:
            requests: { cpu: "1", memory: 1Gi }
          volumeMounts:
            - { name: data, mountPath: /data }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 8Gi }
---
apiVersion: v1
kind: Service
metadata:
  name: retick-store
spec:
  selector: { app: retick-store }
  ports:
    - { name: valkey, port: 6379, targetPort: valkey }
