import type { Owner } from '../values/owner.js'
import { ambiguousTenant } from './faults.js'
import type { Sql } from './sql.js'
import { literal, sql } from './sql.js'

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
  if (alias?.ambiguous) throw ambiguousTenant()
  return alias?.owner ?? named
}
