# A cluster on your own PostgreSQL and S3. docs/operations.md says what to set before applying it.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: unmix

resources:
  - namespace.yaml
  - api.yaml
  - worker.yaml
  - autoscaling.yaml

images:
  - name: unmix
    newName: registry.example.com/unmix
    newTag: latest

patches:
  - path: pod.yaml
    target: {kind: Deployment}
