import { CATALOGUE_VERSION, type CatalogueRow } from '../catalogue/sql/event-types.js'
import type { Store } from '../store/contract.js'
import { storeClosed } from '../store/faults.js'
import type { PublishLog } from './publish-log.js'

/** A store that ignores callers' transactions, and shows the log what is published and what is deleted. */
export function testStore(store: Store, log: PublishLog): Store {
  let closed = false
  const freeingKeys =
    <Args extends unknown[], Result>(remove: (...args: Args) => Promise<Result>) =>
    async (...args: Args) => {
      const result = await remove(...args)
      await log.freeDeletedKeys(store)
      return result
    }

  // publishSync reads the catalogue on the caller's connection, and a test has none, so a copy is kept here.
  let catalogue: CatalogueRow[] = [{ version: '0', name: null, schema: null }]
  const copyingCatalogue =
    <Args extends unknown[], Result>(change: (...args: Args) => Promise<Result>) =>
    async (...args: Args) => {
      const result = await change(...args)
      const version = (await store.readMeta(CATALOGUE_VERSION)) ?? '0'
      const types = await store.listEventTypes('', Number.MAX_SAFE_INTEGER)
      catalogue = [{ name: null, schema: null }, ...types].map(({ name, schema }) => ({
        version,
        name,
        schema,
      }))
      return result
    }

  return {
    ...store,
    insertEvents(events, options) {
      log.note(events)
      return store.insertEvents(events, options)
    },
    insertEventsIn(_tx, events) {
      if (closed) throw storeClosed()
      // In memory, the write is done by the time its promise is returned.
      void store.insertEvents(events, { retrying: false })
      return { duplicates: log.note(events), retyped: [], ready: [], deferred: false, orphans: [] }
    },
    // The success is recorded when the handler returns. better-sqlite3 refuses a promise in a transaction.
    completeIn: (tx) => ('query' in Object(tx) ? Promise.resolve(true) : true),
    isStillLeased: async () => false,
    readIn: () => catalogue,
    putEventType: copyingCatalogue(store.putEventType),
    deleteEventType: copyingCatalogue(store.deleteEventType),
    eraseEvent: freeingKeys(store.eraseEvent),
    stepJob: (job, by) => (job.erases ? freeingKeys(store.stepJob) : store.stepJob)(job, by),
    close() {
      closed = true
      return store.close()
    },
  }
}
