import type pg from 'pg'
import type { Store, StoreOptions } from '../contract.js'
import { bindOperations } from '../operations/index.js'
import { completeIn, insertEventsIn } from './caller-transaction.js'
import { Connections } from './connections.js'
import { exchange } from './exchange.js'
import { readFeed } from './feed.js'
import { insertEvents } from './insert-events.js'
import { migrate } from './migrate.js'
import { runOperation } from './run-operation.js'
import { oldestSnapshotMs, vacuumQueue } from './upkeep.js'
import { WakeUps } from './wake-ups.js'

export async function openPostgres(db: string | object, options: StoreOptions): Promise<Store> {
  const connections = new Connections(db as string | pg.Pool)
  try {
    await migrate(connections, options.migrate)
  } catch (error) {
    await connections.close()
    throw error
  }

  const wakeUps = new WakeUps(connections)
  const { clock } = options
  /** Null leaves the time to the database. */
  const now = () => clock?.now() ?? null

  return {
    ...bindOperations(({ kind, start }, args) =>
      runOperation(connections, clock, kind, () => start(...args)),
    ),
    dialect: 'postgres',
    writers: 2,
    insertEvents: (events, { grouped }) =>
      connections.use(10_000, (query) => insertEvents(query, events, now(), grouped ? '250ms' : '5s')),
    exchange: (request) => connections.use(20_000, (query) => exchange(query, request, now())),
    insertEventsIn: (tx, events) => insertEventsIn(tx, events, now()),
    completeIn: (tx, success) => completeIn(tx, success, now()),
    readFeed: (...args) => connections.use(10_000, (query) => readFeed(query, ...args)),
    announce: (endpoints) => wakeUps.announce(endpoints),
    listen: (onHint) => wakeUps.listen(onHint),
    tidy: () => connections.use(10 * 60_000, vacuumQueue),
    oldestSnapshotMs: () => connections.use(10_000, oldestSnapshotMs),
    async close() {
      await wakeUps.close()
      await connections.close()
    },
  }
}
