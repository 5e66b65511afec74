apiVersion: apps/v1
kind: Deployment
metadata:
  name: unmix-api
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/component: api}
  template:
    metadata:
      labels: {app.kubernetes.io/component: api}
    spec:
      containers:
        - name: unmix
          args: [serve, --workers=0]
          env:
            - name: UNMIX_API_KEYS
              valueFrom:
                secretKeyRef: {name: unmix-api-keys, key: keys}
          resources:
            requests: {cpu: 500m, memory: 8Gi}
            limits: {cpu: "2", memory: 8Gi}
          lifecycle:
            preStop: # gives the Service time to stop sending requests here
              sleep: {seconds: 5}
---
apiVersion: v1
kind: Service
metadata:
  name: unmix
spec:
  selector: {app.kubernetes.io/component: api}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: unmix-api
spec:
  minAvailable: 1
  selector:
    matchLabels: {app.kubernetes.io/component: api}
