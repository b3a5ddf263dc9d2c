# The relays. Each is one game server that holds many rooms, and counts them in `rooms`.
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: retick-relay
spec:
  replicas: 2
  # Spread over the nodes, so that the matches of a lost node have somewhere to go.
  scheduling: Distributed
  template:
    spec:
      ports:
        - name: relay
          portPolicy: Dynamic
          containerPort: 7701
          protocol: UDP
      health:
        initialDelaySeconds: 10
        periodSeconds: 3
        failureThreshold: 3
      # A relay hands its rooms on when it is stopped, so its node may be drained at any time.
      eviction:
        safe: Always
      counters:
        rooms:
          count: 0
          capacity: 256
      template:
        metadata:
          labels: { app: retick-relay }
        spec:
          terminationGracePeriodSeconds: 30
          containers:
            - name: relay
              image: retick
              args:
                - relay
                - --listen=0.0.0.0:7701
                - --store=redis://retick-store:6379
                - --agones
                - --metrics=0.0.0.0:7702
                - --max-rooms=256
                - --max-players=2000
              env:
                - name: RETICK_SECRET
                  valueFrom: { secretKeyRef: { name: retick, key: secret } }
                - name: RETICK_STORE_PASSWORD
                  valueFrom: { secretKeyRef: { name: retick, key: store-password } }
              resources:
                requests: { cpu: "1", memory: 512Mi }
