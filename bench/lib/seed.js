import { createHookwell } from '../../dist/index.js'
import { DATA, KEY, SECRET } from './payloads.js'
import { querySql } from './scope.js'

const BATCH = 1000

export const libraryOptions = (db) => ({ db, encryptionKey: KEY, dev: true, logLevel: 'error' })

/** Prepares a database through the library, which delivers nothing since it is not started. */
export async function prepare(db, work) {
  const hooks = await createHookwell(libraryOptions(db))
  const result = await work(hooks).finally(() => hooks.close())
  await settle(db)
  return result
}

/** Keeps the writing-out of what was seeded from landing in the timed part. */
export async function settle(db) {
  if (db.startsWith('postgres')) await querySql(db, 'checkpoint')
}

/** Gives each of `count` tenants one endpoint, and returns the tenants. */
export async function addEndpoints(hooks, prefix, count, fields) {
  const tenants = Array.from({ length: count }, (_, index) => `${prefix}-${index}`)
  for (const tenant of tenants) await hooks.endpoints.create({ tenant, ...fields })
  return tenants
}

export async function addBacklog(hooks, tenants, count) {
  for (let done = 0; done < count; done += BATCH) {
    const events = Array.from({ length: Math.min(BATCH, count - done) }, (_, index) => ({
      tenant: tenants[(done + index) % tenants.length],
      type: 'order.paid',
      data: DATA,
    }))
    await hooks.publishBatch({ events })
  }
}

export const addSource = (hooks) => hooks.sources.put('bench', { provider: 'timestamped', secrets: [SECRET] })

/** With an endpoint, so that each receive also queues a delivery. */
export async function addForwardedSource(hooks, url) {
  await addSource(hooks)
  await hooks.endpoints.create({ source: 'bench', url })
}
