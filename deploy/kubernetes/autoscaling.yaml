# KEDA keeps one worker for every four jobs that are queued or running. Counting the running
# ones keeps a busy worker from being removed just because the queue has emptied.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: unmix-worker
spec:
  scaleTargetRef:
    name: unmix-worker
  minReplicaCount: 1
  maxReplicaCount: 10
  triggers:
    - type: prometheus
      metadata:
        serverAddress: http://prometheus-server.monitoring.svc
        query: max(unmix_queue_depth) + sum(unmix_workers_busy)
        threshold: "4"
        ignoreNullValues: "false"
