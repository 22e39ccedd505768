import { HookwellError } from '../../errors.js'
import { anyRow, column, execute, firstRow, lockName, type Operation } from '../../store/operation.js'
import { literal, type Sql, sql } from '../../store/sql.js'
import type { AliasRow } from '../../store/tenant-aliases.js'
import { aliasOfGiven, tenantBehind } from '../../store/tenant-aliases.js'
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
