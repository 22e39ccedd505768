# Prometheus rules for Hookwell. Scrape /metrics on every process, with the read key as the bearer token.
# Gauges come from the database and are the same everywhere, so they take max(). Counters take sum().
groups:
  - name: hookwell
    rules:
      # The one to page on. A delivery that is waiting out its retry is not overdue.
      - alert: HookwellDeliveriesOverdue
        expr: max(hookwell_oldest_overdue_seconds) > 300
        for: 5m
        labels: { severity: page }
        annotations:
          summary: A delivery that is due has waited {{ $value | humanizeDuration }}
          description: Check that a worker is running and ready, and that some process has each handler.

      - alert: HookwellFirstAttemptsFailing
        expr: |
          sum by (direction) (rate(hookwell_first_attempts_total{result="success"}[30m]))
            / sum by (direction) (rate(hookwell_first_attempts_total[30m])) < 0.95
          and sum by (direction) (increase(hookwell_first_attempts_total[30m])) >= 20
        for: 15m
        labels: { severity: ticket }
        annotations:
          summary: Only {{ $value | humanizePercentage }} of {{ $labels.direction }} deliveries succeed at once
          description: If many endpoints fail together, look at your own network and DNS first.

      - alert: HookwellDown
        expr: min(hookwell_database_up) == 0 or absent(hookwell_database_up)
        for: 2m
        labels: { severity: page }
        annotations:
          summary: Hookwell cannot reach its database, or cannot be scraped

      - alert: HookwellCannotStore
        expr: sum(rate(hookwell_inbound_total{reason="unavailable"}[5m])) > 0
        for: 5m
        labels: { severity: page }
        annotations:
          summary: Inbound webhooks are being answered with 503
          description: The disk may be full. Some providers, GitHub among them, never send a webhook again.

      - alert: HookwellSignaturesRejected
        expr: |
          sum by (source) (rate(hookwell_inbound_total{reason=~"signature_mismatch|timestamp_out_of_range"}[15m]))
            / sum by (source) (rate(hookwell_inbound_total[15m])) > 0.5
        for: 15m
        labels: { severity: ticket }
        annotations:
          summary: Most requests to the source {{ $labels.source }} fail verification
          description: Its latest rejection has a hint. Suspect a changed secret, a proxy that rewrites bodies, or the clock.

      - alert: HookwellInboundDeadLetters
        expr: sum(increase(hookwell_deliveries_failed_total{direction="inbound"}[1h])) > 0
        labels: { severity: ticket }
        annotations:
          summary: Your own handler or service gave up on a received event
          description: Mend it, then replay the endpoint's failed deliveries.

      # PostgreSQL only.
      - alert: HookwellOldSnapshot
        expr: max(hookwell_oldest_snapshot_seconds) > 900
        for: 5m
        labels: { severity: ticket }
        annotations:
          summary: A transaction has been open for {{ $value | humanizeDuration }}
          description: It keeps the queue's dead rows from being vacuumed, which slows delivery. Find it in pg_stat_activity.
