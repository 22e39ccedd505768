import { Counter, Gauge, Histogram, Registry } from 'prom-client'
import type { Context } from '../context.js'
import { readQueueStats } from '../stats/queue-snapshot.js'
import type { QueueStats } from '../stats/schemas.js'
import { DURATION_BOUNDS_MS } from '../telemetry/stats-buffer.js'
import { isSource, type Owner, ownerFields } from '../values/owner.js'

/**
 * Sources past this many share the label `_other`, which no source can be named.
 * No metric has a label for each endpoint or tenant.
 */
const MAX_SOURCE_LABELS = 100

const GAUGES: Record<keyof QueueStats, [name: string, help: string, scale: number]> = {
  backlog: ['backlog', 'Pending deliveries', 1],
  held: ['held', 'Deliveries held for disabled endpoints', 1],
  deadLetters: ['dead_letters', 'Failed deliveries', 1],
  disabledEndpoints: ['disabled_endpoints', 'Endpoints that are disabled', 1],
  oldestPendingMs: ['oldest_pending_seconds', 'Age of the oldest pending delivery', 1000],
  oldestOverdueMs: ['oldest_overdue_seconds', 'How long work that could go now has waited', 1000],
}

const directionOf = (owner: Owner) => (isSource(owner) ? 'inbound' : 'outbound')

/** Counters are this process's own. Gauges come from the database, so every process reports the same. */
export function createMetrics(context: Context): () => Promise<Response> {
  const { stats, store } = context
  const own = new Registry()
  const named = (name: string, help: string, registry = own) => ({
    name: `hookwell_${name}`,
    help,
    registers: [registry],
  })

  const labelNames = ['direction', 'result']
  const attempts = new Counter({
    ...named('attempts_total', 'Attempts, by "success" or their error'),
    labelNames,
  })
  const firstAttempts = new Counter({
    ...named('first_attempts_total', 'Deliveries, by how their first attempt went'),
    labelNames,
  })
  const failed = new Counter({
    ...named('deliveries_failed_total', 'Deliveries rejected or exhausted'),
    labelNames: ['direction'],
  })
  const disabled = new Counter(named('endpoints_disabled_total', 'Endpoints disabled automatically'))
  const inbound = new Counter({
    ...named('inbound_total', 'Inbound events accepted or duplicate, and requests rejected'),
    labelNames: ['source', 'result', 'reason'],
  })
  const duration = new Histogram({
    ...named('attempt_duration_seconds', 'How long attempts take'),
    buckets: DURATION_BOUNDS_MS.map((ms) => ms / 1000),
  })
  const toSuccess = new Histogram({
    ...named('attempts_to_success', 'The attempt that succeeded'),
    buckets: [1, 2, 3, 4, 5, 10],
  })

  // A series must exist before its first rise for rate() to see that rise.
  for (const direction of ['inbound', 'outbound']) {
    for (const result of ['success', 'failure']) firstAttempts.inc({ direction, result }, 0)
    failed.inc({ direction }, 0)
  }

  stats.on('attempt', ({ owner, deliveries, number, durationMs, error }) => {
    const direction = directionOf(owner)
    attempts.inc({ direction, result: error ?? 'success' })
    duration.observe(durationMs / 1000)
    if (number === 1) firstAttempts.inc({ direction, result: error ? 'failure' : 'success' }, deliveries)
    if (!error) toSuccess.observe(number)
  })
  stats.on('failed', (owner, deliveries) => failed.inc({ direction: directionOf(owner) }, deliveries))
  stats.on('disabled', () => disabled.inc())
  const labelled = new Set<Owner>()
  stats.on('inbound', (owner, outcome, count) => {
    if (labelled.size < MAX_SOURCE_LABELS) labelled.add(owner)
    const [result, reason = ''] = outcome.split(':')
    inbound.inc(
      { source: labelled.has(owner) ? (ownerFields(owner).source ?? '') : '_other', result, reason },
      count,
    )
  })

  return async () => {
    // Made afresh, so that an outage leaves the figures absent and not stale.
    const shared = new Registry()
    const gauge = (name: string, help: string, value: number) =>
      new Gauge(named(name, help, shared)).set(value)
    const read = await Promise.all([readQueueStats(context, {}), store.oldestSnapshotMs()]).catch(
      () => undefined,
    )
    gauge('database_up', 'Whether the database answered this scrape', read ? 1 : 0)
    if (read) {
      const [queueStats, snapshotMs] = read
      for (const [figure, [name, help, scale]] of Object.entries(GAUGES)) {
        gauge(name, help, queueStats[figure as keyof QueueStats] / scale)
      }
      if (snapshotMs !== null)
        gauge('oldest_snapshot_seconds', 'Age of the oldest PostgreSQL snapshot', snapshotMs / 1000)
    }
    return new Response(await Registry.merge([own, shared]).metrics(), {
      headers: { 'content-type': own.contentType },
    })
  }
}
