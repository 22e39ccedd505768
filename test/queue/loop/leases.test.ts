import { expect, test } from 'vitest'
import { onEachDatabase, runSql } from '../../support/databases.js'
import { openHarness } from '../../support/harness.js'

const ATTEMPT = { startedAt: 0, durationMs: 1, url: null, statusCode: 200, response: '' }
const FAILURE = { ...ATTEMPT, statusCode: 410, error: 'http_status' }
const RECOVERY = { defaultRetries: 4 }
const REQUEST = {
  endpoint: 1,
  version: 1,
  cap: 4,
  ahead: 0,
  limit: 100,
  maxBytes: 1e6,
  ordered: false,
  batched: false,
  gapMs: 0,
}

onEachDatabase('leases', (kind) => {
  async function withQueue(events, tenants = ['acme']) {
    const harness = await openHarness(kind)
    for (const tenant of tenants) {
      await harness.hooks.endpoints.create({ tenant, url: 'http://127.0.0.1:1/' })
      await Promise.all(Array.from({ length: events }, () => harness.publish({ tenant })))
    }
    const { store } = harness.engine.context
    let tokens = 0
    const round = (worker, outcomes, requests) =>
      store.completeAndClaim({ worker, lease: ++tokens, leaseMs: 20_000, outcomes, requests, maxBytes: 1e6 })
    return {
      ...harness,
      store,
      round,
      succeed: (leases) =>
        round(
          0,
          leases.map((lease) => ({
            ...lease,
            attempt: { ...ATTEMPT, error: null },
            next: { kind: 'succeeded' },
          })),
          [],
        ),
      async claim(worker, want = {}) {
        const { claims } = await round(worker, [], [{ ...REQUEST, ...want }])
        return claims.map(({ eventId, endpoint, lease }) => ({ eventId, endpoint, lease }))
      },
    }
  }

  test('workers that claim at the same moment get the cap between them', async () => {
    const { claim, succeed } = await withQueue(40)
    for (let round = 0; round < 10; round++) {
      const claimed = (await Promise.all([1, 2, 3, 4, 5, 6].map((worker) => claim(worker)))).flat()
      expect(new Set(claimed.map(({ eventId }) => eventId)).size).toBe(4)
      expect(claimed).toHaveLength(4)
      await succeed(claimed)
    }
  })

  test('a worker may claim ahead only while no other holds a lease', async () => {
    const { claim, succeed } = await withQueue(40)
    const first = await claim(1, { ahead: 6 })
    expect(first).toHaveLength(10)
    expect(await claim(2, { ahead: 20 })).toEqual([])
    await succeed(first.slice(1))
    expect(await claim(2, { ahead: 20 })).toHaveLength(3)
    expect(await claim(1, { ahead: 20 })).toEqual([])
  })

  test('a renewed lease is kept, and one that is not is taken back with none of its schedule used', async () => {
    const { store, db, clock, claim } = await withQueue(2)
    const [kept, dropped] = await claim(1)
    clock.advance('19s')
    expect(await store.recoverExpiredLeases(RECOVERY)).toEqual([])
    await store.renewLeases([kept], 20_000)
    clock.advance('1s')
    expect(await store.recoverExpiredLeases(RECOVERY)).toMatchObject([dropped])
    expect(await store.renewLeases([kept, dropped], 20_000)).toEqual([1])
    expect(
      await runSql(db, 'select event_id, attempts, retry_step from hookwell.queue where state = 0'),
    ).toEqual([{ event_id: dropped.eventId, attempts: 1, retry_step: 0 }])
  })

  test('a stale lease changes nothing, before, during or after the next attempt', async () => {
    const { store, db, clock, claim, succeed, round } = await withQueue(1)
    const [stale] = await claim(1)
    const everything = () =>
      Promise.all(
        ['queue', 'finished', 'attempts', 'endpoints', 'events'].map((name) =>
          runSql(db, `select * from hookwell.${name}`),
        ),
      )
    async function expectNoEffect() {
      const before = await everything()
      await succeed([stale])
      const disable = { reason: 'gone', failures: 0, failingForMs: 0 }
      for (const outcome of [
        { attempt: { ...ATTEMPT, error: null }, next: { kind: 'succeeded' } },
        { attempt: FAILURE, next: { kind: 'failed', reason: 'rejected' }, disable },
        { attempt: FAILURE, next: { kind: 'retry', waitMs: 1000 } },
        { attempt: null, next: { kind: 'released', interruptions: null } },
      ])
        await store.recordOutcomes([{ ...stale, ...outcome }])
      await round(0, [{ ...stale, attempt: FAILURE, next: { kind: 'retry', waitMs: 1000 } }], [])
      expect(await store.renewLeases([stale], 60_000)).toEqual([0])
      expect(await store.markRunningAlone(stale)).toBe(false)
      expect(await everything()).toEqual(before)
    }

    clock.advance('20s')
    await store.recoverExpiredLeases(RECOVERY)
    await expectNoEffect()
    const current = await claim(2)
    await expectNoEffect()
    await succeed(current)
    await expectNoEffect()
  })

  test('outcomes for the same endpoints in opposite orders are all counted', async () => {
    const { store, db, claim } = await withQueue(4, ['a', 'b', 'c'])
    const byEndpoint = [await claim(1), await claim(1, { endpoint: 2 }), await claim(1, { endpoint: 3 })]
    const failed = { attempt: FAILURE, next: { kind: 'failed', reason: 'rejected' } }
    await Promise.all(
      [0, 1, 2, 3].map((index) => {
        const outcomes = byEndpoint.map((leases) => ({ ...leases[index], ...failed }))
        return store.recordOutcomes(index % 2 ? outcomes.reverse() : outcomes)
      }),
    )
    const counts = await runSql(db, 'select failure_count from hookwell.endpoints')
    expect(counts.map((row) => Number(row.failure_count))).toEqual([4, 4, 4])
  })
})
