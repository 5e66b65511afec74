groups:
  - name: unmix
    rules:
      - alert: UnmixDown
        expr: absent(up{job="unmix"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No unmix process answers. Its log says why it stopped.

      - alert: UnmixNoWorkers
        expr: sum(unmix_workers) == 0 and max(unmix_queue_depth) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Jobs are queued and no worker runs. Start one.

      - alert: UnmixStorageErrors
        expr: sum(increase(unmix_storage_errors_total[5m])) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: The database or the blob store keeps failing. The log has each error.

      - alert: UnmixDiskFull
        # A status code's series starts at its first answer, which increase() alone would miss.
        expr: |
          sum(
            increase(unmix_http_requests_total{code="507"}[10m]) > 0
            or (unmix_http_requests_total{code="507"} unless unmix_http_requests_total offset 10m)
          )
        labels: {severity: critical}
        annotations:
          summary: Uploads are refused for lack of space. Add some, delete jobs or set --retention.

      - alert: UnmixServerErrors
        expr: |
          sum(rate(unmix_http_requests_total{code=~"5..", route!~"/healthz|/readyz|/metrics"}[5m]))
          / sum(rate(unmix_http_requests_total{route!~"/healthz|/readyz|/metrics"}[5m])) > 0.05
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests get a server error."

      - alert: UnmixQueueSlow
        expr: max(unmix_queue_oldest_seconds) > 900
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A job has waited {{ $value | humanizeDuration }}. Add workers or memory.

      - alert: UnmixJobsFailing
        expr: |
          sum(increase(unmix_jobs_finished_total{status="failed"}[30m])) >= 3
          and sum(increase(unmix_jobs_finished_total{status="failed"}[30m]))
            > 0.2 * sum(increase(unmix_jobs_finished_total[30m]))
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Over a fifth of jobs fail. Each job's error gives its reason.

      - alert: UnmixWorkersDying
        expr: sum(increase(unmix_jobs_recovered_total[30m])) >= 3
        labels: {severity: warning}
        annotations:
          summary: Jobs keep losing their workers. Look for out-of-memory kills and evictions.
