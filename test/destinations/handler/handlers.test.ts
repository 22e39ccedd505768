import { once } from 'node:events'
import { expect, test } from 'vitest'
import { HookwellError } from '../../../src/index.js'
import { deferred, eventually, receiveFromShop, SHOP } from '../../support/callers.js'
import { onEachDatabase, runSql } from '../../support/databases.js'
import { openHarness } from '../../support/harness.js'

const BILLING = { source: 'shop', name: 'billing' }
const HOUR = 3_600_000

onEachDatabase('handlers', (kind) => {
  async function withShop(options = {}) {
    const harness = await openHarness(kind, options)
    await harness.hooks.sources.put('shop', SHOP)
    return { ...harness, receive: (key, type) => receiveFromShop(harness, key, type) }
  }

  test('one that throws waits from 5 s to 6 h for about three days, fails, and can be replayed', async () => {
    const { hooks, clock, receive, drain, advance, deliveryOf } = await withShop()
    const attempts = []
    let broken = true
    hooks.handle(BILLING, (_, { attempt }) => {
      attempts.push(attempt)
      if (broken) throw new Error('no such account\0')
    })
    const began = clock.now()
    const id = await receive('a')
    await drain()
    for (let step = 0; (await deliveryOf(id)).status === 'pending'; step++) {
      const wait = Date.parse((await deliveryOf(id)).nextAttemptAt) - clock.now()
      const scheduled = Math.min(5000 * 2 ** step, 6 * HOUR)
      expect(wait).toBeGreaterThanOrEqual(scheduled)
      expect(wait).toBeLessThanOrEqual(Math.ceil(scheduled * 1.1))
      await advance(wait)
    }
    expect(Math.round((clock.now() - began) / (24 * HOUR))).toBe(3)
    const dead = await deliveryOf(id)
    expect(dead).toMatchObject({ status: 'failed', failedReason: 'exhausted' })
    expect(dead.attempts[0]).toMatchObject({
      error: 'handler_error',
      response: expect.stringMatching(/^Error: no such account\ufffd\n +at /),
    })
    expect(await hooks.endpoints.get(dead.endpointId)).toMatchObject({ status: 'enabled' })

    broken = false
    expect(await hooks.endpoints.replay(dead.endpointId, { since: new Date(began) })).toEqual({ queued: 1 })
    await drain()
    expect(await deliveryOf(id)).toMatchObject({ status: 'succeeded' })
    expect(attempts).toEqual(Array.from({ length: dead.attemptCount + 1 }, (_, index) => index + 1))
  })

  test('do_not_retry fails at once, and anything else that is thrown is retried', async () => {
    const { hooks, receive, drain, deliveryOf } = await withShop()
    const thrown = {
      final: new HookwellError('do_not_retry', 'No account'),
      none: undefined,
      odd: Object.create(null),
    }
    hooks.handle(BILLING, ({ key }) => Promise.reject(thrown[key]))
    const ids = await Promise.all(Object.keys(thrown).map((key) => receive(key)))
    await drain()
    expect(await Promise.all(ids.map((id) => deliveryOf(id)))).toMatchObject([
      { status: 'failed', failedReason: 'rejected', attempts: [{ response: 'No account' }] },
      { status: 'pending', lastError: 'handler_error' },
      { status: 'pending', lastError: 'handler_error' },
    ])
  })

  test.each([
    [undefined, '5m'],
    ['20s', '20s'],
  ])('with handlerTimeout %s, a handler has %s', async (handlerTimeout, timeout) => {
    const { hooks, drain } = await withShop({ handlerTimeout })
    hooks.handle(BILLING, () => {})
    await drain()
    expect((await hooks.endpoints.list()).data).toMatchObject([{ kind: 'handler', name: 'billing', timeout }])
  })

  test('a timeout aborts the signal, and the event is tried again', async () => {
    const { hooks, receive, drain, advance, deliveryOf } = await withShop()
    const signals = []
    hooks.handle({ ...BILLING, timeout: '20ms' }, (_, { attempt, signal }) => {
      signals.push(signal)
      return attempt === 1 ? once(signal, 'abort') : undefined
    })
    const id = await receive('a')
    await drain()
    await advance('6s')
    expect(signals.map((signal) => signal.reason?.name)).toEqual(['TimeoutError', undefined])
    expect(await deliveryOf(id)).toMatchObject({ attempts: [{ error: 'timeout' }, { error: null }] })
  })

  test('closing aborts the signal, and the next process goes on at once', async () => {
    const first = await withShop()
    const started = deferred()
    first.hooks.handle({ ...BILLING, retry: { schedule: [] } }, (_, { signal }) => {
      started.resolve(signal)
      return new Promise(() => {})
    })
    await first.hooks.start()
    const id = await first.receive('a')
    const signal = await started.promise
    await first.hooks.close()
    expect(signal.aborted).toBe(true)

    const { hooks, drain, deliveryOf } = await withShop({ db: first.db, clock: first.clock })
    hooks.handle(BILLING, () => {})
    await drain()
    expect(await deliveryOf(id)).toMatchObject({ attempts: [{ error: 'interrupted' }, { error: null }] })
  })

  test('one that outlasts its lease keeps it, and is told when it is lost', async () => {
    const { hooks, db, clock, receive } = await withShop({ lease: '1s' })
    const started = deferred()
    hooks.handle(BILLING, (_, { signal }) => {
      started.resolve(signal)
      return once(signal, 'abort')
    })
    await hooks.start()
    await receive('a')
    const signal = await started.promise
    clock.advance('1h')
    const leaseUntil = async () =>
      Number((await runSql(db, 'select lease_until from hookwell.queue'))[0].lease_until)
    await eventually(leaseUntil).toBe(clock.now() + 1000)
    expect(signal.aborted).toBe(false)
    await runSql(db, 'update hookwell.queue set lease = 1')
    await eventually(() => signal.reason?.message).toContain('lease was lost')
  })

  test('only a process that has a handler claims its work', async () => {
    const owner = await withShop()
    const handled = []
    owner.hooks.handle(BILLING, ({ id }) => handled.push(id))
    await owner.drain()
    const other = await withShop({ db: owner.db, clock: owner.clock })
    const id = await other.receive('a')
    await other.drain()
    expect(await other.deliveryOf(id)).toMatchObject({ status: 'pending', attempts: [] })
    await owner.drain()
    expect(handled).toEqual([id])
  })

  test('earlier events go to all of the first handlers, and a later one begins at its creation', async () => {
    const first = await withShop()
    const handled = []
    const note = (name) => (event) => handled.push(`${name} ${event.key}`)
    await first.receive('a', 'invoice.paid')
    await first.receive('b', 'user.created')
    first.hooks.handle({ ...BILLING, types: ['invoice.*'] }, note('billing'))
    first.hooks.handle({ source: 'shop', name: 'audit' }, note('audit'))
    await first.drain()
    expect(handled.splice(0).sort()).toEqual(['audit a', 'audit b', 'billing a'])

    const later = await withShop({ db: first.db, clock: first.clock })
    later.hooks.handle({ source: 'shop', name: 'search' }, note('search'))
    await later.drain()
    const { endpointId } = await later.deliveryOf(await later.receive('c'))
    await later.drain()
    expect(handled.splice(0)).toEqual(['search c'])
    await later.hooks.endpoints.replay(endpointId, { since: new Date(0), include: 'missing' })
    await later.drain()
    expect(handled.sort()).toEqual(['search a', 'search b'])
  })

  test('processes that start together share one endpoint, with the options in their code', async () => {
    const { hooks, db, clock, drain } = await withShop()
    hooks.handle({ ...BILLING, types: ['invoice.*'] }, () => {})
    await drain()
    const processes = await Promise.all(Array.from({ length: 6 }, () => openHarness(kind, { db, clock })))
    for (const each of processes) each.hooks.handle({ ...BILLING, concurrency: 2 }, () => {})
    await Promise.all(processes.map((each) => each.hooks.start()))
    expect((await hooks.endpoints.list()).data).toMatchObject([
      { kind: 'handler', types: null, concurrency: 2 },
    ])
  })

  test('a handler that could never run is refused, and a failed start can be made again', async () => {
    const { hooks } = await openHarness(kind)
    hooks.handle(BILLING, () => {})
    expect(() => hooks.handle(BILLING, () => {})).toThrow('already has a handler')
    await expect(hooks.start()).rejects.toThrow('There is no source "shop"')
    await hooks.sources.put('shop', SHOP)
    hooks.handle({ source: 'shop', name: 'audit' }, () => {})
    const starting = hooks.start()
    expect(() => hooks.handle({ source: 'shop', name: 'late' }, () => {})).toThrow('before start()')
    await starting
    expect((await hooks.endpoints.list()).data).toHaveLength(2)
  })
})
