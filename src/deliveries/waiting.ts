import type { Settings } from '../config/settings.js'
import { isPaused } from '../endpoints/sql/rows.js'
import { effectiveSettings } from '../endpoints/stored-endpoint.js'
import { QueueState } from '../store/queue-state.js'
import type { DeliveryRow } from './sql/queries.js'

export const WAITING_FOR = [
  'retry',
  'deliverAt',
  'subject',
  'order',
  'batch',
  'retryAfter',
  'rateLimit',
  'concurrency',
  'handler',
  'pull',
] as const

type Reason = (typeof WAITING_FOR)[number]

const OWN_REASONS: Record<number, Reason> = {
  [QueueState.waiting]: 'retry',
  [QueueState.scheduled]: 'deliverAt',
  [QueueState.blocked]: 'subject',
}

/** Null for a delivery that has ended or is being tried, or that only needs a worker or its endpoint enabled. */
export function waitingFor(row: DeliveryRow, server: Settings): Reason | null {
  const { state, line } = row
  const own = OWN_REASONS[state ?? -1]
  if (own || state === null || !line) return own ?? null
  if (state === QueueState.leased) return line.kind === 'pull' ? 'pull' : null
  if (state === QueueState.following) return row.retryStep && Number(row.dueAt) > line.now ? 'retry' : 'batch'
  if (isPaused(line, line.now)) return 'retryAfter'
  if (line.kind === 'handler' && !line.isRunning) return 'handler'
  const isBehind = line.leases > 0 || (line.head ?? row.position) < row.position
  if (line.reorderFrom || (line.ordered && isBehind)) return 'order'
  if (line.kind === 'pull') return 'pull'
  const { concurrency, rateLimit, batch } = effectiveSettings(line, server)
  if (line.leases >= (line.timingOut ? 1 : concurrency)) return 'concurrency'
  if (rateLimit && line.nextSendAt > line.now) return 'rateLimit'
  if (row.declinedBy !== null) return 'handler'
  return batch && row.batchId === null ? 'batch' : null
}

/** When a pending delivery may next be tried, by its own schedule and by its endpoint's `Retry-After`. */
export function nextAttemptTime({ status, dueAt, line }: DeliveryRow): number | null {
  if (status !== 'pending') return null
  return line && isPaused(line, line.now) ? Math.max(dueAt ?? 0, line.pausedUntil) : dueAt
}
