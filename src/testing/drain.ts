import { EventEmitter } from 'node:events'
import type { Context } from '../context.js'
import type { DeclaredHandler } from '../destinations/destination.js'
import { Maintenance } from '../jobs/maintenance.js'
import { Dispatcher } from '../queue/loop/dispatcher.js'
import { Senders } from '../queue/loop/senders.js'

/**
 * Runs everything that is due, on a dispatcher that lives no longer than that: one that stayed would
 * start work by itself, on a change to an endpoint or on a real timer. Returns the shortest wait that a
 * rate limit or a filling batch asked for.
 */
export async function drainOnce(
  context: Context,
  handlers: ReadonlyMap<number, DeclaredHandler>,
): Promise<number> {
  let shortestWaitMs = Number.POSITIVE_INFINITY
  const own: Context = { ...context, signals: new EventEmitter() }
  await new Maintenance(own).runAll()
  const dispatcher = new Dispatcher(own, new Senders(own, handlers), (waitMs) => {
    shortestWaitMs = Math.min(shortestWaitMs, waitMs)
  })
  try {
    await dispatcher.drain()
  } finally {
    await dispatcher.stop()
  }
  return shortestWaitMs
}
