import { expect, test, vi } from 'vitest'
import { rawJson } from '../../../src/index.js'
import { deferred } from '../../support/callers.js'
import { onEachDatabase } from '../../support/databases.js'
import { openHarness } from '../../support/harness.js'
import { named, openRouting } from '../../support/routing.js'
import { times } from '../../support/sending.js'

const namesOf = (pulled) => pulled.map(({ body }) => JSON.parse(body).data)

onEachDatabase('pull endpoints', (kind) => {
  async function open(fields) {
    const harness = await openRouting(kind, { kind: 'pull', url: undefined, ...fields })
    const { hooks, endpoint } = harness
    const pull = async (input) => (await hooks.pull(endpoint.secret, input)).data
    const ack = (pulled) => hooks.ack(endpoint.secret, { receipts: pulled.map(({ receipt }) => receipt) })
    /** Pulls and acknowledges, and returns the `data` of each event. */
    async function take(input) {
      const pulled = await pull(input)
      await ack(pulled)
      return namesOf(pulled)
    }
    /** Starts a pull, and returns it as `answer` once it is waiting. */
    async function startWaiting(options) {
      const waiters = harness.engine.worker.pullWaiters
      const waiting = deferred()
      const spy = vi.spyOn(waiters, 'wait').mockImplementation((...args) => {
        spy.mockRestore()
        waiting.resolve()
        return waiters.wait(...args)
      })
      const answer = hooks.pull(endpoint.secret, { wait: '30s' }, options).catch((error) => error)
      await waiting.promise
      return { answer }
    }
    return { ...harness, pull, ack, take, startWaiting }
  }

  test('the secret opens two routes, for its own endpoint, until it is rotated', async () => {
    const { hooks, endpoint, addEndpoint, publish, publishMany, serve, clock, drain, deliveryOf } =
      await open({ concurrency: 1 })
    const { api } = await serve()
    const call = (path, body, key = endpoint.secret) => api('POST', `/v1/${path}`, body, { key })
    const other = (await api('POST', '/v1/endpoints', { tenant: 'acme', kind: 'pull' })).body
    const id = await publish({ data: rawJson('9007199254740993') })
    await publishMany(14)
    await drain()
    const { data } = (await call('pull')).body
    expect(data).toHaveLength(10)
    expect(data[0]).toMatchObject({
      id,
      type: 'order.paid',
      attempt: 1,
      body: (await hooks.events.get(id)).body,
    })

    const { receipt } = data[0]
    const forged = [receipt.replace(/\.\d+/, '.1'), receipt.replace(/\.\d+/, '.0'), 'nonsense']
    expect((await call('pull/ack', { receipts: forged })).body).toEqual({ acked: 0, stale: 3 })
    expect((await call('pull/ack', { receipts: [receipt] }, other.secret)).body).toEqual({
      acked: 0,
      stale: 1,
    })
    expect((await call('pull/ack', { receipts: [receipt, receipt] })).body).toEqual({ acked: 1, stale: 0 })
    expect((await call('pull/ack', { receipts: [receipt] })).body).toEqual({ acked: 0, stale: 1 })
    expect(await deliveryOf(id, endpoint.id)).toMatchObject({
      status: 'succeeded',
      attempts: [{ number: 1, error: null }],
    })
    expect(await deliveryOf(id, other.id)).toMatchObject({ status: 'pending' })

    const { secret } = await hooks.endpoints.rotateSecret(endpoint.id, { overlap: '10s' })
    const ofUrl = await addEndpoint({ kind: 'url' })
    for (const [path, body, key, status] of [
      ['pull', { max: 1 }, endpoint.secret, 200],
      ['pull', { max: 101 }, secret, 400],
      ['pull', { wait: '31s' }, secret, 400],
      ['pull', {}, secret.replace(endpoint.id.slice(3), other.id.slice(3)), 401],
      ['pull', {}, ofUrl.secret, 401],
      ['events', { tenant: 'acme', type: 'a', data: 1 }, secret, 403],
    ])
      expect((await call(path, body, key)).status, JSON.stringify(body)).toBe(status)
    expect((await api('GET', '/v1/events', undefined, { key: secret })).status).toBe(403)
    expect((await api('POST', '/v1/pull', {})).status).toBe(403)
    clock.advance('11s')
    expect((await call('pull')).status).toBe(401)
    expect((await call('pull', {}, secret)).body.data).toHaveLength(4)
    await hooks.endpoints.disable(endpoint.id)
    expect((await call('pull', {}, secret)).status).toBe(409)
    await hooks.endpoints.delete(endpoint.id)
    expect((await call('pull', {}, secret)).status).toBe(401)
  })

  test('an ended lease spends a retry and disables nothing, and waiting is not overdue until hold-for', async () => {
    const { hooks, endpoint, publishAll, pull, ack, take, clock, advance, deliveryOf, fatesOf, now } =
      await open({ retry: { schedule: ['1h'] } })
    const since = now()
    const ids = await publishAll(named('a1 a2 a3 a4'))
    const first = await pull({ lease: '2h' })
    clock.advance('119m')
    expect(await pull()).toEqual([])
    clock.advance('1m')
    expect(await pull()).toMatchObject(ids.map((id) => ({ id, attempt: 2 })))
    expect(await ack(first)).toEqual({ acked: 0, stale: 4 })
    await advance('1m')
    expect(await deliveryOf(ids[0])).toMatchObject({
      failedReason: 'exhausted',
      attempts: times(2, () => ({ error: 'timeout' })),
    })
    expect(await hooks.endpoints.get(endpoint.id)).toMatchObject({ status: 'enabled' })
    expect((await hooks.stats()).totals).toMatchObject({ attempts: 8, failedAttempts: 8, failed: 4 })

    expect(await hooks.endpoints.replay(endpoint.id, { since })).toEqual({ queued: 4 })
    await advance('6d')
    expect(await hooks.stats()).toMatchObject({ backlog: 4, oldestOverdueMs: 0 })
    expect(await take({ max: 2 })).toEqual(['a1', 'a2'])
    await advance('25h')
    expect(await fatesOf(ids)).toEqual(['succeeded', 'succeeded', 'held_expired', 'held_expired'])
  })

  test('what a pull has leased reaches the caller, even if looking for more fails', async () => {
    const { engine, publishAll, pull } = await open({ filter: { data: 'a1' } })
    await publishAll(named('a1 a2'))
    const { store } = engine.context
    const { endpointsToPull } = store
    vi.spyOn(store, 'endpointsToPull')
      .mockImplementationOnce(endpointsToPull)
      .mockRejectedValueOnce(new Error('The database has gone'))
    expect(namesOf(await pull())).toEqual(['a1'])
    expect(store.endpointsToPull).toHaveBeenCalledTimes(2)
  })

  test('filters, order and rates work as for a URL', async () => {
    const { hooks, endpoint, publishAll, pull, ack, take, clock, advance, fateOf, inHours } = await open({
      filter: { data: { $nin: ['a1', 'b2'] } },
      ordered: true,
    })
    const [a1] = await publishAll(named('a1 a2 b1 b2 a3 b3'))
    expect(namesOf(await pull())).toEqual(['a2'])
    expect([await pull(), await fateOf(a1)]).toEqual([[], 'filtered'])
    clock.advance('1m')
    await hooks.endpoints.update(endpoint.id, { ordered: false, orderBy: 'subject' })
    const [a2, b1] = await pull()
    await ack([b1])
    expect([namesOf([a2, b1]), await take()]).toEqual([['a2', 'b1'], ['b3']])
    await ack([a2])
    expect(await take()).toEqual(['a3'])

    await publishAll(named('c1 c2').map((event) => ({ ...event, deliverAt: inHours(1) })))
    await hooks.endpoints.update(endpoint.id, { orderBy: null, rateLimit: 0.1 })
    await advance('1h')
    expect([await take(), await take()]).toEqual([['c1'], []])
    clock.advance('10s')
    expect(await take()).toEqual(['c2'])
  })

  test('a wait ends with work from any process, its time, the caller leaving, a disabling or a shutdown', async () => {
    const { hooks, endpoint, db, clock, publish, pull, startWaiting } = await open()
    const elsewhere = await openHarness(kind, { db, clock })
    for (const publishOne of [publish, elsewhere.publish]) {
      const { answer } = await startWaiting()
      const id = await publishOne()
      expect(await answer).toMatchObject({ data: [{ id }] })
    }
    expect(await pull({ wait: '20ms' })).toEqual([])
    const leaving = new AbortController()
    for (const [cause, expected, options] of [
      [() => leaving.abort(), { data: [] }, { signal: leaving.signal }],
      [() => clock.advance('1m'), { data: [{ attempt: 2 }, { attempt: 2 }] }],
      [() => elsewhere.hooks.endpoints.disable(endpoint.id), { code: 'conflict' }],
      [() => hooks.close(), { data: [] }],
    ]) {
      await hooks.endpoints.enable(endpoint.id)
      const { answer } = await startWaiting(options)
      await cause()
      expect(await answer).toMatchObject(expected)
    }
  })

  test('callers that pull together each get their share, and never the same event', async () => {
    const { endpoint, db, clock, publishMany, pull } = await open()
    const { hooks } = await openHarness(kind, { db, clock })
    const ids = await publishMany(60)
    const pulls = times(3, () => [pull(), hooks.pull(endpoint.secret).then(({ data }) => data)])
    const pulled = await Promise.all(pulls.flat())
    expect(
      pulled
        .flat()
        .map(({ id }) => id)
        .sort(),
    ).toEqual(ids)
  })
})
