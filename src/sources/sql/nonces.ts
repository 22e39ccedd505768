import { currentTime, execute, type Operation, rows } from '../../store/operation.js'
import { among, insertRows, locking, sql } from '../../store/sql.js'

/** A signed value that covers no event, and the event that first came with it. */
export interface NonceRow {
  hash: string
  keyHash: string
  bodyHash: string
  expiresAt: number
}

const COLUMNS = { hash: 'text', keyHash: 'text', bodyHash: 'text', expiresAt: 'bigint' } as const

/** More expired rows are removed than new ones are added, so the table needs no maintenance. */
const SWEPT_FOR_EACH = 4

/** Stores each nonce that is new, and returns the row that stands for every one. */
export function* claimNonces(nonces: NonceRow[]): Operation<NonceRow[]> {
  // In the order of their key, or two processes with the same nonces could deadlock.
  const sorted = nonces.toSorted((a, b) => Number(a.hash > b.hash) - Number(a.hash < b.hash))
  yield* execute(sql`${insertRows('nonces', COLUMNS, sorted)} on conflict (hash) do nothing`)
  const standing = yield* rows<NonceRow>(
    sql`select * from hookwell.nonces where hash ${among(nonces.map(({ hash }) => hash))}`,
  )
  yield* execute(sql`
    delete from hookwell.nonces where hash in (
      select hash from hookwell.nonces where expires_at < ${yield* currentTime()}
      order by expires_at limit ${SWEPT_FOR_EACH * nonces.length} ${locking('for update skip locked')})`)
  return standing
}
