import { realpathSync } from 'node:fs'
import Sqlite, { type Database } from 'better-sqlite3'
import { invalidInput } from '../../errors.js'
import type { Transaction } from '../contract.js'
import { render, type Sql } from '../sql.js'
import { prepareFormatCheck } from './format-check.js'
import { type InsertEvents, prepareInsertEvents } from './insert-events.js'
import { type EndDelivery, prepareEndDelivery } from './outcomes.js'

interface CallerStatements {
  insertEvents: InsertEvents
  endDelivery: EndDelivery
  checkFormat(): void
  read(statement: Sql): unknown[]
}

/** The value of `pragma synchronous` from which every commit is synced. */
const FULL = 2

/** The class of the native object inside a connection, of which each copy of the binary has its own. */
const nativeClassOf = (db: Database): unknown =>
  Object.getOwnPropertySymbols(db).map((symbol) => Object(Reflect.get(db, symbol)).constructor)[0]

/** Two copies of SQLite in one process do not see each other's locks, so both could write at once. */
function requireOurCopy(db: Database): void {
  const theirs = nativeClassOf(db)
  if (theirs === undefined || theirs === nativeClassOf(new Sqlite(':memory:').close())) return
  throw invalidInput(
    'tx',
    'comes from a second copy of better-sqlite3, which can corrupt the file; "npm ls better-sqlite3" must show one',
  )
}

/** Call it after a read, since better-sqlite3 lowers its default only when it finds the file in WAL mode. */
function requireSyncedCommits(db: Database): void {
  if (Number(db.pragma('synchronous', { simple: true })) >= FULL) return
  throw invalidInput(
    'tx',
    "can lose its commits in a power cut; add db.pragma('synchronous = FULL') after opening the connection",
  )
}

/** Gives our statements on the caller's own connection, having checked that it is fit to carry them. */
export function statementsOnCallers(
  path: string,
  checkFiles: () => void,
  warn: ((message: string) => void) | undefined,
): (tx: Transaction) => CallerStatements {
  const prepared = new WeakMap<object, CallerStatements>()
  let warned = false

  /** On macOS a plain sync leaves the commit in the drive's cache. */
  function warnOfPlainSync(db: Database): void {
    if (warned || process.platform !== 'darwin' || Number(db.pragma('fullfsync', { simple: true }))) return
    warned = true
    warn?.(
      "on macOS, tx can lose its commits in a power cut; add db.pragma('fullfsync = ON') after opening the connection",
    )
  }

  function prepare(db: Database): CallerStatements {
    if (db.memory || path === ':memory:' || realpathSync(db.name) !== realpathSync(path)) {
      throw invalidInput(
        'tx',
        `must be a connection to Hookwell's own file, ${path}, and this one has ${db.name}`,
      )
    }
    requireOurCopy(db)
    // Savepoints, so that a caller who catches a fault cannot commit half of our writes.
    return {
      insertEvents: db.transaction(prepareInsertEvents(db)),
      endDelivery: db.transaction(prepareEndDelivery(db)),
      checkFormat: prepareFormatCheck(db),
      read(statement) {
        const { text, values } = render(statement, 'sqlite')
        return db.prepare<[unknown[]]>(text).all(values)
      },
    }
  }

  return (tx) => {
    if (typeof (tx as Partial<Database> | null)?.inTransaction !== 'boolean') {
      throw invalidInput('tx', 'must be a better-sqlite3 Database, since this Hookwell runs on SQLite')
    }
    const db = tx as Database
    if (!db.inTransaction)
      throw invalidInput('tx', 'has no open transaction; make this call inside db.transaction()')
    checkFiles()
    const statements = prepared.get(db) ?? prepare(db)
    prepared.set(db, statements)
    statements.checkFormat()
    requireSyncedCommits(db)
    warnOfPlainSync(db)
    return statements
  }
}
