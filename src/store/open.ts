import { HookwellError } from '../errors.js'
import type { Store, StoreOptions } from './contract.js'

/** A `pg.Pool`. It stays its owner's to end. */
export interface PostgresPool {
  connect(): Promise<unknown>
  readonly totalCount: number
}

export type Database = string | PostgresPool

export const IN_MEMORY = ':memory:'

export function isPostgres(db: Database): boolean {
  if (typeof db !== 'string' || /^postgres(ql)?:\/\//i.test(db)) return true
  const scheme = /^([a-z][a-z0-9+]+):\/\/|^(file|sqlite):/i.exec(db)?.[0]
  if (scheme === undefined) return false
  const problem = `must be a plain file path for SQLite or a postgres:// URL, and cannot begin with "${scheme}"`
  throw new HookwellError('invalid_config', `db: ${problem}`, { field: 'db' })
}

// Imported on demand, so that neither database's driver is loaded for the other.

export async function openStore(db: Database, options: StoreOptions): Promise<Store> {
  if (isPostgres(db)) return (await import('./postgres/store.js')).openPostgres(db, options)
  return (await import('./sqlite/store.js')).openSqlite(db as string, options)
}

/** Every migration for this kind of database, as one script. Nothing is opened. */
export async function migrationSql(db: Database): Promise<string> {
  const { fullScript } = await (isPostgres(db)
    ? import('./postgres/migrate.js')
    : import('./sqlite/migrate.js'))
  return fullScript()
}
