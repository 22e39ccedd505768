// An app with Hookwell as a library: it receives, and reports the rate at which its handler finishes.
import { createServer } from 'node:http'
import { setTimeout as sleep } from 'node:timers/promises'
import { createHookwell } from '../../dist/index.js'
import { WARM_UP_SHARE } from '../lib/load.js'
import { addSource, libraryOptions } from '../lib/seed.js'

const { db, count, workMs, concurrency } = JSON.parse(process.argv[2])
const hooks = await createHookwell(libraryOptions(db))
await addSource(hooks)

const warmUp = Math.floor(count * WARM_UP_SHARE)
let handled = 0
let timedFrom = 0
hooks.handle({ source: 'bench', name: 'bench', concurrency }, async () => {
  if (workMs) await sleep(workMs)
  if (++handled === warmUp) timedFrom = performance.now()
  if (handled === count) process.send({ rate: ((count - warmUp) * 1000) / (performance.now() - timedFrom) })
})
await hooks.start()

const server = createServer(hooks.listener)
server.listen(0, '127.0.0.1', () => process.send({ url: `http://127.0.0.1:${server.address().port}` }))
