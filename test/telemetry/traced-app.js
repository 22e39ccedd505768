import { AsyncLocalStorage } from 'node:async_hooks'
import { createServer } from 'node:http'
import { createHookwell } from 'hookwell'
import pg from 'pg'

// An application that uses the library, for tracing.test.ts to run under an SDK.

const options = JSON.parse(process.env.OPTIONS)
const hooks = await createHookwell(options)
const pool = new pg.Pool({ connectionString: options.db })
const currentRequest = new AsyncLocalStorage()

hooks.handle({ source: 'shop', name: 'billing' }, async () => {
  await pool.query("select 'in the handler'")
  console.log(`handled within ${currentRequest.getStore() ?? 'no request'}`)
})

const orderFor = (tenant) => ({ tenant, type: 'order.paid', data: {} })
const actions = {
  start: () => hooks.start(),
  publish: (tenant) => hooks.publish(orderFor(tenant)),
  test: (endpoint) => hooks.endpoints.test(endpoint, { force: true }),
  async transaction(tenant) {
    const tx = await pool.connect()
    await tx.query('begin')
    await hooks.publish(orderFor(tenant), { tx })
    await tx.query('commit')
    tx.release()
  },
}

const server = createServer((request, response) =>
  currentRequest.run(request.url, async () => {
    const [, action, argument] = request.url.split('/')
    if (action === 'in') return hooks.listener(request, response)
    await actions[action](argument)
    response.end()
  }),
).listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}`))
