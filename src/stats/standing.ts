import type { Context } from '../context.js'
import { effectiveSettings } from '../endpoints/stored-endpoint.js'
import type { FigureScope } from '../store/operations/figures.js'
import { QueueState } from '../store/queue-state.js'
import type { StandingFigures } from './schemas.js'

/** How things stand now, over all processes. */
export async function readStanding(
  { store, settings }: Context,
  scope: FigureScope,
): Promise<StandingFigures> {
  const { now, backlog, endpoints, deadLetters, disabledEndpoints } = await store.currentStanding(scope)
  const bySeq = new Map(endpoints.map((row) => [row.seq, row]))
  const firstRetry = new Map<number, number>()
  for (const { endpoint, state, tries, position } of backlog) {
    const retrying = state === QueueState.waiting || (state === QueueState.leased && tries > 0)
    if (retrying) firstRetry.set(endpoint, Math.min(position, firstRetry.get(endpoint) ?? position))
  }
  const inFlight = new Set(
    backlog.flatMap((group) => (group.state === QueueState.leased ? group.endpoint : [])),
  )
  const figures = {
    backlog: 0,
    held: 0,
    deadLetters,
    disabledEndpoints,
    oldestPendingMs: 0,
    oldestOverdueMs: 0,
  }

  for (const group of backlog) {
    const endpoint = bySeq.get(group.endpoint)
    if (!endpoint || endpoint.deletedAt !== null) continue
    if (endpoint.disabledAt !== null) {
      figures.held += group.count
      continue
    }
    figures.backlog += group.count
    figures.oldestPendingMs = Math.max(figures.oldestPendingMs, now - group.queuedAt)

    // Work that an order, a batch, a rate limit or the customer's own timeouts hold back is not overdue.
    const behindRetry =
      endpoint.ordered && group.position > (firstRetry.get(group.endpoint) ?? group.position)
    const squeezed = endpoint.timingOut && inFlight.has(group.endpoint) && group.state === QueueState.ready
    if (behindRetry || squeezed || group.state === QueueState.following) continue
    const { batch, rateLimit } = effectiveSettings(endpoint, settings)
    const batchWait = group.state === QueueState.ready ? (batch?.wait ?? 0) : 0
    const allowedAt = Math.max(group.dueAt + batchWait, rateLimit ? Math.ceil(endpoint.nextSendAt) : 0)
    const dueAt = group.state === QueueState.leased ? (group.leaseUntil ?? now) : allowedAt
    figures.oldestOverdueMs = Math.max(figures.oldestOverdueMs, now - Math.max(dueAt, endpoint.enabledAt))
  }
  return figures
}
