import { EventEmitter } from 'node:events'
import type { Context } from '../context.js'
import { Destinations } from '../delivery/destinations.js'
import { Dispatcher } from '../delivery/dispatcher.js'
import { Maintenance } from '../delivery/maintenance.js'
import type { Handler } from '../delivery/targets/handler.js'
import type { HttpClient } from '../network/http-client.js'
import type { Store } from '../store/contract.js'

/**
 * Runs everything that is due, on a dispatcher that lives no longer than that: one that stayed would
 * start work by itself, on a change to an endpoint or on a real timer. Returns the shortest wait that a
 * rate limit or a filling batch asked for.
 */
export async function drainOnce(
  context: Context,
  handlers: ReadonlyMap<number, Handler>,
  client: HttpClient,
): Promise<number> {
  let shortestWaitMs = Number.POSITIVE_INFINITY
  const keepFromTimers = (waits: { waitMs: number }[]) => {
    for (const { waitMs } of waits) shortestWaitMs = Math.min(shortestWaitMs, waitMs)
    return []
  }
  const store: Store = {
    ...context.store,
    formBatches: async (wants) => keepFromTimers(await context.store.formBatches(wants)),
    async exchange(request) {
      const exchanged = await context.store.exchange(request)
      return { ...exchanged, paced: keepFromTimers(exchanged.paced) }
    },
  }
  const own: Context = { ...context, store, signals: new EventEmitter() }

  await new Maintenance(own).runAll()
  const dispatcher = new Dispatcher(own, new Destinations(own, handlers, () => client))
  try {
    await dispatcher.drain()
  } finally {
    await dispatcher.stop()
  }
  return shortestWaitMs
}
