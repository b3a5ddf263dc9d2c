# Keeps free two relays' worth of rooms, so that there is room for the matches of one that dies.
apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata:
  name: retick-relay
spec:
  fleetName: retick-relay
  policy:
    type: Counter
    counter:
      key: rooms
      bufferSize: 512
      minCapacity: 512
      maxCapacity: 25600
  sync:
    type: FixedInterval
    fixedInterval:
      seconds: 10
