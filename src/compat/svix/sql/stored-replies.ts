import { type Actor, type Done, done } from '../../../store/command.js'
import { currentTime, execute, firstRow, lockName, type Operation } from '../../../store/operation.js'
import { sql } from '../../../store/sql.js'
import { HOUR } from '../../../values/duration.js'
import type { Owner } from '../../../values/owner.js'

export const REPLY_KEPT_MS = 12 * HOUR

export interface ReplyKey {
  /** A hash of the credential, the route and the idempotency key. Undefined for a request without a key. */
  id: string | undefined
  /** The secret that the answer will hold, if any, bound to `id`. */
  encrypted: string | null
}

/** What the answer to a request is made from. */
export interface StoredReply<Result> {
  result: Result
  encrypted: string | null
}

export function* storedReply(id: string): Operation<StoredReply<unknown> | undefined> {
  const row = yield* firstRow<StoredReply<string>>(sql`
    select result, encrypted from hookwell.stored_replies where id = ${id} and expires_at > ${yield* currentTime()}`)
  return row && { ...row, result: JSON.parse(row.result) }
}

/**
 * Makes a command run once for each key. Its result is stored in the commit that makes its change, so a crash
 * leaves both or neither, and a concurrent retry waits for that commit. An undefined result means that the
 * command must be tried again, and is not stored.
 */
export function idempotent<Args extends unknown[], Result>(
  command: (actor: Actor, ...args: Args) => Operation<Done<Result>>,
) {
  return function* (actor: Actor, key: ReplyKey, ...args: Args): Operation<Done<StoredReply<Result>>> {
    const { id, encrypted } = key
    if (id !== undefined) {
      yield* lockName(`reply ${id}`)
      const first = yield* storedReply(id)
      if (first) return done(first as StoredReply<Result>)
    }
    const { result, changes } = yield* command(actor, ...args)
    if (id !== undefined && result !== undefined) {
      // With its owner, the reply is erased when the tenant is.
      const owner = changes[0]?.owner ?? (result as { owner?: Owner } | null)?.owner ?? null
      yield* execute(sql`delete from hookwell.stored_replies where id = ${id}`)
      yield* execute(sql`
        insert into hookwell.stored_replies (id, owner, result, encrypted, expires_at)
        values (${id}, ${owner}, ${JSON.stringify(result)}, ${encrypted}, ${(yield* currentTime()) + REPLY_KEPT_MS})`)
    }
    return done({ result, encrypted }, ...changes)
  }
}
