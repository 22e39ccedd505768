import type { Database } from 'better-sqlite3'
import { QueueState } from '../queue-state.js'
import { type Claim, type Exchange, type Exchanged, RATE_SLACK_MS, type Want } from '../records.js'
import { prepareRecordSuccess } from './record-success.js'

const { ready, leased, waiting } = QueueState

type ReadyRow = [position: number, ...columns: unknown[]]

/** better-sqlite3 makes arrays much faster than it makes objects. */
function claimOf(row: ReadyRow, endpoint: number, lease: number): Claim {
  const [, eventId, attempts, tries, crashes, batchId, type, key, contentType, headers, dataOffset, body] =
    row
  return {
    eventId,
    endpoint,
    lease,
    attempts,
    tries,
    crashes,
    batchId,
    type,
    key,
    contentType,
    headers,
    dataOffset,
    body,
  } as Claim
}

/** The twin of `hookwell.exchange` in PostgreSQL. The returned function runs inside a write transaction. */
export function prepareExchange(db: Database): (request: Exchange, now: number) => Exchanged {
  const recordSuccess = prepareRecordSuccess(db)
  const endStreak = db.prepare(`
    update hookwell_endpoints set failure_count = 0, failing_since = null, version = version + timing_out, timing_out = 0
    where seq = ? and failing_since is not null and disabled_at is null`)
  const nextSendAt = db
    .prepare<[number, number], number>(
      'select next_send_at from hookwell_endpoints where seq = ? and version = ?',
    )
    .pluck()
  const setNextSendAt = db.prepare('update hookwell_endpoints set next_send_at = ? where seq = ?')
  const leaseHolders = db
    .prepare<[number], number>(`select worker from hookwell_queue where state = ${leased} and endpoint = ?`)
    .pluck()
  const firstWaiting = db
    .prepare<[number], number>(
      `select position from hookwell_queue where state = ${waiting} and endpoint = ? order by position limit 1`,
    )
    .pluck()
  // The limit is an expression because SQLite prepares a statement anew for each bare bound limit.
  const firstReady = db
    .prepare<[number, number, number], ReadyRow>(`
      select position, event_id, attempts, tries, crashes, batch_id, type, key, content_type, headers, data_offset, body
      from hookwell_queue cross join hookwell_events on id = event_id
      where state = ${ready} and endpoint = ? and position < ? order by position limit ? + 0`)
    .raw()
  const takeLease = db.prepare(
    `update hookwell_queue set state = ${leased}, worker = ?, lease = ?, leased_at = ?, lease_until = ? where position = ?`,
  )

  function claim(want: Want, { worker, lease, leaseMs }: Exchange, now: number, result: Exchanged): void {
    const { endpoint, gapMs } = want
    const sendAt = nextSendAt.get(endpoint, want.version)
    if (sendAt === undefined) return void result.stale.push(endpoint)

    const holders = leaseHolders.all(endpoint)
    const ahead = holders.every((holder) => holder === worker) ? want.ahead : 0
    let free = Math.min(want.limit, want.cap + ahead - holders.length)
    if (free <= 0) return

    const start = now - sendAt > RATE_SLACK_MS ? now : sendAt
    if (gapMs > 0) {
      if (start > now) return void result.paced.push({ endpoint, waitMs: Math.ceil(start - now) })
      free = Math.min(free, 1 + Math.floor((now - start) / gapMs))
    }

    const barrier = (want.ordered ? firstWaiting.get(endpoint) : undefined) ?? Number.MAX_SAFE_INTEGER
    let claimed = 0
    for (const row of firstReady.all(endpoint, barrier, free)) {
      const claim = claimOf(row, endpoint, lease)
      if (want.batched && claim.batchId === null) continue
      takeLease.run(worker, lease, now, now + leaseMs, row[0])
      result.claims.push(claim)
      claimed++
    }
    if (gapMs > 0 && claimed > 0) {
      const next = start + claimed * gapMs
      setNextSendAt.run(next, endpoint)
      result.paced.push({ endpoint, waitMs: Math.ceil(next - now) })
    }
  }

  return (request, now) => {
    const succeeded = new Set<number>()
    for (const success of request.successes) {
      recordSuccess(success, now)
      succeeded.add(success.endpoint)
    }
    for (const endpoint of succeeded) endStreak.run(endpoint)

    const result: Exchanged = { claims: [], stale: [], paced: [] }
    for (const want of request.wants) claim(want, request, now, result)
    return result
  }
}
