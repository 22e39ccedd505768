import { expect, test } from 'vitest'
import { onEachDatabase } from '../../support/databases.js'
import { openHarness } from '../../support/harness.js'
import { hang, startReceiver } from '../../support/receiver.js'
import { eventually, gate, openWithEndpoint, times } from '../../support/sending.js'

const openOthers = (kind, { db, clock }) => Promise.all(times(2, () => openHarness(kind, { db, clock })))

/**
 * Sends a new event to a healthy endpoint of another tenant, and waits until that is recorded. Work that
 * was queued earlier has had its turn by then.
 */
async function healthyCustomer({ hooks, publish, deliveryOf }) {
  await hooks.endpoints.create({ tenant: 'healthy', url: (await startReceiver()).url })
  return async () => {
    const id = await publish({ tenant: 'healthy' })
    await eventually(async () => expect(await deliveryOf(id)).toMatchObject({ status: 'succeeded' }))
  }
}

/** Lets each of acme's endpoints time out once, and then points it at `url` with all the time it wants. */
async function timeOutOnce({ hooks, send }, url) {
  await send()
  const { data } = await hooks.endpoints.list({ tenant: 'acme', limit: 250 })
  for (const { id } of data) await hooks.endpoints.update(id, { url, timeout: '1h' })
}

onEachDatabase('flow', (kind) => {
  test.each([
    [undefined, 4],
    [2, 2],
  ])('concurrency %s allows %i attempts at once over three processes', async (concurrency, cap) => {
    const held = gate()
    const first = await openWithEndpoint(kind, { answer: held.answer, concurrency, timeout: '1h' })
    const workers = [first, ...(await openOthers(kind, first))]
    const servesHealthy = await healthyCustomer(first)
    const ids = await first.publishMany(120)
    await Promise.all(workers.map(({ hooks }) => hooks.start()))
    await first.receiver.received(cap)
    await servesHealthy()
    expect(first.receiver.requests).toHaveLength(cap)

    first.receiver.answer = () => new Promise((resolve) => setImmediate(resolve, 200))
    held.open()
    await first.receiver.received(ids.length)
    expect(first.receiver.mostAtOnce).toBe(cap)
    expect(first.receiver.ids().sort()).toEqual(ids)
  })

  test('endpoints take turns, so backlogs that came first delay nobody', async () => {
    const { receiver, addEndpoint, publishMany, send } = await openWithEndpoint(kind, {
      options: { slots: 2 },
    })
    await addEndpoint()
    await addEndpoint()
    await addEndpoint({ tenant: 'globex' })
    await publishMany(30)
    const id = await send({ tenant: 'globex' })
    expect(receiver.requests).toHaveLength(91)
    expect(receiver.ids().indexOf(id)).toBeLessThan(10)
  })

  test('rateLimit holds over three processes, and idle time earns no burst', async () => {
    const first = await openWithEndpoint(kind, { rateLimit: 2 })
    const workers = [first, ...(await openOthers(kind, first))]
    await first.publishMany(20)
    const sent = []
    for (const step of [0, 499, 1, 500, 500, 60_000, 250, 250]) {
      first.clock.advance(step)
      await Promise.all(workers.map(({ drain }) => drain()))
      sent.push(first.receiver.requests.length)
    }
    expect(sent).toEqual([1, 1, 2, 3, 4, 5, 5, 6])
  })

  test('a new rateLimit applies at once, and other changes leave the pace alone', async () => {
    const { hooks, endpoint, receiver, publishMany, drain, advance } = await openWithEndpoint(kind, {
      rateLimit: 0.001,
    })
    await publishMany(3)
    await drain()
    await hooks.endpoints.update(endpoint.id, { description: 'Slow' })
    await advance('1s')
    expect(receiver.requests).toHaveLength(1)
    await hooks.endpoints.update(endpoint.id, { rateLimit: 1 })
    await advance('1s')
    expect(receiver.requests).toHaveLength(2)
  })

  test('an endpoint that is timing out gets one attempt at a time until it answers', async () => {
    const harness = await openWithEndpoint(kind, { answer: hang, timeout: '20ms' })
    const held = gate()
    const slow = await startReceiver(held.answer)
    await timeOutOnce(harness, slow.url)
    const servesHealthy = await healthyCustomer(harness)
    await harness.publishMany(10)
    await harness.hooks.start()
    await slow.received(1)
    await servesHealthy()
    expect(slow.requests).toHaveLength(1)

    slow.answer = hang
    held.open()
    await slow.received(5)
    expect(slow.mostAtOnce).toBe(4)
  })

  test('more timing-out endpoints than slots get half of them, and a healthy one goes on', async () => {
    const options = { slots: 10, timeout: '20ms' }
    const harness = await openWithEndpoint(kind, { answer: hang, options })
    await Promise.all(times(24, () => harness.addEndpoint()))
    const hanging = await startReceiver(hang)
    await timeOutOnce(harness, hanging.url)
    const servesHealthy = await healthyCustomer(harness)
    const [healthy] = (await harness.hooks.endpoints.list({ tenant: 'healthy' })).data
    await harness.hooks.endpoints.update(healthy.id, { timeout: '1h' })
    await harness.publishMany(20)
    await harness.hooks.start()
    await hanging.received(5)
    await servesHealthy()
    await servesHealthy()
    expect(hanging.requests).toHaveLength(5)
  })

  test('when more endpoints than slots begin to hang, a healthy one waits for one lap, not their backlog', async () => {
    const { hooks, receiver, addEndpoint, publish, publishMany } = await openWithEndpoint(kind, {
      answer: hang,
      options: { slots: 10, timeout: '100ms' },
    })
    await Promise.all(times(24, () => addEndpoint()))
    await addEndpoint({ tenant: 'healthy', timeout: '1h' })
    await publishMany(100)
    const id = await publish({ tenant: 'healthy' })
    await hooks.start()
    while (!receiver.ids().includes(id)) await receiver.received(receiver.requests.length + 1)
    expect(receiver.ids().indexOf(id)).toBeLessThan(100)
  })

  test('with 200 hanging endpoints and a deep backlog, a healthy one is served before any gives up', async () => {
    const harness = await openWithEndpoint(kind, { answer: hang, options: { timeout: '1h' } })
    await Promise.all(times(199, () => harness.addEndpoint()))
    const servesHealthy = await healthyCustomer(harness)
    await harness.publishMany(100)
    await harness.hooks.start()
    await harness.receiver.received(500)
    await servesHealthy()
    // So many deliveries are made in steps, after the publish.
    await eventually(async () =>
      expect(await harness.hooks.stats({ tenant: 'acme' })).toMatchObject({
        backlog: 20_000,
        totals: { attempts: 0 },
      }),
    )
  })
})
