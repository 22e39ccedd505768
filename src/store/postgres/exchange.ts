import { type Claim, type Exchange, type Exchanged, RATE_SLACK_MS } from '../records.js'
import type { Query } from './connections.js'

type Row = Omit<Claim, 'eventId'> & { eventId: string | null; waitMs: number | null }

const CALL = `
  select endpoint, wait_ms as "waitMs", event_id as "eventId", $2::bigint as lease, attempts, tries, crashes,
    batch_id as "batchId", type, key, content_type as "contentType", headers, data_offset as "dataOffset", body
  from hookwell.exchange($1, $2, $3, $4, $5, $6, $7, $8)`

export async function exchange(query: Query, request: Exchange, now: number | null): Promise<Exchanged> {
  const { worker, lease, leaseMs, successes, wants } = request
  const succeeded = [...new Set(successes.map((success) => success.endpoint))]
  const values = [
    worker,
    lease,
    leaseMs,
    JSON.stringify(successes),
    succeeded,
    JSON.stringify(wants),
    RATE_SLACK_MS,
    now,
  ]

  const result: Exchanged = { claims: [], stale: [], paced: [] }
  for (const row of await query<Row>(CALL, values)) {
    if (row.eventId !== null) result.claims.push(row as Claim)
    else if (row.waitMs === null) result.stale.push(row.endpoint)
    else result.paced.push({ endpoint: row.endpoint, waitMs: row.waitMs })
  }
  return result
}
