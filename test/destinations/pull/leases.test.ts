import { expect, onTestFinished, test, vi } from 'vitest'
import { createHookwellServer } from '../../../src/server/index.js'
import { listen } from '../../../src/server/listen.js'
import { deferred } from '../../support/callers.js'
import { onEachDatabase } from '../../support/databases.js'
import { openHarness } from '../../support/harness.js'
import { openRouting } from '../../support/routing.js'

onEachDatabase("a pull's leases", (kind) => {
  async function open() {
    const harness = await openRouting(kind, { kind: 'pull', url: undefined })
    const { hooks, endpoint } = harness
    return {
      ...harness,
      secret: endpoint.secret,
      pull: async (input) => (await hooks.pull(endpoint.secret, input)).data,
    }
  }
  const receiptsOf = (pulled) => pulled.map(({ receipt }) => receipt)

  test('a waiting pull whose client has aborted takes nothing', async () => {
    const { hooks, engine, secret, publish, pull } = await open()
    const server = await listen(createHookwellServer(hooks).listener, '127.0.0.1', 0)
    onTestFinished(() => server.close())
    const waiters = engine.worker.pullWaiters
    const [wait, waiting] = [waiters.wait.bind(waiters), deferred()]
    vi.spyOn(waiters, 'wait').mockImplementationOnce((...args) => {
      const ended = wait(...args)
      waiting.resolve({ ended })
      return ended
    })
    const client = new AbortController()
    const request = { method: 'POST', headers: { authorization: `Bearer ${secret}` }, body: '{"wait":"30s"}' }
    const answer = fetch(`${server.url}/v1/pull`, { ...request, signal: client.signal }).catch(() => {})
    const { ended } = await waiting.promise
    const isOver = vi.fn()
    void ended.then(isOver)
    client.abort()
    await answer
    await vi.waitFor(() => expect(isOver).toHaveBeenCalledWith(false), { timeout: 20_000 })
    const id = await publish()
    expect(await pull()).toMatchObject([{ id, attempt: 1 }])
  })

  test('what was claimed as the client left is handed back', async () => {
    const { hooks, engine, secret, publish, pull } = await open()
    const id = await publish()
    const { store } = engine.context
    const [client, { completeAndClaim }] = [new AbortController(), store]
    vi.spyOn(store, 'completeAndClaim').mockImplementationOnce((round) => {
      client.abort()
      return completeAndClaim(round)
    })
    expect(await hooks.pull(secret, {}, { signal: client.signal })).toEqual({ data: [] })
    expect(await pull()).toMatchObject([{ id, attempt: 1 }])
  })

  test('a process that only runs handlers does not judge a lapse by its own schedule', async () => {
    const { db, clock, publish, pull, deliveryOf } = await open()
    const app = await openHarness(kind, { db, clock, roles: 'handlers', retry: { schedule: [] } })
    const id = await publish()
    await pull({ lease: '5s' })
    clock.advance('6s')
    await app.drain()
    expect((await deliveryOf(id)).status).not.toBe('failed')
    expect(await pull()).toMatchObject([{ id, attempt: 2 }])
  })

  test('a first lapse costs no wait, and later ones wait by the schedule, with no worker running', async () => {
    const { clock, publish, pull, fateOf } = await open()
    const id = await publish()
    const offeredAt = []
    let minute = 0
    for (; minute < 300 && (await fateOf(id)) === 'pending'; minute++) {
      if ((await pull()).length > 0) offeredAt.push(minute)
      clock.advance('1m')
    }
    expect([offeredAt, await fateOf(id)]).toEqual([[0, 1, 7, 38, 159], 'exhausted'])
  })

  test('a scheduled event comes due with no worker running', async () => {
    const { clock, publish, pull } = await open()
    const id = await publish({ deliverAt: new Date(clock.now() + 60_000) })
    clock.advance('59s')
    expect(await pull()).toEqual([])
    clock.advance('1s')
    expect(await pull()).toMatchObject([{ id, attempt: 1 }])
  })

  test('a receipt that is used again does not make a failing endpoint look well', async () => {
    const { hooks, clock, endpoint, secret, publish, pull } = await open()
    await publish()
    const receipts = receiptsOf(await pull())
    await hooks.ack(secret, { receipts })
    await publish()
    await pull({ lease: '5s' })
    clock.advance('6s')
    await pull()
    const { failingSince } = await hooks.endpoints.get(endpoint.id)
    expect(failingSince).toEqual(expect.any(String))
    expect(await hooks.ack(secret, { receipts })).toEqual({ acked: 0, stale: 1 })
    expect(await hooks.endpoints.get(endpoint.id)).toMatchObject({ failingSince })
  })

  test('nack hands events back, at once or after a delay, and spends no retry', async () => {
    const { hooks, clock, secret, publish, pull, deliveryOf, serve } = await open()
    const id = await publish()
    const receipts = receiptsOf(await pull())
    const { api } = await serve()
    const answer = await api('POST', '/v1/pull/nack', { receipts: [...receipts, 'made up'] }, { key: secret })
    expect(answer.body).toEqual({ nacked: 1, stale: 1 })
    const again = await pull()
    expect(await hooks.nack(secret, { receipts })).toEqual({ nacked: 0, stale: 1 })
    await hooks.nack(secret, { receipts: receiptsOf(again), delay: '10m' })
    clock.advance('599s')
    expect([await pull(), await deliveryOf(id)]).toMatchObject([[], { waitingFor: 'retry', attemptCount: 0 }])
    clock.advance('1s')
    expect(await pull()).toMatchObject([{ id, attempt: 1 }])
  })

  test("extend keeps events longer, and neither call reaches another endpoint's", async () => {
    const { hooks, clock, secret, addEndpoint, publish, pull, serve } = await open()
    const other = await addEndpoint({ kind: 'pull', url: undefined })
    await publish()
    const receipts = receiptsOf(await pull())
    expect(await hooks.extend(other.secret, { receipts, lease: '1s' })).toEqual({ extended: 0, stale: 1 })
    expect(await hooks.nack(other.secret, { receipts })).toEqual({ nacked: 0, stale: 1 })
    const { api } = await serve()
    const answer = await api('POST', '/v1/pull/extend', { receipts, lease: '1h' }, { key: secret })
    expect(answer.body).toEqual({ extended: 1, stale: 0 })
    clock.advance('59m')
    expect(await pull()).toEqual([])
    expect(await hooks.ack(secret, { receipts })).toEqual({ acked: 1, stale: 0 })
    await expect(hooks.extend(secret, { receipts, lease: '13h' })).rejects.toMatchObject({ field: 'lease' })
  })
})
