# An API server and two workers on PostgreSQL and S3, with Prometheus and Grafana.
# docs/operations.md says how to start it.
name: unmix-cluster

include: [compose.monitoring.yaml]

x-storage: &storage
  UNMIX_DATABASE: postgres://unmix@postgres/unmix?sslmode=disable
  PGPASSWORD: &postgres-password ${POSTGRES_PASSWORD:?choose a password for the database}
  UNMIX_BLOBS: s3://unmix?endpoint=http://s3:8333
  AWS_ACCESS_KEY_ID: unmix
  AWS_SECRET_ACCESS_KEY: &s3-secret ${S3_SECRET:?choose a secret for the object store}

x-unmix: &unmix
  build: ..
  networks:
    default:
      aliases: [unmix] # the name by which Prometheus finds every process
    storage:
  depends_on:
    postgres: {condition: service_healthy}
    s3: {condition: service_healthy}
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 35s # longer than --drain-time
  restart: unless-stopped

services:
  api:
    <<: *unmix
    command: [serve, --workers=0]
    environment:
      <<: *storage
      UNMIX_API_KEYS: ${UNMIX_API_KEYS:?set it to one or more keys of 16 characters or more, separated by commas}
    ports: ["127.0.0.1:8080:8080"]

  worker:
    <<: *unmix
    command: [worker]
    environment: *storage
    deploy:
      replicas: 2
      resources:
        limits:
          # Without a limit, each worker would count the whole machine's memory as its own.
          memory: ${WORKER_MEMORY:-8g}

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: unmix
      POSTGRES_PASSWORD: *postgres-password
    networks: [storage]
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=unmix]
      interval: 2s
      retries: 30
    restart: unless-stopped

  s3:
    image: chrislusf/seaweedfs:4.18
    command: [server, -dir=/data, -s3, -master.telemetry=false, -master.volumeSizeLimitMB=1024, -volume.max=0]
    environment:
      AWS_ACCESS_KEY_ID: unmix
      AWS_SECRET_ACCESS_KEY: *s3-secret
    networks: [storage]
    volumes: ["s3:/data"]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://s3:8333/healthz"]
      interval: 2s
      retries: 30
    restart: unless-stopped

networks:
  storage:
    internal: true

volumes:
  postgres:
  s3:
