import { HookwellError, messageOf } from '../errors.js'
import type { Clock } from '../values/clock.js'
import type { Owner } from '../values/owner.js'
import type { SharedOperations } from './operations/index.js'
import type { Exchange, Exchanged, Insertion, NewEvent, Success } from './records.js'

/** A PostgreSQL client on which the caller has begun a transaction. */
export interface PostgresTransaction {
  // biome-ignore lint/suspicious/noExplicitAny: drivers declare their values as any[]
  query(text: string, values: any[]): PromiseLike<{ rows: unknown[] }>
}

/** A better-sqlite3 database on which the caller has begun a transaction. */
export interface SqliteTransaction {
  readonly name: string
  readonly inTransaction: boolean
  prepare(source: string): unknown
}

export type Transaction = PostgresTransaction | SqliteTransaction

export interface FeedPage {
  ids: string[]
  cursor: string
  /** Whether to ask again at once. */
  more: boolean
}

/** What each database does in its own way: the hot paths, and what the other does not have. */
export interface Driver {
  readonly dialect: 'sqlite' | 'postgres'
  /**
   * Stores events with their deliveries, all or nothing, and resolves after a synced commit. It waits
   * only briefly for a key that an open transaction holds, and not at all when it is `retrying`.
   */
  insertEvents(events: NewEvent[], options: { retrying: boolean }): Promise<Insertion>
  exchange(request: Exchange): Promise<Exchanged>
  /** These two work in the caller's transaction. On SQLite they are synchronous. */
  insertEventsIn(tx: Transaction, events: NewEvent[]): Insertion | Promise<Insertion>
  /** False if the lease was lost. */
  completeIn(tx: Transaction, success: Success): boolean | Promise<boolean>
  /** A source's events committed since `cursor`, in whatever order they committed. No cursor means now. */
  readFeed(owner: Owner, cursor: string | undefined, limit: number): Promise<FeedPage>
  /** Hints to other processes that endpoints have work. Hints may be lost. */
  announce(endpoints: number[]): void
  listen(onHint: (endpoints: number[]) => void): void
  /** Clears away the queue's dead rows, where the database needs that. */
  tidy(): Promise<void>
  /** The age of the oldest snapshot that keeps dead rows alive, where the database has such a thing. */
  oldestSnapshotMs(): Promise<number | null>
  close(): Promise<void>
}

export type Store = SharedOperations & Driver

export interface StoreOptions {
  migrate: boolean
  clock: Clock | undefined
}

/** Every fault of the database reaches callers as `unavailable`, with the driver's error as its cause. */
export function databaseFault(cause: unknown): HookwellError {
  if (cause instanceof HookwellError) return cause
  return new HookwellError('unavailable', `The database is not available: ${messageOf(cause)}`, { cause })
}

const driverCode = (error: unknown) => String(Object(Object(error).cause).code)

/** Whether a write was rolled back because of what was in it: bad data, a constraint or a limit. */
export const isContentFault = (error: unknown) =>
  /^(SQLITE_(CONSTRAINT|TOOBIG|MISMATCH)|22|23|54)/.test(driverCode(error))

/** Whether PostgreSQL rolled a write back because another transaction was in its way. */
export const isLockFault = (error: unknown) => ['40P01', '55P03'].includes(driverCode(error))

export const storeClosed = () => new HookwellError('closed', 'This Hookwell instance has been closed')
