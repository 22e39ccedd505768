import { HookwellError } from '../../errors.js'
import { AMBIGUOUS_TENANT_MESSAGE } from '../../store/faults.js'
import { anyRow, column, execute, firstRow, lockName, type Operation } from '../../store/operation.js'
import { literal, type Sql, sql } from '../../store/sql.js'
import type { Owner } from '../../values/owner.js'

// Svix's API knows a tenant or an endpoint by an `id`, which never changes, and by a `uid`, which may.

export interface AliasTarget {
  /** Empty for a tenant, and the owner for an endpoint. */
  scope: string
  owner: Owner
  /** The owner for a tenant, and the id for an endpoint. */
  target: string
}

export const nameTaken = (name: string) =>
  new HookwellError('conflict', `The id or uid ${JSON.stringify(name)} is already in use`)

/**
 * Tenants' names are given out one at a time, since a free name has no row that could be locked.
 * Take this before any tenant's row.
 */
export const lockNames = () => lockName('application names')

/** Also finds a tenant whose erasing has begun, since its aliases are erased last. */
export function* ownerOfAlias(alias: string): Operation<Owner | undefined> {
  return (yield* column<Owner>(
    sql`select owner from hookwell.aliases where scope = '' and alias = ${alias}`,
  ))[0]
}

/**
 * SQL for what an owner such as `tenant:app_1` stands for, with no row if it is no alias. It is `ambiguous` if
 * it is one tenant's own name and another's uid, as happens when Svix's API moves a first uid.
 */
export const aliasOf = (named: string) => `
  select known.owner, known.owner <> ${named}
    and (select 1 from hookwell.tenants as tenant where tenant.owner = ${named}) is not null as ambiguous
  from hookwell.aliases as known where scope = '' and alias = substr(${named}, 8)`

/** The same for one bound value. */
export const aliasOfGiven = (value: Sql) =>
  sql`with given as (select cast(${value} as text) as owner) ${literal(aliasOf('(select owner from given)'))}`

export interface AliasRow {
  owner: Owner
  ambiguous: number | boolean
}

export function tenantBehind(named: Owner, alias: AliasRow | undefined): Owner {
  if (alias?.ambiguous) throw new HookwellError('conflict', AMBIGUOUS_TENANT_MESSAGE, { field: 'tenant' })
  return alias?.owner ?? named
}

export function* tenantNamed(named: Owner): Operation<Owner> {
  return tenantBehind(named, yield* firstRow<AliasRow>(aliasOfGiven(sql`${named}`)))
}

export function* addAlias(
  { scope, owner, target }: AliasTarget,
  kind: 'id' | 'uid',
  alias: string,
): Operation<void> {
  const added = yield* anyRow(sql`
    insert into hookwell.aliases (scope, alias, owner, target, kind) values (${scope}, ${alias}, ${owner}, ${target}, ${kind})
    on conflict (scope, alias) do nothing returning 1`)
  if (!added) throw nameTaken(alias)
}

export function* replaceUid(target: AliasTarget, uid: string | null): Operation<void> {
  yield* execute(
    sql`delete from hookwell.aliases where owner = ${target.owner} and target = ${target.target} and kind = 'uid'`,
  )
  if (uid !== null) yield* addAlias(target, 'uid', uid)
}

/** A subquery for one field of an alias. `owner` and `target` are columns of the outer query. */
export const aliasField = (
  field: 'alias' | 'details',
  kind: 'id' | 'uid',
  owner: string,
  target: string,
): Sql =>
  literal(
    `(select ${field} from hookwell.aliases where owner = ${owner} and target = ${target} and kind = '${kind}')`,
  )
