import type { Database } from 'better-sqlite3'
import { invalidInput } from '../../errors.js'
import type { Owner } from '../../values/owner.js'
import type { FeedPage } from '../contract.js'

/** The most events of all owners that one page looks at. */
const WINDOW = 20_000

/** SQLite has one writer, so `seq` is commit order and can be the cursor. */
export function readFeed(db: Database, owner: Owner, cursor: string | undefined, limit: number): FeedPage {
  const last =
    db.prepare<[], number>(`select seq from sqlite_sequence where name = 'hookwell_events'`).pluck().get() ??
    0
  if (cursor === undefined) return { ids: [], cursor: String(last), more: false }
  // One from before a restore can be ahead, and would hide new events.
  if (!/^\d{1,15}$/.test(cursor) || Number(cursor) > last)
    throw invalidInput('cursor', 'is not a cursor from this database')

  const end = Math.min(last, Number(cursor) + WINDOW)
  const found = db
    .prepare<[number, number, Owner, number], { seq: number; id: string }>(
      'select seq, id from hookwell_events where seq > ? and seq <= ? and +owner = ? order by seq limit ?',
    )
    .all(Number(cursor), end, owner, limit)
  const reached = found[limit - 1]?.seq ?? end
  return { ids: found.map((row) => row.id), cursor: String(reached), more: reached < last }
}
