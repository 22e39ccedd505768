import { newId } from '../../values/ids.js'
import { currentTime, type Operation, rows } from '../operation.js'
import { QueueState } from '../queue-state.js'
import { sql } from '../sql.js'
import { lockEndpoints } from './endpoint-rows.js'
import { type QueueRow, READY, rewriteQueueRows } from './queue-rows.js'

/**
 * A batch is led by its first delivery, which is claimed, paced and retried like any other. The rest
 * follow it and share its fate, so the members cannot change between attempts.
 */
export interface BatchWant {
  endpoint: number
  /** How many batches should stand ready. */
  count: number
  size: number
  waitMs: number
  maxBytes: number
}

type Candidate = QueueRow & { bytes: number | null }

/** Returns the endpoints that have a partial batch, and how long it may still wait. */
export function* formBatches(wants: BatchWant[]): Operation<{ endpoint: number; waitMs: number }[]> {
  const now = yield* currentTime()
  const locked = yield* lockEndpoints(wants.map((want) => want.endpoint))
  const filling = []
  for (const want of wants.filter(({ endpoint }) => locked.has(endpoint))) {
    // `bytes` is null for a body that is no envelope, and so cannot be an item of a JSON array.
    const candidates = yield* rows<Candidate>(sql`
      select *, (select length(body) from hookwell.events where id = event_id and data_offset is not null) as bytes
      from hookwell.queue where state = ${READY} and endpoint = ${want.endpoint}
      order by position limit ${want.count * want.size}`)
    const formed: QueueRow[] = []
    for (let count = 0; count < want.count && candidates.length > 0; count++) {
      const members = candidates.splice(0, lengthOfNextBatch(candidates, want))
      const [leader] = members
      if (!leader || leader.batchId !== null) continue
      const canGrow = members.length < want.size && candidates.length === 0 && leader.bytes !== null
      const waitMs = leader.queuedAt + want.waitMs - now
      if (canGrow && waitMs > 0) filling.push({ endpoint: want.endpoint, waitMs })
      else formed.push(...asBatch(leader, members, now))
    }
    yield* rewriteQueueRows(formed)
  }
  return filling
}

function lengthOfNextBatch(candidates: Candidate[], { size, maxBytes }: BatchWant): number {
  let bytes = '['.length
  const end = candidates.slice(0, size).findIndex((row) => {
    bytes += (row.bytes ?? 0) + ','.length
    // Members fail when the leader's schedule ends, so all must be as far along it.
    const outOfStep = row.tries !== candidates[0]?.tries
    return row.batchId !== null || row.bytes === null || bytes > maxBytes || outOfStep
  })
  return end === -1 ? size : Math.max(end, 1)
}

function asBatch(leader: Candidate, members: Candidate[], now: number): QueueRow[] {
  // A body with no envelope goes alone, under its own id.
  const batchId = leader.bytes === null ? leader.eventId : newId('bat', now)
  return members.map((row) => ({ ...row, batchId, state: row === leader ? row.state : QueueState.following }))
}

export function batchBodies(batchId: string): Operation<{ body: Uint8Array; dataOffset: number }[]> {
  return rows(sql`
    select (select body from hookwell.events where id = event_id) as body,
      (select data_offset from hookwell.events where id = event_id) as data_offset
    from hookwell.queue where batch_id = ${batchId} order by position`)
}
