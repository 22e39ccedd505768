import { type Actor, type Done, done } from '../../store/command.js'
import { currentTime, execute, firstRow, type Operation } from '../../store/operation.js'
import { sql } from '../../store/sql.js'
import { nameOf, type Owner } from '../../values/owner.js'

/** A secret that a provider has sent in a handshake. `account` is empty for the source's own URL. */
export interface VerificationTokenRow {
  owner: Owner
  account: string
  encrypted: string
  receivedAt: number
}

/** Replaces an earlier one, since the provider accepts only the last that it sent. */
export function* putVerificationToken(owner: Owner, account: string, encrypted: string): Operation<void> {
  yield* execute(sql`
    insert into hookwell.verification_tokens (owner, account, encrypted, received_at)
    values (${owner}, ${account}, ${encrypted}, ${yield* currentTime()})
    on conflict (owner, account) do update set encrypted = excluded.encrypted, received_at = excluded.received_at`)
}

export function* revealVerificationToken(
  _actor: Actor,
  owner: Owner,
  account: string,
  maxAgeMs: number,
): Operation<Done<VerificationTokenRow | undefined>> {
  const row = yield* firstRow<VerificationTokenRow>(sql`
    select * from hookwell.verification_tokens
    where owner = ${owner} and account = ${account} and received_at > ${(yield* currentTime()) - maxAgeMs}`)
  if (!row) return done(undefined)
  const target = account ? `${nameOf(owner)}/${account}` : nameOf(owner)
  return done(row, { action: 'source.token_revealed', target, owner })
}

/** Secrets are write-only, so a token that may just have become one must not stay readable. */
export function forgetVerificationToken(owner: Owner, account = ''): Operation<void> {
  return execute(
    sql`delete from hookwell.verification_tokens where owner = ${owner} and account = ${account}`,
  )
}
