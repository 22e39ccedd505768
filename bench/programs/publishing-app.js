// An app that publishes and delivers 1,000 events a second, and reports how late its own timers run.
import { monitorEventLoopDelay } from 'node:perf_hooks'
import { setTimeout as sleep } from 'node:timers/promises'
import { createHookwell } from '../../dist/index.js'
import { DATA } from '../lib/payloads.js'
import { addEndpoints, libraryOptions } from '../lib/seed.js'

const { db, url } = JSON.parse(process.argv[2])
if (db) {
  const hooks = await createHookwell(libraryOptions(db))
  const tenants = await addEndpoints(hooks, 'tenant', 10, { url })
  await hooks.start()
  setInterval(() => {
    for (const tenant of tenants) void hooks.publish({ tenant, type: 'order.paid', data: DATA })
  }, 10)
}

const TIMER_MS = 1
const delays = monitorEventLoopDelay({ resolution: TIMER_MS })
await sleep(db ? 1500 : 0)
delays.enable()
await sleep(2000)
const lateness = (share) => Math.max(0, delays.percentile(share) / 1e6 - TIMER_MS)
process.send({ p50: lateness(50), p99: lateness(99) })
