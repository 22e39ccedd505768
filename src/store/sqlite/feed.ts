import type { Database } from 'better-sqlite3'
import { invalidInput } from '../../errors.js'
import type { Owner } from '../../values/owner.js'
import type { FeedPage } from '../contract.js'

/** The most events of all owners that one page looks at. */
const WINDOW = 20_000

const CURSOR = /^(\d{1,15})(?:\/(evt_[0-9a-f]+|))?$/

function cursorAt(db: Database, seq: number): string {
  const newest = db.prepare('select id from hookwell_events where seq <= ? order by seq desc limit 1')
  return `${seq}/${newest.pluck().get(seq) ?? ''}`
}

/**
 * A database that has been restored gives out the same numbers again. The events that have taken them have
 * later ids than the one that the cursor saw last, so reading goes back to the first of those.
 */
function startOf(db: Database, seq: number, lastId: string): number {
  const firstUnseen = db.prepare<[object], number>(`
    select seq from hookwell_events where seq <= @seq and seq > coalesce(
      (select seq from hookwell_events where seq <= @seq and +id <= @lastId order by seq desc limit 1), 0)
    order by seq limit 1`)
  return (firstUnseen.pluck().get({ seq, lastId }) ?? seq + 1) - 1
}

/** SQLite has one writer, so `seq` is commit order. The cursor is that, and the id of the event there. */
export function readFeed(db: Database, owner: Owner, cursor: string | undefined, limit: number): FeedPage {
  const last =
    db.prepare<[], number>(`select seq from sqlite_sequence where name = 'hookwell_events'`).pluck().get() ??
    0
  if (cursor === undefined) return { ids: [], cursor: cursorAt(db, last), more: false }
  const [, seq, lastId] = CURSOR.exec(cursor) ?? []
  // One from before a restore can be ahead, and would hide new events.
  if (seq === undefined || Number(seq) > last)
    throw invalidInput('cursor', 'is not a cursor from this database')

  const start = lastId === undefined ? Number(seq) : startOf(db, Number(seq), lastId)
  const end = Math.min(last, start + WINDOW)
  const found = db
    .prepare<[number, number, Owner, number], { seq: number; id: string }>(
      'select seq, id from hookwell_events where seq > ? and seq <= ? and +owner = ? order by seq limit ?',
    )
    .all(start, end, owner, limit)
  const reached = found[limit - 1]?.seq ?? end
  return { ids: found.map((row) => row.id), cursor: cursorAt(db, reached), more: reached < last }
}
