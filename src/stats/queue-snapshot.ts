import type { Context } from '../context.js'
import type { EndpointRow } from '../endpoints/sql/rows.js'
import { effectiveSettings, rateGapMs } from '../endpoints/stored-endpoint.js'
import { QueueState } from '../store/queue-state.js'
import { timeOfId } from '../values/ids.js'
import { isSource } from '../values/owner.js'
import type { QueueStats } from './schemas.js'
import type { BacklogGroup, StatsScope } from './sql/stats.js'

/** How the queue stands now, over all processes. */
export async function readQueueStats(context: Context, scope: StatsScope): Promise<QueueStats> {
  const { now, oldestDeferred, backlog, endpoints, deadLetters, disabledEndpoints } =
    await context.store.queueSnapshot(scope)
  const groups = new Map<number, BacklogGroup[]>(endpoints.map((row) => [row.seq, []]))
  for (const group of backlog) groups.get(group.endpoint)?.push(group)
  // A deferred fan-out has no deliveries to count yet, and is overdue all the same if no worker makes them.
  const deferredMs = oldestDeferred === undefined ? 0 : Math.max(0, now - timeOfId(oldestDeferred))
  const stats = {
    backlog: 0,
    held: 0,
    deadLetters,
    disabledEndpoints,
    oldestPendingMs: deferredMs,
    oldestOverdueMs: deferredMs,
  }

  for (const endpoint of endpoints.filter((row) => row.deletedAt === null)) {
    const own = groups.get(endpoint.seq) ?? []
    for (const group of own) {
      stats[endpoint.disabledAt === null ? 'backlog' : 'held'] += group.count
      if (endpoint.disabledAt !== null) continue
      stats.oldestPendingMs = Math.max(stats.oldestPendingMs, now - group.queuedAt)
      if (isExcused(endpoint, group, own)) continue
      const dueAt = Math.max(allowedAt(context, endpoint, group, now), endpoint.enabledAt)
      stats.oldestOverdueMs = Math.max(stats.oldestOverdueMs, now - dueAt)
    }
  }
  return stats
}

/**
 * Work that the customer holds back is not overdue: it has not pulled it, is timing out, or is failing an
 * event that the rest must follow. A source's endpoints are the operator's own, so there a stuck order is.
 */
function isExcused(endpoint: EndpointRow, { state, position }: BacklogGroup, all: BacklogGroup[]): boolean {
  if (state === QueueState.following || endpoint.kind === 'pull') return true
  const inFlight = all.some((group) => group.state === QueueState.leased)
  if (endpoint.timingOut && inFlight && state === QueueState.ready) return true
  if (isSource(endpoint.owner)) return false
  const isRetry = (group: BacklogGroup) =>
    group.state === QueueState.waiting || (group.state === QueueState.leased && group.retryStep > 0)
  return (
    state === QueueState.blocked ||
    (endpoint.ordered === 1 && all.some((group) => isRetry(group) && group.position < position))
  )
}

/** When the oldest of the group could go, given its endpoint's batching and rate limit. */
function allowedAt(
  { settings: server }: Context,
  endpoint: EndpointRow,
  group: BacklogGroup,
  now: number,
): number {
  if (group.state === QueueState.leased) return group.leaseUntil ?? now
  const settings = effectiveSettings(endpoint, server)
  const batchWait = group.state === QueueState.ready ? (settings.batch?.wait ?? 0) : 0
  return Math.max(
    group.dueAt + batchWait,
    endpoint.pausedUntil,
    rateGapMs(settings) ? Math.ceil(endpoint.nextSendAt) : 0,
  )
}
