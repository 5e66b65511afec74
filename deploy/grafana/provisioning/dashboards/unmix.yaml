apiVersion: 1
providers:
  - name: unmix
    type: file
    options:
      path: /etc/grafana/dashboards
