# The halls speak plain HTTP. Put an Ingress or a Gateway in front that ends TLS, sets
# X-Forwarded-For, and passes on only /v1.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: retick-hall
spec:
  replicas: 2
  selector:
    matchLabels: { app: retick-hall }
  template:
    metadata:
      labels: { app: retick-hall }
    spec:
      automountServiceAccountToken: false
      containers:
        - name: hall
          image: retick
          args:
            - hall
            - --listen=0.0.0.0:7700
            - --store=redis://retick-store:6379
            - --behind-proxy
            - --allocator=https://agones-allocator.agones-system.svc
            - --allocator-certs=/allocator
            - --fleet=retick-relay
            - --namespace=default
          env:
            - name: RETICK_SECRET
              valueFrom: { secretKeyRef: { name: retick, key: secret } }
            - name: RETICK_STORE_PASSWORD
              valueFrom: { secretKeyRef: { name: retick, key: store-password } }
          ports:
            - { name: http, containerPort: 7700 }
          # Not /health, which also fails while the store is down, when a restart mends nothing.
          readinessProbe:
            tcpSocket: { port: http }
          livenessProbe:
            tcpSocket: { port: http }
          resources:
            requests: { cpu: 500m, memory: 256Mi }
          volumeMounts:
            - { name: allocator, mountPath: /allocator, readOnly: true }
      volumes:
        - name: allocator
          secret: { secretName: retick-allocator }
---
apiVersion: v1
kind: Service
metadata:
  name: retick-hall
spec:
  selector: { app: retick-hall }
  ports:
    - { name: http, port: 7700, targetPort: http }
