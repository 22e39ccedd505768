import type { Context } from '../../context.js'
import { IN_MEMORY } from '../../store/open.js'

type Instance = { db: unknown; handlers: string[] }

// On the global object, since a dev server that reloads modules may load this one afresh too.
const globals = globalThis as Record<symbol, Set<Instance> | undefined>
const RUNNING = Symbol.for('hookwell.running')

/**
 * Warns when another instance in this process already runs one of these handlers. That is what a dev server's
 * reload leaves behind, and the old instance goes on running the old code. Returns what to call at the stop.
 */
export function noteInstance({ settings: { db }, logger }: Context, handlers: string[]): () => void {
  const running = globals[RUNNING] ?? new Set<Instance>()
  globals[RUNNING] = running
  // A reloaded module makes a new pool, so pools cannot be told apart.
  const isSameDatabase = (other: Instance) =>
    db !== IN_MEMORY && (typeof db === 'string' ? other.db === db : typeof other.db !== 'string')
  const shared = handlers.filter((name) =>
    [...running].some((other) => isSameDatabase(other) && other.handlers.includes(name)),
  )
  if (shared.length > 0) {
    logger.warn(
      { handlers: shared },
      'another Hookwell in this process already runs these handlers; after a reload, close() the old one or it runs the old code',
    )
  }
  const instance = { db, handlers }
  running.add(instance)
  return () => void running.delete(instance)
}
