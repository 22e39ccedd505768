import { expect, test } from 'vitest'
import { deferred, eventually, ORDER_PAID } from '../support/callers.js'
import { onEachDatabase, runSql } from '../support/databases.js'
import { openHarness } from '../support/harness.js'
import { serveProcess } from '../support/programs.js'
import { hang, startReceiver } from '../support/receiver.js'

onEachDatabase('real processes', (kind) => {
  test('three of them deliver each event exactly once, and never more at a time than the cap', async () => {
    const { hooks, db } = await openHarness(kind, { clock: null })
    const servers = await Promise.all([1, 2, 3].map(() => serveProcess({ db, lease: '1m' })))
    // The fast one is claimed ahead for. The other answers only when it is full, so any excess would show.
    const fast = await startReceiver(() => new Promise((resolve) => setImmediate(resolve, 200)))
    const waiting = []
    const full = await startReceiver(
      () =>
        new Promise((resolve) => {
          if (waiting.push(resolve) % 3 === 0)
            for (const answer of waiting.slice(-3)) setImmediate(answer, 200)
        }),
    )
    await hooks.endpoints.create({ tenant: 'acme', url: fast.url })
    await hooks.endpoints.create({ tenant: 'acme', url: full.url, concurrency: 3, types: ['rare'] })

    const ids = []
    const events = Array.from({ length: 100 }, (_, index) => ({
      ...ORDER_PAID,
      type: index < 10 ? 'rare' : 'usual',
    }))
    const publishThrough = async ({ api }) => {
      for (let batch = 0; batch < 5; batch++)
        ids.push(...(await api('POST', '/v1/events/batch', { events })).body.data.map(({ id }) => id))
    }
    await Promise.all(servers.map(publishThrough))
    await Promise.all([fast.received(1500), full.received(150)])
    await eventually(() => runSql(db, 'select event_id from hookwell.queue')).toEqual([])
    expect(fast.ids().sort()).toEqual(ids.sort())
    expect([full.requests.length, new Set(full.ids()).size]).toEqual([150, 150])
    expect(fast.mostAtOnce).toBeLessThanOrEqual(4)
    expect(full.mostAtOnce).toBe(3)
  }, 120_000)

  test('SIGTERM lets attempts finish, starts no more, and leaves no lease behind', async () => {
    const { hooks, db, publish, deliveryOf } = await openHarness(kind, { clock: null })
    const answer = deferred()
    const receiver = await startReceiver(() => answer.promise)
    await hooks.endpoints.create({ tenant: 'acme', url: receiver.url, concurrency: 1, timeout: '2m' })
    const ids = [await publish(), await publish()]
    const server = await serveProcess({ db, 'shutdown-timeout': '2m' })
    await receiver.received(1)
    const stopped = server.stop('SIGTERM')
    await eventually(() => [...server.stdout, ...server.stderr].join()).toContain('shutting down')
    answer.resolve(200)
    expect(await stopped).toBe(0)
    expect(await deliveryOf(ids[0])).toMatchObject({ status: 'succeeded', attemptCount: 1 })
    expect(await runSql(db, 'select event_id, state, attempts from hookwell.queue')).toEqual([
      { event_id: ids[1], state: 0, attempts: 0 },
    ])
  })

  test.each([
    ['SIGTERM', 0],
    ['SIGKILL', 'SIGKILL'],
  ])(
    'an attempt that %s cuts short is made again within 30 s, and costs the endpoint nothing',
    async (signal, exit) => {
      const { hooks, db, clock, publish, drain, deliveryOf, logs } = await openHarness(kind)
      const receiver = await startReceiver(hang)
      await hooks.endpoints.create({
        tenant: 'acme',
        url: receiver.url,
        retry: { schedule: [] },
        timeout: '2m',
      })
      const id = await publish()
      const server = await serveProcess({ db, 'shutdown-timeout': '0s' })
      await receiver.received(1)
      expect(await server.stop(signal)).toBe(exit)

      receiver.answer = 200
      clock.advance(Date.now() - clock.now() + 29_000)
      await drain()
      expect(await deliveryOf(id)).toMatchObject({
        status: 'succeeded',
        attempts: [{ error: 'interrupted' }, { error: null }],
      })
      const lines = [...server.stderr.map((line) => JSON.parse(line)), ...logs]
      expect(lines.filter(({ error }) => error === 'interrupted')).toHaveLength(1)
    },
  )
})
