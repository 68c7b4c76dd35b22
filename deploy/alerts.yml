# Prometheus alert rules, for replicas scraped as the job "labeltrail". Every replica
# reports the same labeltrail_repo_* values, hence the max by (repo).
groups:
  - name: labeltrail
    rules:
      - alert: LabeltrailDown
        expr: absent(up{job="labeltrail"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica answers, so webhooks are being lost.

      - alert: LabeltrailDatabaseDown
        expr: labeltrail_database_up == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot reach PostgreSQL, and answers webhooks with 503."

      - alert: LabeltrailDatabaseReadOnly
        expr: labeltrail_database_writable == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} finds PostgreSQL read-only, and answers webhooks with 503."

      - alert: LabeltrailStatusUnread
        expr: labeltrail_status_up == 0 and labeltrail_database_up == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: PostgreSQL answers, but the sync's state takes over 5 s to read, so its alerts cannot fire.

      - alert: LabeltrailHeldUp
        expr: max(labeltrail_waits) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Another session of PostgreSQL holds up some work. `labeltrail status` names it.

      - alert: LabeltrailDeliveriesFailing
        expr: sum by (platform) (rate(labeltrail_deliveries_total{outcome=~"failed|unavailable|busy"}[5m])) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "Webhooks from {{ $labels.platform }} are not being stored. The log says why."

      - alert: LabeltrailDeliveriesRefused
        expr: sum by (platform, outcome) (rate(labeltrail_deliveries_total{outcome=~"bad_signature|invalid|owner_not_allowed"}[15m])) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Webhooks from {{ $labels.platform }} are refused as {{ $labels.outcome }}. Check the secret and ALLOWED_OWNERS."

      - alert: LabeltrailDeliveriesSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(labeltrail_delivery_seconds_bucket[10m]))) > 2.5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Webhooks are answered slowly. Providers give up after 10 s.

      # Four times the default BACKFILL_INTERVAL, and an hour more for a first read.
      - alert: LabeltrailRepositoryStale
        expr: time() - max by (repo) (labeltrail_repo_last_read_timestamp_seconds) > 3600 and max by (repo) (labeltrail_repo_tracked) == 1
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.repo }} has had no good read for two hours. See: labeltrail status"

      - alert: LabeltrailRowsStayProvisional
        expr: >-
          max by (repo) (labeltrail_repo_rows{state="provisional"}) > 0
          and max by (repo) (labeltrail_repo_marked_targets) > 0
          and max by (repo) (labeltrail_repo_failing) == 1
          and max by (repo) (labeltrail_repo_tracked) == 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Reads of {{ $labels.repo }} fail, so its new rows are not confirmed. See: labeltrail status"

      - alert: LabeltrailUnconfirmedRows
        expr: max by (repo) (min_over_time(labeltrail_repo_rows{state="unconfirmed"}[30m]) - labeltrail_repo_rows{state="unconfirmed"} offset 2h) > 0
        labels: {severity: info}
        annotations:
          summary: "Webhooks of {{ $labels.repo }} told of actions that its timelines do not show."

      - alert: LabeltrailRateLimited
        expr: max by (host, credential) (avg_over_time(labeltrail_rate_limited[30m])) > 0.5
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.host }} has kept {{ $labels.credential }} waiting for most of half an hour."

      - alert: LabeltrailValkeyDown
        expr: labeltrail_valkey_up == 0
        for: 15m
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.instance }} cannot reach Valkey. Nothing is lost."
