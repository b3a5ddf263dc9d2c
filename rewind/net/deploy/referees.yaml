# The fight world's referees. Each has a volume, where a result waits until the webhook takes it.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: retick-referee
spec:
  serviceName: retick-referee
  replicas: 2
  selector:
    matchLabels: { app: retick-referee }
  template:
    metadata:
      labels: { app: retick-referee }
    spec:
      automountServiceAccountToken: false
      securityContext: { fsGroup: 65532 }
      containers:
        - name: referee
          image: retick
          args:
            - referee
            - --hall=http://retick-hall:7700
            - --record=/data/replays
            - --webhook=https://backend.example.com/results
          env:
            - name: RETICK_SECRET
              valueFrom: { secretKeyRef: { name: retick, key: secret } }
          resources:
            requests: { cpu: "1", memory: 1Gi }
          volumeMounts:
            - { name: data, mountPath: /data }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 16Gi }
