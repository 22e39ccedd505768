import type { Hookwell } from '../hookwell.js'
import { type Store, storeClosed } from '../store/contract.js'
import type { PublishLog } from './publish-log.js'

/** Makes every call that takes `tx` ignore it, and has the log see what is published and what is deleted. */
export function ignoreTransactions<Events>(hooks: Hookwell<Events>, store: Store, log: PublishLog): void {
  const { insertEvents, close } = store
  let closed = false

  store.insertEvents = (events, options) => {
    log.note(events)
    return insertEvents(events, options)
  }
  store.insertEventsIn = (_tx, events) => {
    if (closed) throw storeClosed()
    // In memory, the write is done by the time its promise is returned.
    void insertEvents(events, { retrying: false })
    return { duplicates: log.note(events), ready: [] }
  }
  // The success is recorded when the handler returns. better-sqlite3 refuses a promise in a transaction.
  store.completeIn = (tx) => ('query' in Object(tx) ? Promise.resolve(true) : true)
  store.close = () => {
    closed = true
    return close()
  }

  const { publish, publishBatch, events, tenants } = hooks
  hooks.publish = (event, options) => publish(event, { ...options, tx: undefined })
  hooks.publishBatch = (batch, options) => publishBatch(batch, { ...options, tx: undefined })
  const freeingKeys =
    <Args extends unknown[]>(remove: (...args: Args) => Promise<void>) =>
    (...args: Args) =>
      remove(...args).then(() => log.freeDeletedKeys(store))
  events.delete = freeingKeys(events.delete)
  tenants.delete = freeingKeys(tenants.delete)
}
