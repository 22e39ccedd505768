import type { Owner } from '../../values/owner.js'
import { currentTime, execute, firstRow, type Operation } from '../operation.js'
import { sql } from '../sql.js'

export interface PortalTokenRow {
  owner: Owner
  readOnly: number
  expiresAt: number
}

/** Returns when the token expires. */
export function* insertPortalToken(
  hash: string,
  owner: Owner,
  readOnly: boolean,
  ttlMs: number,
): Operation<number> {
  const expiresAt = (yield* currentTime()) + ttlMs
  yield* execute(sql`
    insert into hookwell.portal_tokens (hash, owner, read_only, expires_at)
    values (${hash}, ${owner}, ${+readOnly}, ${expiresAt})`)
  return expiresAt
}

export function* livePortalToken(hash: string): Operation<PortalTokenRow | undefined> {
  const now = yield* currentTime()
  return yield* firstRow<PortalTokenRow>(
    sql`select * from hookwell.portal_tokens where hash = ${hash} and expires_at > ${now}`,
  )
}
