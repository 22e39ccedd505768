import { deleteSome } from '../../events/sql/deletion.js'
import type { TimeRange } from '../../events/sql/queries.js'
import { type Actor, type Change, type Done, done } from '../../store/command.js'
import { currentTime, type Operation, rows } from '../../store/operation.js'
import { allOf, sql } from '../../store/sql.js'
import { idFloor } from '../../values/ids.js'
import type { Owner } from '../../values/owner.js'

export interface AuditRow {
  id: string
  actorKind: Actor['kind']
  actorName: string | null
  action: string
  target: string
  owner: Owner | null
  /** JSON. */
  changes: string
}

/** A command that only writes an entry: for reading a secret, and for work that then goes on in steps. */
// biome-ignore lint/correctness/useYield: runCommand does all of the work
export function* noteAction(_actor: Actor, change: Change): Operation<Done<void>> {
  return done(undefined, change)
}

export interface AuditFilter extends TimeRange {
  owner?: Owner | undefined
  target?: string | undefined
  /** Leaves out the entries about API keys, which only an admin sees. */
  withoutKeys?: boolean | undefined
  cursor?: string | undefined
  limit: number
}

export function listAudit({
  owner,
  target,
  since,
  until,
  withoutKeys,
  cursor,
  limit,
}: AuditFilter): Operation<AuditRow[]> {
  const conditions = allOf(
    target !== undefined && sql`target = ${target}`,
    owner && (target === undefined ? sql`owner = ${owner}` : sql`owner || '' = ${owner}`),
    since !== undefined && sql`id >= ${idFloor('aud', since)}`,
    until !== undefined && sql`id < ${idFloor('aud', until)}`,
    !!withoutKeys && sql`action not in ('api_key.created', 'api_key.deleted')`,
    cursor !== undefined && sql`id < ${cursor}`,
  )
  return rows<AuditRow>(sql`select * from hookwell.audit where ${conditions} order by id desc limit ${limit}`)
}

/** One step. Returns whether there may be more. */
export function* deleteExpiredAudit(retentionMs: number): Operation<boolean> {
  return yield* deleteSome('audit', 'id', sql`id < ${idFloor('aud', (yield* currentTime()) - retentionMs)}`)
}
