import { inBackground } from '../background.js'
import type { PostgresTransaction, SqliteTransaction, Store } from '../store/contract.js'
import { render } from '../store/sql.js'
import type { Clock } from '../values/clock.js'
import { CATALOGUE_VERSION, type CatalogueRow, catalogueIfNewer } from './sql/event-types.js'

/** How long a change that another process made to the catalogue can go unseen. */
const FRESH_MS = 1000
const ALL_ROWS = 2 ** 31 - 1

/** The same object is kept for as long as the type's schema stays the same. */
export interface CachedType {
  /** JSON text. */
  readonly schema: string | null
}

/**
 * A copy of the catalogue's names and schemas, so that checking a publish needs no query. A publish that
 * finds the copy over a second old compares version numbers with the database, which sends the rows only
 * after a change. There is no timer, and nothing is read until a publish asks.
 */
export class CatalogueCache {
  #types = new Map<string, CachedType>()
  #version = -1
  #readAt: number | undefined
  /** Counts this process's own changes, so that a read that began before one does not count as fresh. */
  #expiries = 0
  #reading: Promise<void> | undefined

  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
  ) {}

  get types(): ReadonlyMap<string, CachedType> {
    return this.#types
  }

  get isFresh(): boolean {
    return this.#readAt !== undefined && Math.abs(this.clock.now() - this.#readAt) < FRESH_MS
  }

  /** Call it after changing the catalogue, so that this process's next publish sees the change. */
  expire(): void {
    this.#expiries++
    this.#readAt = undefined
    this.#reading = undefined
  }

  /** Publishes that arrive together share one read. */
  refresh(): Promise<void> {
    this.#reading ??= inBackground(() => this.#read()).finally(() => {
      this.#reading = undefined
    })
    return this.#reading
  }

  /** Reads on the caller's connection, because their pool may have no other. */
  async refreshIn(tx: PostgresTransaction): Promise<void> {
    const accept = this.#beginRead()
    // Inserting no events checks that `tx` is a transaction of a known kind, before a statement is run on it.
    await this.store.insertEventsIn(tx, [])
    const { text, values } = render(catalogueIfNewer(this.#version), 'postgres')
    accept((await tx.query(text, values)).rows as CatalogueRow[])
  }

  refreshSync(tx: SqliteTransaction): void {
    this.#beginRead()((this.store.readIn?.(tx, catalogueIfNewer(this.#version)) ?? []) as CatalogueRow[])
  }

  async #read(): Promise<void> {
    const accept = this.#beginRead()
    const known = this.#version
    // The version is read first, so the rows are never older than it says.
    const version = (await this.store.readMeta(CATALOGUE_VERSION)) ?? '0'
    const rows = Number(version) === known ? [] : await this.store.listEventTypes('', ALL_ROWS)
    // This read began after the copy was made, so an earlier version means that a backup was restored.
    if (Number(version) < known) this.#version = -1
    accept([
      { version, name: null, schema: null },
      ...rows.map(({ name, schema }) => ({ version, name, schema })),
    ])
  }

  /** Returns the function that takes the read's rows. */
  #beginRead(): (rows: CatalogueRow[]) => void {
    const [startedAt, expiries] = [this.clock.now(), this.#expiries]
    return (rows) => {
      const version = Number(rows[0]?.version)
      if (version > this.#version) this.#replace(version, rows)
      // A long transaction can see an earlier version than the copy, which says nothing about the present.
      if (version === this.#version && expiries === this.#expiries) this.#readAt = startedAt
      // So can any after a restore. A read of our own tells which, and if it fails the next publish asks again.
      if (version < this.#version) this.refresh().catch(() => {})
    }
  }

  #replace(version: number, rows: CatalogueRow[]): void {
    const types = new Map<string, CachedType>()
    for (const { name, schema } of rows) {
      if (name === null) continue
      const known = this.#types.get(name)
      types.set(name, known?.schema === schema ? known : { schema })
    }
    this.#types = types
    this.#version = version
  }
}
