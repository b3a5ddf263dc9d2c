# The halls believe X-Forwarded-For, so only the proxy and the referees may reach them. Label the
# namespaces of your proxy and of Prometheus with retick/reaches-halls=true.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: retick-hall
spec:
  podSelector:
    matchLabels: { app: retick-hall }
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: { retick/reaches-halls: "true" }
        - podSelector:
            matchLabels: { app: retick-referee }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: retick-store
spec:
  podSelector:
    matchLabels: { app: retick-store }
  ingress:
    - from:
        - podSelector:
            matchExpressions:
              - { key: app, operator: In, values: [retick-hall, retick-relay] }
