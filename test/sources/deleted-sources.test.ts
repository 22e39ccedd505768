import { expect, test } from 'vitest'
import { sign } from '../../src/signatures/index.js'
import { onEachDatabase } from '../support/databases.js'
import { openHarness } from '../support/harness.js'
import { startReceiver } from '../support/receiver.js'

const STRIPE = { provider: 'stripe', secrets: ['whsec_1'] }

function receive({ hooks }, id) {
  const body = JSON.stringify({ id, type: 'invoice.paid' })
  const headers = sign({ provider: 'stripe', secret: 'whsec_1', body })
  return hooks.receive('stripe', new Request('https://app.example/', { method: 'POST', headers, body }))
}

onEachDatabase('a deleted source', (kind) => {
  test('takes its keys with it, each time, and leaves its events in the log', async () => {
    const app = await openHarness(kind)
    const { hooks } = app
    const receiver = await startReceiver()
    for (const round of [1, 2, 3]) {
      await hooks.sources.put('stripe', STRIPE)
      await hooks.endpoints.create({ source: 'stripe', url: receiver.url })
      expect([(await receive(app, 'evt_1')).status, (await receive(app, 'evt_1')).status]).toEqual([202, 200])
      await app.drain()
      expect(receiver.requests).toHaveLength(round)
      await hooks.sources.delete('stripe', { force: true })
    }
    const { data } = await hooks.events.list({ source: 'stripe', key: 'evt_1' })
    expect(data.map(({ key }) => key)).toEqual(['evt_1', 'evt_1', 'evt_1'])
  })

  test('is refused by a process that still declares it, and handled after a restart', async () => {
    const admin = await openHarness(kind)
    const seen = []
    async function start() {
      const app = await openHarness(kind, { db: admin.db, clock: admin.clock })
      app.hooks.source('stripe', STRIPE)
      app.hooks.handle({ source: 'stripe', name: 'billing' }, (event) => seen.push(event.key))
      await app.drain()
      return app
    }
    const app = await start()
    await admin.hooks.sources.delete('stripe')
    // The publish shares its commit, and must not suffer for it.
    const [answer, published] = await Promise.all([receive(app, 'evt_1'), app.publish()])
    expect(answer.status).toBe(503)
    expect((await admin.hooks.events.list()).data).toMatchObject([{ id: published }])
    expect(app.logs).toMatchObject([{ cause: expect.stringContaining('"stripe" has been deleted') }])

    await app.hooks.close()
    const restarted = await start()
    expect((await receive(restarted, 'evt_1')).status).toBe(202)
    await restarted.drain()
    expect(seen).toEqual(['evt_1'])
  })
})
