import { invalidInput } from '../../errors.js'
import type { Owner } from '../../values/owner.js'
import type { FeedPage } from '../contract.js'
import type { Query } from './connections.js'

const SNAPSHOT = String.raw`\d+:\d+:[\d,]*`
const CURSOR = new RegExp(`^(${SNAPSHOT})(?:/(${SNAPSHOT})/(\\d+)/(evt_[0-9a-f]+))?$`)

const reachOf = (snapshot: string) => Number(snapshot.split(':')[1])

/**
 * Ids are not in commit order, so the cursor is a snapshot: what is new is what a later snapshot sees and
 * it does not. Between pages the cursor also holds that later snapshot and the last event given.
 */
export async function readFeed(
  query: Query,
  owner: Owner,
  cursor: string | undefined,
  limit: number,
): Promise<FeedPage> {
  const [current] = await query<{ snapshot: string }>('select pg_current_snapshot()::text as snapshot')
  const now = current?.snapshot as string
  if (cursor === undefined) return { ids: [], cursor: now, more: false }
  const [, from, to = now, afterXid = '0', afterId = ''] = CURSOR.exec(cursor) ?? []
  // One from before a restore can be ahead, and would hide new events.
  if (from === undefined || reachOf(from) > reachOf(now))
    throw invalidInput('cursor', 'is not a cursor from this database')

  const found = await query<{ id: string; lastXid: string }>(
    `select id, xid::text as "lastXid" from hookwell.events
    where owner = $1 and xid >= greatest(pg_snapshot_xmin($2), $4::xid8) and (xid, id) > ($4::xid8, $5)
      and not pg_visible_in_snapshot(xid, $2) and pg_visible_in_snapshot(xid, $3)
    order by xid, id limit $6`,
    [owner, from, to, afterXid, afterId, limit],
  )
  const ids = found.map((row) => row.id)
  const last = found[limit - 1]
  if (last) return { ids, cursor: `${from}/${to}/${last.lastXid}/${last.id}`, more: true }
  return { ids, cursor: to, more: to !== now }
}
