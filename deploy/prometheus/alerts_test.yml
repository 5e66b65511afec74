# Run with: promtool test rules alerts_test.yml
# Each alert is seen silent in a state close to its fault, and then firing.
rule_files: [alerts.yml]

tests:
  - name: one process of two stops, then the other
    interval: 1m
    input_series:
      - {series: 'up{job="unmix", instance="a"}', values: 1x2 0x20}
      - {series: 'up{job="unmix", instance="b"}', values: 1x10 0x12}
    alert_rule_test:
      - {alertname: UnmixDown, eval_time: 10m}
      - alertname: UnmixDown
        eval_time: 14m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: No unmix process answers. Its log says why it stopped.}

  - name: no workers, first with an empty queue
    interval: 1m
    input_series:
      - {series: 'unmix_workers{instance="api"}', values: 0x20}
      - {series: 'unmix_queue_depth{instance="api"}', values: 0x10 3x10}
    alert_rule_test:
      - {alertname: UnmixNoWorkers, eval_time: 10m}
      - alertname: UnmixNoWorkers
        eval_time: 17m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: Jobs are queued and no worker runs. Start one.}

  - name: one storage error, then a stream of them
    interval: 1m
    input_series:
      - {series: unmix_storage_errors_total, values: 0 1x15 2+1x20}
    alert_rule_test:
      - {alertname: UnmixStorageErrors, eval_time: 14m}
      - alertname: UnmixStorageErrors
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: The database or the blob store keeps failing. The log has each error.}

  - name: a first upload is refused for space, and much later a second
    interval: 1m
    input_series:
      - {series: 'unmix_http_requests_total{code="507"}', values: _x5 1x25 2x5}
    alert_rule_test:
      - alertname: UnmixDiskFull
        eval_time: 6m
        exp_alerts: &disk-full
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "Uploads are refused for lack of space. Add some, delete jobs or set --retention."}
      - {alertname: UnmixDiskFull, eval_time: 25m}
      - {alertname: UnmixDiskFull, eval_time: 33m, exp_alerts: *disk-full}

  - name: refusals and failed probes, then server errors
    interval: 1m
    input_series:
      - {series: 'unmix_http_requests_total{route="/jobs", code="422"}', values: 0+90x40}
      - {series: 'unmix_http_requests_total{route="/readyz", code="503"}', values: 0+60x40}
      - {series: 'unmix_http_requests_total{route="/jobs", code="500"}', values: 0x20 10+10x19}
    alert_rule_test:
      - {alertname: UnmixServerErrors, eval_time: 20m}
      - alertname: UnmixServerErrors
        eval_time: 38m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: 10% of requests get a server error.}

  - name: the oldest job ages, as two processes report
    interval: 1m
    input_series:
      - {series: 'unmix_queue_oldest_seconds{instance="a"}', values: 0+60x30}
      - {series: 'unmix_queue_oldest_seconds{instance="b"}', values: 0+60x30}
    alert_rule_test:
      - {alertname: UnmixQueueSlow, eval_time: 15m}
      - alertname: UnmixQueueSlow
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: A job has waited 25m 0s. Add workers or memory.}

  - name: a tenth of jobs fail, then half
    interval: 1m
    input_series:
      - {series: 'unmix_jobs_finished_total{status="succeeded"}', values: 0+9x70}
      - {series: 'unmix_jobs_finished_total{status="failed"}', values: 0+1x40 49+9x29}
    alert_rule_test:
      - {alertname: UnmixJobsFailing, eval_time: 40m}
      - alertname: UnmixJobsFailing
        eval_time: 65m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: Over a fifth of jobs fail. Each job's error gives its reason.}

  - name: one job is recovered, then several
    interval: 1m
    input_series:
      - {series: unmix_jobs_recovered_total, values: 0x5 1x10 2+1x10}
    alert_rule_test:
      - {alertname: UnmixWorkersDying, eval_time: 15m}
      - alertname: UnmixWorkersDying
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: Jobs keep losing their workers. Look for out-of-memory kills and evictions.}
