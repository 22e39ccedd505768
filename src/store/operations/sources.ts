import { type Owner, SYSTEM_OWNER } from '../../values/owner.js'
import { anyRow, column, currentTime, execute, firstRow, type Operation, rows } from '../operation.js'
import { allOf, among, sql } from '../sql.js'
import { deleteEndpoint } from './endpoint-life.js'
import { ANY_STATE } from './queue-rows.js'
import { lockSource } from './routing.js'

export interface SourceRow {
  owner: Owner
  /** JSON that the store does not read. */
  settings: string
  /** The encrypted secrets. Null for the system source. */
  sealed: string | null
  createdAt: number
  /** JSON. */
  lastRejection: string | null
}

export function* putSource({
  owner,
  settings,
  sealed,
}: Pick<SourceRow, 'owner' | 'settings' | 'sealed'>): Operation<SourceRow> {
  const now = yield* currentTime()
  const saved = yield* firstRow<SourceRow>(sql`
    insert into hookwell.sources (owner, settings, sealed, created_at) values (${owner}, ${settings}, ${sealed}, ${now})
    on conflict (owner) do update set settings = excluded.settings, sealed = excluded.sealed returning *`)
  return saved as SourceRow
}

export function sourceByOwner(owner: Owner): Operation<SourceRow | undefined> {
  return firstRow<SourceRow>(sql`select * from hookwell.sources where owner = ${owner}`)
}

export function listSources(
  cursor: Pick<SourceRow, 'createdAt' | 'owner'> | undefined,
  limit: number,
): Operation<SourceRow[]> {
  const conditions = allOf(
    sql`owner <> ${SYSTEM_OWNER}`,
    cursor && sql`(created_at, owner) < (${cursor.createdAt}, ${cursor.owner})`,
  )
  return rows<SourceRow>(
    sql`select * from hookwell.sources where ${conditions} order by created_at desc, owner desc limit ${limit}`,
  )
}

/** Returns the endpoints that were deleted with it. Its events stay until retention takes them. */
export function* deleteSource(owner: Owner, force: boolean): Operation<number[] | 'missing' | 'unfinished'> {
  if (!(yield* lockSource(owner))) return 'missing'
  if (!force && (yield* hasUnfinishedWork(owner))) return 'unfinished'
  const endpoints = yield* column<number>(
    sql`select seq from hookwell.endpoints where owner = ${owner} and deleted_at is null order by seq`,
  )
  for (const endpoint of endpoints) yield* deleteEndpoint(endpoint)
  yield* execute(sql`delete from hookwell.unrouted where owner = ${owner}`)
  yield* execute(sql`delete from hookwell.sources where owner = ${owner}`)
  return endpoints
}

function* hasUnfinishedWork(owner: Owner): Operation<boolean> {
  const endpoints = yield* column<number>(sql`select seq from hookwell.endpoints where owner = ${owner}`)
  return (
    (yield* anyRow(sql`select 1 from hookwell.unrouted where owner = ${owner} limit 1`)) ||
    (yield* anyRow(
      sql`select 1 from hookwell.queue where ${ANY_STATE} and endpoint ${among(endpoints)} limit 1`,
    ))
  )
}
