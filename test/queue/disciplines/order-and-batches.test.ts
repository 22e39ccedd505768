import { Webhook } from 'standardwebhooks'
import { expect, test } from 'vitest'
import { onEachDatabase } from '../../support/databases.js'
import { openHarness } from '../../support/harness.js'
import { inTurn, openWithEndpoint } from '../../support/sending.js'

const membersOf = (request) => request.json().map(({ id }) => id)

onEachDatabase('an ordered endpoint', (kind) => {
  test('a manual redelivery joins the back', async () => {
    const { hooks, receiver, publishMany, drain, advance } = await openWithEndpoint(kind, {
      answer: inTurn(400, 503, 200),
      ordered: true,
    })
    const [a, b, c] = await publishMany(3)
    await drain()
    await hooks.events.redeliver(a)
    await drain()
    await advance('2m')
    expect(receiver.ids()).toEqual([a, b, b, c, a])
  })
})

onEachDatabase('a batching endpoint', (kind) => {
  test('a full batch goes at once and a partial one after its wait, as envelopes under one signature', async () => {
    const { hooks, endpoint, receiver, publishMany, drain, advance, deliveryOf } = await openWithEndpoint(
      kind,
      {
        batch: { size: 3, wait: '10s' },
      },
    )
    const ids = await publishMany(5)
    await drain()
    await advance(9999)
    expect(receiver.requests.map(membersOf)).toEqual([ids.slice(0, 3)])
    await advance(1)

    const [, { body, headers }] = receiver.requests
    expect(body.toString()).toBe(`[${await hooks.events.body(ids[3])},${await hooks.events.body(ids[4])}]`)
    expect(new Webhook(endpoint.secret).verify(body, headers)).toHaveLength(2)
    expect(headers['webhook-id']).toMatch(/^bat_/)
    expect(await deliveryOf(ids[4])).toMatchObject({
      status: 'succeeded',
      batchId: headers['x-webhook-id'],
      attempts: [{ statusCode: 200 }],
    })
  })

  test('without envelopes, a batch is an array of data', async () => {
    const { receiver, publishMany, drain } = await openWithEndpoint(kind, {
      envelope: false,
      batch: { size: 3, wait: '0s' },
    })
    await publishMany(3)
    await drain()
    expect(receiver.requests.map(({ body }) => body.toString())).toEqual(['[0,1,2]'])
  })

  test('a batch is at most 1 MiB, and a body with no envelope goes alone in its turn', async () => {
    const { receiver, publish, publishMany, drain } = await openWithEndpoint(kind, {
      ordered: true,
      batch: { size: 100, wait: '0s' },
    })
    const big = await publishMany(5, { data: 'é'.repeat(128 * 1024 - 1) })
    const alone = await publish({ data: undefined, body: '<a/>', contentType: 'text/xml' })
    const last = await publish()
    await drain()
    const [xml] = receiver.requests.splice(2, 1)
    expect(xml).toMatchObject({ body: Buffer.from('<a/>'), headers: { 'x-webhook-id': alone } })
    expect(receiver.requests.map(membersOf)).toEqual([big.slice(0, 3), big.slice(3), [last]])
  })

  test('a batch is retried as it was, fails whole as one failure, and is redelivered as a new one', async () => {
    const { hooks, endpoint, receiver, publishMany, drain, advance, fateOf } = await openWithEndpoint(kind, {
      answer: 503,
      batch: { size: 10, wait: '0s' },
      retry: { schedule: ['1m'] },
    })
    const ids = await publishMany(4)
    await drain()
    await hooks.endpoints.update(endpoint.id, { batch: { size: 2, wait: '0s' } })
    await advance('2m')
    for (const id of ids) expect(await fateOf(id)).toBe('exhausted')
    expect(await hooks.endpoints.get(endpoint.id)).toMatchObject({ status: 'enabled' })

    await hooks.events.redeliver(ids[1])
    await drain()
    expect(receiver.requests.map(membersOf)).toEqual([ids, ids, [ids[1]]])
    const [first, retry, redelivery] = receiver.ids()
    expect(retry).toBe(first)
    expect(redelivery).not.toBe(first)
  })

  test('a batch that loses a member to deletion goes on under a new id', async () => {
    const { hooks, receiver, publishMany, drain, advance } = await openWithEndpoint(kind, {
      answer: inTurn(503, 200),
      batch: { size: 3, wait: '0s' },
    })
    const ids = await publishMany(3)
    await drain()
    await hooks.events.delete(ids[0], { force: true })
    await advance('2m')
    expect(receiver.requests.map(membersOf)).toEqual([ids, ids.slice(1)])
    expect(new Set(receiver.ids()).size).toBe(2)
  })

  test('a new event joins no batch of retries, which would cost it its schedule', async () => {
    const { hooks, endpoint, receiver, publish, send, drain, fateOf } = await openWithEndpoint(kind, {
      answer: 503,
      retry: { schedule: ['1m'] },
    })
    const retrying = await send()
    await hooks.endpoints.update(endpoint.id, { batch: { size: 10, wait: '0s' } })
    await hooks.events.redeliver(retrying, { endpoint: endpoint.id })
    const fresh = await publish()
    await drain()
    expect([await fateOf(retrying), await fateOf(fresh)]).toEqual(['exhausted', 'pending'])
    expect(receiver.requests).toHaveLength(3)
  })

  test('no batch is formed by settings that another process has just changed', async () => {
    const { db, clock, endpoint, receiver, send, publishMany, drain, hooks } = await openWithEndpoint(kind, {
      batch: { size: 10, wait: '0s' },
    })
    await send()
    const other = await openHarness(kind, { db, clock })
    await other.hooks.endpoints.update(endpoint.id, { batch: null })
    const ids = await publishMany(3)
    await drain()
    expect(receiver.ids().slice(1).sort()).toEqual(ids)
    expect(await hooks.stats()).toMatchObject({ backlog: 0 })
  })
})
