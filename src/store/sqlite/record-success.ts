import type { Database } from 'better-sqlite3'
import type { Success } from '../records.js'

export type RecordSuccess = (success: Success, now: number) => boolean

/** The returned function runs inside its caller's transaction, and is false if the lease was lost. */
export function prepareRecordSuccess(db: Database): RecordSuccess {
  const find = db
    .prepare<[string, number, number], [position: number, number: number, manual: number]>(
      'select position, attempts + 1, manual from hookwell_queue where event_id = ? and endpoint = ? and lease = ?',
    )
    .raw()
  const dequeue = db.prepare('delete from hookwell_queue where position = ?')
  const finish = db.prepare(
    'insert into hookwell_finished (event_id, endpoint, position, attempts, finished_at) values (?, ?, ?, ?, ?)',
  )
  const log = db.prepare(`
    insert into hookwell_attempts (event_id, endpoint, number, started_at, duration_ms, url, status_code, manual, response)
    values (?, ?, ?, ?, ?, ?, ?, ?, ?)`)

  return ({ eventId, endpoint, lease, startedAt, durationMs, url, statusCode, response }, now) => {
    const row = find.get(eventId, endpoint, lease)
    if (!row) return false
    const [position, number, manual] = row
    dequeue.run(position)
    finish.run(eventId, endpoint, position, number, now)
    log.run(eventId, endpoint, number, startedAt, durationMs, url, statusCode, manual, response)
    return true
  }
}
