import { AsyncLocalStorage } from 'node:async_hooks'
import { expect, test } from 'vitest'
import { receiveFromShop, SHOP } from '../support/callers.js'
import { onEachDatabase } from '../support/databases.js'
import { openHarness } from '../support/harness.js'
import { eventually, gate, openWithEndpoint, times } from '../support/sending.js'

async function openWithHandler(kind, handler, { options, ...fields } = {}) {
  const harness = await openHarness(kind, options)
  await harness.hooks.sources.put('shop', SHOP)
  harness.hooks.handle({ source: 'shop', name: 'billing', ...fields }, handler)
  return harness
}

onEachDatabase("in its host's process", (kind) => {
  test("handlers see neither a caller's AsyncLocalStorage nor each other's", async () => {
    const storage = new AsyncLocalStorage()
    const seen = []
    const harness = await openWithHandler(
      kind,
      (event) => {
        seen.push(storage.getStore())
        storage.enterWith(`handler of ${event.key}`)
      },
      { concurrency: 1 },
    )
    await storage.run('start', () => harness.hooks.start())
    await Promise.all(times(10, (n) => storage.run(`request ${n}`, () => receiveFromShop(harness, `k${n}`))))
    await eventually(() => expect(seen).toEqual(Array(10).fill(undefined)))
    storage.disable()
  })

  test("a handler's stack and cause reach the log and onError, and the attempt has the start of the stack", async () => {
    const thrown = new Error('no such account', { cause: new Error('row 7 is missing') })
    const reported = []
    const onError = (...args) => {
      reported.push(args)
      throw new Error('a broken tracker changes nothing')
    }
    const harness = await openWithHandler(kind, () => Promise.reject(thrown), { options: { onError } })
    const id = await receiveFromShop(harness, 'a')
    await harness.drain()
    const stack = expect.stringMatching(
      /^Error: no such account\n +at [\s\S]*Caused by: Error: row 7 is missing/,
    )
    expect(harness.logs).toMatchObject([{ message: 'attempt failed', cause: 'no such account', stack }])
    expect(await harness.deliveryOf(id)).toMatchObject({ status: 'pending', attempts: [{ response: stack }] })
    expect(reported).toMatchObject([
      [thrown, { during: 'handler', source: 'shop', handler: 'billing', event: id, attempt: 1 }],
    ])
  })

  test('after one crash, the handlers that were in flight run again side by side', async () => {
    const held = gate()
    let running = 0
    const harness = await openWithHandler(kind, () => ++running && held.answer(), { concurrency: 8 })
    const { store } = harness.engine.context
    await harness.drain()
    for (let n = 0; n < 8; n++) await receiveFromShop(harness, `k${n}`)
    const [{ version }] = await store.endpointsBySeq([1])
    const request = {
      endpoint: 1,
      version,
      cap: 8,
      ahead: 0,
      limit: 8,
      maxBytes: 1e6,
      ordered: false,
      batched: false,
      gapMs: 0,
    }
    await store.completeAndClaim({
      worker: 1,
      lease: 1,
      leaseMs: 1000,
      outcomes: [],
      requests: [request],
      maxBytes: 1e6,
    })

    const drained = harness.advance('2s')
    await eventually(() => expect(running).toBe(8))
    held.open()
    await drained
  })

  test.each([{ ordered: true }, { orderBy: 'subject' }])(
    "work behind a stuck event of the operator's own handler with %j is overdue",
    async (order) => {
      const harness = await openWithHandler(kind, () => Promise.reject(new Error('stuck')), {
        ...order,
        retry: { schedule: ['1d'] },
      })
      await harness.hooks.sources.put('shop', { ...SHOP, subjectField: 'type' })
      await harness.drain()
      for (const key of ['a', 'b']) await receiveFromShop(harness, key)
      await harness.drain()
      await harness.advance('10m')
      expect(await harness.hooks.stats()).toMatchObject({ backlog: 2, oldestOverdueMs: 600_000 })
    },
  )

  test('when the clock steps back an hour, a rate limit waits one gap and a batch does not wait', async () => {
    const paced = await openWithEndpoint(kind, { rateLimit: 1 })
    await paced.send()
    paced.clock.advance(-3_600_000)
    await paced.send()
    expect(paced.receiver.requests).toHaveLength(1)
    await paced.advance('1s')
    expect(paced.receiver.requests).toHaveLength(2)

    const batched = await openWithEndpoint(kind, { batch: { size: 10, wait: '5s' } })
    await batched.send()
    await batched.advance(-3_600_000)
    expect(batched.receiver.requests).toHaveLength(1)
  })

  test('when the clock steps back an hour, the leases of a dead process still end', async () => {
    const { engine, receiver, publish, advance } = await openWithEndpoint(kind)
    await publish()
    const request = {
      endpoint: 1,
      version: 1,
      cap: 1,
      ahead: 0,
      limit: 1,
      maxBytes: 1e6,
      ordered: false,
      batched: false,
      gapMs: 0,
    }
    await engine.context.store.completeAndClaim({
      worker: 1,
      lease: 1,
      leaseMs: 20_000,
      outcomes: [],
      requests: [request],
      maxBytes: 1e6,
    })
    await advance(-3_600_000)
    expect(receiver.requests).toHaveLength(1)
  })
})

test('every request says that it accepts any answer, unless the endpoint says otherwise', async () => {
  const { receiver, addEndpoint, send } = await openWithEndpoint('sqlite')
  await addEndpoint({ headers: { Accept: 'application/json' } })
  await send()
  expect(receiver.requests.map(({ headers }) => headers.accept).sort()).toEqual(['*/*', 'application/json'])
})
