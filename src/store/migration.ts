import { HookwellError } from '../errors.js'
import { newerSchema } from './faults.js'

/** The newest migration that this program knows. Every write checks that no later, breaking one has run. */
export const FORMAT = 3

/** Forward-only. A migration's version is its place in the list, from 1. Never edit a released one. */
export interface Migration {
  /** Whether programs from before it can no longer use the database. */
  breaking: boolean
  sql: string
}

export interface AppliedMigration {
  version: number
  breaking: number
}

/** The scripts still to run, each ending with its own record. Throws if this program must not go on. */
export function pendingScripts(
  known: readonly Migration[],
  applied: readonly AppliedMigration[],
  { table, migrate }: { table: string; migrate: boolean },
): string[] {
  if (applied.some(({ version, breaking }) => version > known.length && breaking)) throw newerSchema()
  const scripts = known
    .map(
      ({ sql, breaking }, index) =>
        `${sql.trim()}\n\ninsert into ${table} values (${index + 1}, ${+breaking});\n`,
    )
    .slice(applied.length)
  if (scripts.length > 0 && !migrate) {
    const state = `The database is at schema version ${applied.length} and this program needs ${known.length}`
    throw new HookwellError('migration_needed', `${state}. Run "hookwell migrate".`)
  }
  return scripts
}
