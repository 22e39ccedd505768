// A stranger's program. It is compiled and run against the installed package, outside the checkout.
import assert from 'node:assert/strict'
import { createHookwell, type Delivery, HookwellError } from 'hookwell'
import { createHookwellServer } from 'hookwell/server'
import { sign, verify } from 'hookwell/signatures'
import { createTestHookwell } from 'hookwell/testing'

interface Events {
  'order.paid': { total: number }
}

const hooks = await createHookwell<Events>({ db: 'consumer.db' })
await hooks.sources.put('shop', { provider: 'stripe', secrets: ['whsec_consumer'] })
const handled = new Promise((resolve) =>
  hooks.handle({ source: 'shop', name: 'check' }, (event) => resolve(event.type)),
)
await hooks.start()

const body = '{"id":"evt_1","type":"invoice.paid"}'
const headers = sign({ provider: 'stripe', secret: 'whsec_consumer', body })
assert.equal(verify({ provider: 'stripe', secrets: ['whsec_consumer'], headers, body }).ok, true)
const server = createHookwellServer(hooks, { basePath: '/hooks' })
const response = await server.fetch(
  new Request('http://localhost/hooks/in/shop', { method: 'POST', headers, body }),
)
assert.equal(response.status, 202)
assert.equal(await handled, 'invoice.paid')

const deliveries: Delivery[] = (await hooks.deliveries.list({ source: 'shop' })).data
assert.equal(deliveries.length, 1)
// @ts-expect-error: the type selects the shape of the data
await hooks.publish({ tenant: 'acme', type: 'order.paid', data: { total: 'many' } })
// @ts-expect-error: an endpoint needs a URL
await assert.rejects(hooks.endpoints.create({ tenant: 'acme' }), HookwellError)
await hooks.close()

const fake = await createTestHookwell<Events>()
await fake.publish({ tenant: 'acme', type: 'order.paid', data: { total: 1 } })
assert.equal((await fake.published()).length, 1)
await fake.close()
