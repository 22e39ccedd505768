import { expect, test, vi } from 'vitest'
import { onEachDatabase, runSql } from '../support/databases.js'
import { allPages, openWithEndpoint } from '../support/sending.js'

const count = async (db, rows) =>
  Number(Object.values((await runSql(db, `select count(*) from hookwell.${rows}`))[0])[0])

onEachDatabase('large work', (kind) => {
  /** The tenant `acme` with this many endpoints. They are copies of its first, and are never sent to. */
  async function openCrowd(endpoints) {
    const harness = await openWithEndpoint(kind)
    await runSql(
      harness.db,
      `with recursive numbers (n) as (select 2 union all select n + 1 from numbers where n < ${endpoints})
      insert into hookwell.endpoints (id, owner, kind, ordered, settings, inherits_backlog, enabled_at)
      select substr(id, 1, 27) || (10000000 + n), owner, kind, ordered, settings, 0, enabled_at
      from numbers, hookwell.endpoints order by n`,
    )
    const { store } = harness.engine.context
    return {
      ...harness,
      store,
      async fanOut() {
        while ((await store.fanOutStep('tenant:acme')).reached !== undefined);
      },
      /** Moves the whole queue to the history, as if it had been delivered. */
      async finishAll() {
        await runSql(
          harness.db,
          `insert into hookwell.finished (event_id, endpoint, position, attempts, finished_at)
          select event_id, endpoint, position, 1, queued_at from hookwell.queue`,
        )
        await runSql(harness.db, 'delete from hookwell.queue')
      },
      /** How many rows each call of the operation took out of the table. */
      watch(operation, table) {
        const [original, removed] = [store[operation], []]
        vi.spyOn(store, operation).mockImplementation(async (...args) => {
          const before = await count(harness.db, table)
          const result = await original(...args)
          removed.push(before - (await count(harness.db, table)))
          return result
        })
        return removed
      },
    }
  }

  test('a large fan-out commits its events at once, and makes their deliveries in steps that keep the order', async () => {
    const { hooks, db, clock, store, endpoint, addEndpoint, publish, publishMany, watch, fanOut } =
      await openCrowd(100)
    const ids = await publishMany(90)
    ids.push(await publish())
    expect([await count(db, 'events'), await count(db, 'queue')]).toEqual([91, 0])
    await expect(hooks.events.delete(ids[0])).rejects.toMatchObject({ code: 'unfinished_work' })
    clock.advance('31d')
    await store.deleteExpiredEvents(1000, '')
    expect(await hooks.stats()).toMatchObject({ oldestOverdueMs: 31 * 86_400_000 })

    // Neither an endpoint that comes later, nor a later change of types, alters who gets them.
    await addEndpoint()
    const steps = watch('fanOutStep', 'queue')
    await hooks.endpoints.update(endpoint.id, { types: ['other'] })
    await fanOut()
    expect(Math.min(...steps)).toBeGreaterThanOrEqual(-2000)
    expect(await count(db, 'queue')).toBe(9100)
    for (const seq of [1, 100]) {
      const queued = await runSql(
        db,
        `select event_id from hookwell.queue where endpoint = ${seq} order by position`,
      )
      expect(queued.map((row) => row.event_id)).toEqual(ids)
    }
  })

  test('a fan-out makes no second delivery of what a replay has already sent', async () => {
    const { hooks, db, endpoint, publishMany, fanOut, finishAll } = await openCrowd(100)
    await publishMany(50)
    const range = { since: '2020-01-01T00:00:00Z', include: 'all' }
    expect(await hooks.endpoints.replay(endpoint.id, range)).toEqual({ queued: 50 })
    await finishAll()
    await fanOut()
    expect([await count(db, 'finished'), await count(db, 'queue')]).toEqual([50, 4950])
  })

  test('one event for thousands of endpoints is fanned out, expired and erased in parts', async () => {
    const { hooks, db, clock, store, publish, watch, fanOut, finishAll } = await openCrowd(4100)
    const [fanning, expiring, erasing] = [
      watch('fanOutStep', 'queue'),
      watch('deleteExpiredEvents', 'finished'),
      watch('stepJob', 'queue'),
    ]
    await publish()
    await fanOut()
    expect(fanning).toEqual([-2000, -2000, -100, 0])

    await finishAll()
    clock.advance('2s')
    for (let from = ''; from !== undefined; ) from = await store.deleteExpiredEvents(1000, from)
    expect([expiring, await count(db, 'events')]).toEqual([[2000, 2000, 100], 0])

    await publish()
    await fanOut()
    await hooks.tenants.delete('acme')
    expect(erasing.filter(Boolean)).toEqual([2000, 2000, 100])
    expect([await count(db, 'events'), await count(db, `endpoints where owner = 'tenant:acme'`)]).toEqual([
      0, 0,
    ])
  })

  test('retention deletes events 2,000 at a time, which keeps it ahead of a busy publisher', async () => {
    const { clock, store, publishMany, watch } = await openCrowd(2)
    for (const _ of [1, 2, 3]) await publishMany(700, { tenant: 'nobody' })
    const steps = watch('deleteExpiredEvents', 'events')
    clock.advance('2s')
    for (let from = ''; from !== undefined; ) from = await store.deleteExpiredEvents(1000, from)
    expect(steps).toEqual([2000, 100])
  })

  test('enabling gives a deep backlog of retries a fresh schedule in steps', async () => {
    const { hooks, db, endpoint, publishMany, watch } = await openCrowd(2)
    await hooks.endpoints.disable(endpoint.id)
    for (const _ of [1, 2, 3]) await publishMany(1000)
    await runSql(db, 'update hookwell.queue set state = 2, retry_step = 3 where endpoint = 1')
    const steps = watch('stepJob', 'queue where retry_step > 0')
    expect(await hooks.endpoints.enable(endpoint.id)).toMatchObject({ status: 'enabled' })
    expect(steps.filter(Boolean)).toEqual([2000, 1000])
  })

  test("a tenant's log pages through the history of deleted endpoints, whose rows then go with it", async () => {
    const { hooks, db, clock, publish, advance, finishAll } = await openCrowd(70)
    const ids = [await publish(), await publish()]
    await finishAll()
    await runSql(db, `update hookwell.endpoints set deleted_at = ${clock.now()} where seq > 1`)
    const listed = await allPages(hooks.deliveries.list, { tenant: 'acme', limit: 30 })
    expect(listed.map(({ eventId }) => eventId)).toEqual(ids.reverse().flatMap((id) => Array(70).fill(id)))
    expect(new Set(listed.map(({ id }) => id)).size).toBe(140)

    await advance('29d')
    expect(await count(db, 'endpoints')).toBe(70)
    await advance('2d')
    expect(await count(db, 'endpoints')).toBe(1)
  })
})
