import { expect, test } from 'vitest'
import { freshDatabase, onEachDatabase, runSql } from '../support/databases.js'
import { startReceiver } from '../support/receiver.js'
import { serveExample } from './support.js'

onEachDatabase('the shop', (kind) => {
  test('sends order.paid for a payment that commits, and nothing for one that rolls back', async () => {
    const db = await freshDatabase(kind)
    const customer = await startReceiver()
    const shop = await serveExample(`shop-${kind}.js`, { HOOKWELL_DB: db, CUSTOMER_URL: customer.url })
    const pay = (order, cents) => shop.post(`/orders/${order}/pay`, JSON.stringify({ cents }))

    expect((await pay('too-dear', 10_001)).status).toBe(409)
    const { id } = await (await pay('8841', 2500)).json()
    expect((await pay('8841', 2500)).status).toBe(409)

    const [request] = await customer.received(1)
    expect(request.json()).toMatchObject({ id, type: 'order.paid', data: { order: '8841', cents: 2500 } })
    expect(await shop.stop('SIGTERM')).toBe(0)
    expect(await runSql(db, 'select id from hookwell.events')).toEqual([{ id }])
    expect(await runSql(db, 'select order_id from payments')).toEqual([{ order_id: '8841' }])
  })
})
