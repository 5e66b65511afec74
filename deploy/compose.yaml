# One node, with Prometheus and Grafana. docs/operations.md says how to start it.
name: unmix

include: [compose.monitoring.yaml]

services:
  unmix:
    build: ..
    environment:
      UNMIX_API_KEYS: ${UNMIX_API_KEYS:?set it to one or more keys of 16 characters or more, separated by commas}
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["data:/data"]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 35s # longer than --drain-time
    restart: unless-stopped

volumes:
  data:
