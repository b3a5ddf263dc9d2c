apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [store.yaml, halls.yaml, fleet.yaml, autoscaler.yaml, referees.yaml, policies.yaml]
images:
  - name: retick
    newName: registry.example.com/retick
    newTag: "0.1.0"
