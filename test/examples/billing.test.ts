import { Webhook } from 'standardwebhooks'
import Stripe from 'stripe'
import { expect, test } from 'vitest'
import { freshDatabase, onPostgres, runSql } from '../support/databases.js'
import { openHarness } from '../support/harness.js'
import { serveExample } from './support.js'

const secret = `whsec_${Buffer.from('a secret of thirty-two bytes, ok').toString('base64')}`

/** Posts one event at a time, so that they are handled in this order, and then each again. */
async function sendInOrder(app, requests) {
  for (const [index, request] of requests.entries()) {
    expect((await app.post(...request)).status).toBe(202)
    await app.printed(/^Handled/, index + 1)
  }
  for (const request of requests) expect((await app.post(...request)).status).toBe(200)
}

async function redeliverAll(app, kind, db, count) {
  // On SQLite the example generated its key.
  const keys = kind === 'sqlite' ? { encryptionKey: [] } : {}
  const { hooks } = await openHarness(kind, { db, clock: null, ...keys })
  const { data } = await hooks.deliveries.list()
  expect(data.map(({ status, attemptCount }) => [status, attemptCount])).toEqual(
    Array(count).fill(['succeeded', 1]),
  )
  for (const { id } of data) await hooks.deliveries.redeliver(id)
  await app.printed(/^Handled/, 2 * count)
}

test('the Stripe handler ends in the right state after events out of order, repeated and redelivered', async () => {
  const db = await freshDatabase('sqlite')
  const app = await serveExample('stripe.js', { HOOKWELL_DB: db, STRIPE_WEBHOOK_SECRET: secret })
  const invoice = { id: 'in_1', customer: 'cus_1', amount_paid: 900 }
  const requests = [
    ['customer.subscription.updated', 100, { id: 'sub_1', status: 'active' }],
    ['customer.subscription.created', 100, { id: 'sub_1', status: 'incomplete' }],
    ['customer.subscription.deleted', 300, { id: 'sub_2', status: 'canceled' }],
    ['customer.subscription.updated', 300, { id: 'sub_2', status: 'active' }],
    ['customer.subscription.updated', 500, { id: 'sub_3', status: 'past_due' }],
    ['customer.subscription.updated', 400, { id: 'sub_3', status: 'active' }],
    ['invoice.paid', 100, invoice],
    ['invoice.paid', 101, invoice],
  ].map(([type, created, object], index) => {
    const payload = JSON.stringify({ id: `evt_${index}`, type, created, data: { object } })
    return [
      '/in/stripe',
      payload,
      { 'stripe-signature': Stripe.webhooks.generateTestHeaderString({ payload, secret }) },
    ]
  })
  const expectState = async () => {
    const subscriptions = await runSql(db, 'select status from subscriptions order by id')
    expect(subscriptions.map(({ status }) => status)).toEqual(['active', 'canceled', 'past_due'])
    expect(await runSql(db, 'select customer, cents from credits')).toEqual([
      { customer: 'cus_1', cents: 900 },
    ])
  }

  await sendInOrder(app, requests)
  await expectState()
  await redeliverAll(app, 'sqlite', db, requests.length)
  await expectState()
})

onPostgres('the Polar handler', () => {
  test('ends in the right state after events out of order, repeated and redelivered', async () => {
    const db = await freshDatabase('postgres')
    const app = await serveExample('polar.js', { HOOKWELL_DB: db, POLAR_WEBHOOK_SECRET: secret })
    const now = new Date()
    const requests = [
      ['subscription.active', '2026-03-01T12:00:00.000002Z', { id: 'sub_1', status: 'active' }],
      ['subscription.created', '2026-03-01T12:00:00.000001Z', { id: 'sub_1', status: 'incomplete' }],
      ['subscription.active', '2026-03-01T12:00:00Z', { id: 'sub_2', status: 'active' }],
      ['subscription.revoked', '2026-04-01T12:00:00Z', { id: 'sub_2', status: 'canceled' }],
      ['order.paid', '2026-03-01T12:00:00Z', { id: 'order_1', customer_id: 'cus_1', total_amount: 900 }],
    ].map(([type, timestamp, data], index) => {
      const body = JSON.stringify({ type, timestamp, data })
      const headers = {
        'webhook-id': `msg_${index}`,
        'webhook-timestamp': String(Math.floor(now / 1000)),
        'webhook-signature': new Webhook(secret).sign(`msg_${index}`, now, body),
      }
      return ['/in/polar', body, headers]
    })
    const expectState = async () => {
      const subscriptions = await runSql(db, 'select status from subscriptions order by id')
      expect(subscriptions.map(({ status }) => status)).toEqual(['active', 'canceled'])
      expect(await runSql(db, 'select customer, cents from credits')).toEqual([
        { customer: 'cus_1', cents: 900 },
      ])
    }

    await sendInOrder(app, requests)
    await expectState()
    await redeliverAll(app, 'postgres', db, requests.length)
    await expectState()
  })
})
