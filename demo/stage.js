import { once } from 'node:events'
import { createServer } from 'node:http'
import { openEngine } from '../dist/engine.js'
import { assembleHookwell } from '../dist/hookwell.js'

/** A Hookwell in memory, on a clock that the demo moves. An app would call `createHookwell` instead. */
export async function openStage() {
  let time = Date.now()
  const clock = { now: () => time }
  const engine = await openEngine({ db: ':memory:', dev: true, logLevel: 'error' }, { clock })
  const hooks = assembleHookwell(engine)
  const servers = []

  async function serve(listener) {
    const server = createServer(listener).listen(0, '127.0.0.1')
    servers.push(server)
    await once(server, 'listening')
    return `http://127.0.0.1:${server.address().port}`
  }

  return {
    hooks,
    clock,
    serve,

    async closedUrl() {
      const url = await serve()
      await once(servers.pop().close(), 'close')
      return url
    },

    /** Delivers, and jumps from one retry to the next until nothing is pending. */
    async settle() {
      for (;;) {
        await engine.worker.drain()
        const { data } = await hooks.deliveries.list({ status: 'pending' })
        if (data.length === 0) return
        time = Math.min(...data.map((delivery) => Date.parse(delivery.nextAttemptAt)))
      }
    },

    async close() {
      await hooks.close()
      for (const server of servers) server.close().closeAllConnections()
    },
  }
}
