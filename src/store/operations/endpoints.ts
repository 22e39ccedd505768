import { isSource, type Owner } from '../../values/owner.js'
import { anyRow, currentTime, firstRow, type Operation, rows } from '../operation.js'
import { allOf, among, sql } from '../sql.js'
import type { EndpointRow } from './endpoint-rows.js'
import { adoptUnrouted, lockSource } from './routing.js'

export type EndpointContent = Pick<EndpointRow, 'types' | 'ordered' | 'settings' | 'sealed'>
export type NewEndpoint = EndpointContent & Pick<EndpointRow, 'id' | 'kind' | 'key'>

/**
 * Creates one owner's endpoints together. A repeated key gives the endpoint that has it. Undefined
 * means that the source does not exist.
 */
export function* createEndpoints(
  owner: Owner,
  endpoints: NewEndpoint[],
): Operation<EndpointRow[] | undefined> {
  const now = yield* currentTime()
  if (isSource(owner) && !(yield* lockSource(owner))) return undefined
  const live = sql`hookwell.endpoints where owner = ${owner} and deleted_at is null`
  const founding = isSource(owner) && !(yield* anyRow(sql`select 1 from ${live} limit 1`))

  const saved = []
  for (const { id, kind, key, types, ordered, settings, sealed } of endpoints) {
    const row =
      (yield* firstRow<EndpointRow>(sql`
        insert into hookwell.endpoints (id, owner, kind, key, types, ordered, settings, sealed, founding, enabled_at)
        values (${id}, ${owner}, ${kind}, ${key}, ${types}, ${ordered}, ${settings}, ${sealed}, ${+founding}, ${now})
        on conflict (owner, kind, key) where deleted_at is null do nothing returning *`)) ??
      (yield* firstRow<EndpointRow>(sql`select * from ${live} and kind = ${kind} and key = ${key}`))
    if (row) saved.push(row)
  }
  if (founding) yield* adoptUnrouted(owner)
  return saved
}

/** Undefined if it has changed since `version` was read. `resetPace` forgets a rate limit's next turn. */
export function updateEndpoint(
  { seq, version }: Pick<EndpointRow, 'seq' | 'version'>,
  { types, ordered, settings, sealed }: EndpointContent,
  { resetPace = false } = {},
): Operation<EndpointRow | undefined> {
  return firstRow<EndpointRow>(sql`
    update hookwell.endpoints
    set types = ${types}, ordered = ${ordered}, settings = ${settings}, sealed = ${sealed}, version = version + 1,
      next_send_at = ${resetPace ? sql`0` : sql`next_send_at`}
    where seq = ${seq} and version = ${version} returning *`)
}

/** Includes deleted endpoints, whose history stays. */
export function endpointById(id: string): Operation<EndpointRow | undefined> {
  return firstRow<EndpointRow>(sql`select * from hookwell.endpoints where id = ${id}`)
}

export function endpointsBySeq(seqs: number[]): Operation<EndpointRow[]> {
  return rows<EndpointRow>(sql`select * from hookwell.endpoints where seq ${among(seqs)}`)
}

export interface EndpointFilter {
  owner?: Owner | undefined
  status?: 'enabled' | 'disabled' | undefined
  failing?: boolean | undefined
  cursor?: string | undefined
  limit: number
}

export function listEndpoints({
  owner,
  status,
  failing,
  cursor,
  limit,
}: EndpointFilter): Operation<EndpointRow[]> {
  const conditions = allOf(
    sql`deleted_at is null`,
    owner && sql`owner = ${owner}`,
    status && (status === 'enabled' ? sql`disabled_at is null` : sql`disabled_at is not null`),
    failing !== undefined && (failing ? sql`failing_since is not null` : sql`failing_since is null`),
    cursor !== undefined && sql`id < ${cursor}`,
  )
  return rows<EndpointRow>(
    sql`select * from hookwell.endpoints where ${conditions} order by id desc limit ${limit}`,
  )
}
