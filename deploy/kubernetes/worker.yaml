apiVersion: apps/v1
kind: Deployment
metadata:
  name: unmix-worker
spec: # autoscaling.yaml sets the number of replicas
  selector:
    matchLabels: {app.kubernetes.io/component: worker}
  template:
    metadata:
      labels: {app.kubernetes.io/component: worker}
    spec:
      containers:
        - name: unmix
          args: [worker, --workers=4]
          resources:
            requests: {cpu: "4", memory: 16Gi}
            limits: {cpu: "4", memory: 16Gi}
