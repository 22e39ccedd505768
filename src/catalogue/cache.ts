import { ChangeFeed } from '../store/changes.js'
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
  readonly changes: ChangeFeed

  constructor(
    private readonly store: Store,
    clock: Clock,
  ) {
    this.changes = new ChangeFeed(FRESH_MS, () => this.#catchUp(), clock)
  }

  get types(): ReadonlyMap<string, CachedType> {
    return this.#types
  }

  /** Call it after changing the catalogue, so that this process's next publish sees the change. */
  expire(): void {
    this.changes.expire()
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

  async #catchUp(): Promise<void> {
    const known = this.#version
    // The version is read first, so the rows are never older than it says.
    const version = Number((await this.store.readMeta(CATALOGUE_VERSION)) ?? 0)
    if (version === known) return
    const rows = await this.store.listEventTypes('', ALL_ROWS)
    // This read began after the copy was made, so an earlier version means that a backup was restored.
    if (version < known || version > this.#version) this.#replace(version, rows)
  }

  /** Returns the function that takes the rows of a read on a caller's connection. */
  #beginRead(): (rows: CatalogueRow[]) => void {
    const confirm = this.changes.beginRead()
    return (rows) => {
      const version = Number(rows[0]?.version)
      if (version > this.#version) this.#replace(version, rows)
      if (version === this.#version) confirm()
      // An earlier version comes from a long transaction, which says nothing about the present, or from a restore.
      // A read of our own tells which, and if it fails the next publish asks again.
      if (version < this.#version) this.changes.refresh().catch(() => {})
    }
  }

  #replace(version: number, rows: Omit<CatalogueRow, 'version'>[]): void {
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
