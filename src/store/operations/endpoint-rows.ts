import type { Owner } from '../../values/owner.js'
import type { StoredTypes } from '../../values/type-patterns.js'
import { type Operation, rows } from '../operation.js'
import type { DisabledReason } from '../records.js'
import { among, locking, sql } from '../sql.js'

export interface EndpointRow {
  /** What the queue and the history call this endpoint. */
  seq: number
  id: string
  owner: Owner
  kind: 'url' | 'handler'
  /** A URL endpoint's idempotency key, or a handler's name. */
  key: string | null
  types: StoredTypes
  ordered: number
  /** JSON that the store does not read. */
  settings: string
  /** The encrypted secrets, URL password and header values. */
  sealed: string | null
  /** Rises with every change that a dispatcher must see before its next claim. */
  version: number
  /** One of its source's first endpoints, which inherit the events that came before them. */
  founding: number
  enabledAt: number
  disabledAt: number | null
  disabledReason: DisabledReason | null
  deletedAt: number | null
  /** Deliveries that have failed in a row. */
  failureCount: number
  /** The first failed attempt since the last success. */
  failingSince: number | null
  timingOut: number
  /** When its rate limit next allows a request. */
  nextSendAt: number
  /** The latest failed attempt, as JSON. */
  lastError: string | null
}

/**
 * Whoever changes an endpoint's queue rows holds this lock first. It is taken in one order, so holders
 * cannot deadlock. Publishers only insert, and never take it.
 */
export function* lockEndpoints(
  endpoints: readonly number[],
  { skipLocked = false } = {},
): Operation<Map<number, EndpointRow>> {
  const locked = yield* rows<EndpointRow>(sql`
    select * from hookwell.endpoints where seq ${among([...new Set(endpoints)])}
    order by seq ${locking(skipLocked ? 'for no key update skip locked' : 'for no key update')}`)
  return new Map(locked.map((row) => [row.seq, row]))
}

export function* lockEndpoint(endpoint: number): Operation<EndpointRow | undefined> {
  return (yield* lockEndpoints([endpoint])).get(endpoint)
}
