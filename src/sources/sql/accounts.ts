import { notFound } from '../../errors.js'
import { type Actor, type Done, done } from '../../store/command.js'
import { anyRow, currentTime, firstRow, type Operation, rows } from '../../store/operation.js'
import { locking, selectRows, sql } from '../../store/sql.js'
import { nextUpdateTime } from '../../values/changes.js'
import { nameOf, type Owner } from '../../values/owner.js'
import { noteSourceChange } from './source-changes.js'
import { forgetVerificationToken } from './verification-tokens.js'

/** One of a source's accounts. Its secrets are bound to its path. */
export interface AccountRow {
  owner: Owner
  account: string
  /** The provider that its secrets were given for. */
  provider: string
  encrypted: string
  createdAt: number
  updatedAt: number
}

/** Names an account among those of all sources. A source's name has no slash, though an account's may. */
export const accountPath = (owner: Owner, account: string) => `${owner}/${account}`

const targetOf = (owner: Owner, account: string) => `${nameOf(owner)}/${account}`

export function* putAccount(
  _actor: Actor,
  { owner, account, provider, encrypted }: Omit<AccountRow, 'createdAt' | 'updatedAt'>,
): Operation<Done<AccountRow>> {
  const now = yield* currentTime()
  // The share lock makes a deletion of the source wait, so that it cannot leave this account behind.
  if (
    !(yield* anyRow(sql`select 1 from hookwell.sources where owner = ${owner} ${locking('for key share')}`))
  ) {
    throw notFound('source', nameOf(owner))
  }
  const [before] = yield* accountsByPath([accountPath(owner, account)])
  const saved = yield* firstRow<AccountRow>(sql`
    insert into hookwell.accounts (owner, account, provider, encrypted, created_at, updated_at)
    values (${owner}, ${account}, ${provider}, ${encrypted}, ${now}, ${nextUpdateTime(before?.updatedAt ?? 0, now)})
    on conflict (owner, account) do update set provider = excluded.provider, encrypted = excluded.encrypted,
      updated_at = excluded.updated_at
    returning *`)
  yield* forgetVerificationToken(owner, account)
  yield* noteSourceChange(accountPath(owner, account))
  const action = before ? 'account.updated' : 'account.created'
  return done(saved as AccountRow, {
    action,
    target: targetOf(owner, account),
    owner,
    changes: { secrets: { secret: true } },
  })
}

export function* deleteAccount(_actor: Actor, owner: Owner, account: string): Operation<Done<boolean>> {
  const found = yield* anyRow(
    sql`delete from hookwell.accounts where owner = ${owner} and account = ${account} returning 1`,
  )
  if (!found) return done(false)
  yield* forgetVerificationToken(owner, account)
  yield* noteSourceChange(accountPath(owner, account))
  return done(true, { action: 'account.deleted', target: targetOf(owner, account), owner })
}

export function accountsByPath(paths: string[]): Operation<AccountRow[]> {
  const wanted = paths.map((path) => {
    const slash = path.indexOf('/')
    return { owner: path.slice(0, slash), account: path.slice(slash + 1) }
  })
  return rows<AccountRow>(sql`
    select * from hookwell.accounts
    where (owner, account) in (${selectRows({ owner: 'text', account: 'text' }, wanted)})`)
}

export function listAccounts(owner: Owner, after: string, limit: number): Operation<AccountRow[]> {
  return rows<AccountRow>(
    sql`select * from hookwell.accounts where owner = ${owner} and account > ${after} order by account limit ${limit}`,
  )
}
