global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  # Compose resolves this name to every unmix container, servers and workers alike.
  - job_name: unmix
    dns_sd_configs:
      - names: [unmix]
        type: A
        port: 8080
        refresh_interval: 15s
