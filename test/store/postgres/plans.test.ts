import { expect, test } from 'vitest'
import { eventually } from '../../support/callers.js'
import { freshDatabase, onPostgres, runSql } from '../../support/databases.js'
import { openHarness } from '../../support/harness.js'
import { meteredPool } from '../../support/metered-pool.js'
import { startReceiver } from '../../support/receiver.js'

const BACKLOG = 30_000
/** Any scan of the backlog reads at least BACKLOG rows. */
const MOST_ROWS_READ = 1000

/** The backlog is nearly all one endpoint's: ready, with a fifth of it waiting for a retry. */
const BURST = `
  insert into hookwell.events (id, owner, type, key, body)
  select 'evt_' || lpad(to_hex(n), 32, '0'), 'tenant:acme', 'order.paid', n, '' from generate_series(1, ${BACKLOG}) as n;
  insert into hookwell.queue (event_id, endpoint, queued_at, due_at, state)
  select 'evt_' || lpad(to_hex(n), 32, '0'), 1, 0, 1e15, case when n % 5 = 0 then 2 else 0 end
  from generate_series(1, ${BACKLOG}) as n;`

/** Every step of a delivery's life, through the store, for the dominant endpoint and for a quiet one. */
async function exercise({ engine, publish, clock }) {
  const { store } = engine.context
  const attempt = { startedAt: 0, durationMs: 1, url: null, statusCode: 200, error: null, response: '' }
  for (const [endpoint, tenant] of [
    [1, 'acme'],
    [2, 'globex'],
  ]) {
    await Promise.all([1, 2, 3].map((n) => publish({ tenant, key: `${clock.now()}-${n}` })))
    await publish({ tenant, key: `${clock.now()}-1` })
    await store.surveyQueue(0)
    const request = {
      endpoint,
      version: 1,
      cap: 4,
      ahead: 0,
      limit: 4,
      maxBytes: 1e6,
      batched: false,
      gapMs: 0,
    }
    const round = (fields) =>
      store.completeAndClaim({
        worker: 1,
        lease: 7,
        leaseMs: 1000,
        outcomes: [],
        requests: [],
        maxBytes: 1e6,
        ...fields,
      })
    const succeeded = ({ eventId, lease }) => ({
      eventId,
      endpoint,
      lease,
      attempt,
      next: { kind: 'succeeded' },
    })
    const { claims } = await round({ requests: [{ ...request, limit: 3, ordered: endpoint === 2 }] })
    const leases = claims.map(({ eventId, lease }) => ({ eventId, endpoint, lease }))
    expect(await store.renewLeases(leases, 1000)).toEqual([])
    await round({ outcomes: [succeeded(leases[0])] })
    await store.recordOutcomes([
      {
        ...leases[1],
        attempt: { ...attempt, error: 'timeout' },
        next: { kind: 'released', interruptions: null },
      },
    ])
    clock.advance('2s')
    expect(await store.recoverExpiredLeases({ defaultRetries: 4 })).toMatchObject([{ endpoint }])
    const again = await round({ requests: [{ ...request, limit: 1, ordered: false }] })
    const retry = { attempt: { ...attempt, error: 'http_status' }, next: { kind: 'retry', waitMs: 1 } }
    await round({ outcomes: [{ ...succeeded(again.claims[0]), ...retry }] })
    clock.advance('1s')
    await store.readyDueRetries()
    const rest = await round({ requests: [{ ...request, limit: 3, ordered: false }] })
    await round({ outcomes: rest.claims.map(succeeded) })
  }
}

onPostgres('the queue after a burst', () => {
  test.each([
    ['a new queue', 'select', 'select'],
    ['an empty, analysed queue', 'analyze', 'select'],
    ['an empty, vacuumed queue', 'vacuum analyze', 'select'],
    ['a queue that one endpoint dominates', 'select', 'analyze'],
  ])('plans made on %s read no backlog', async (_, beforePlanning, afterBurst) => {
    const url = await freshDatabase('postgres')
    const { pool, statements } = meteredPool(url)
    const harness = await openHarness('postgres', { db: pool })
    await runSql(url, 'alter table hookwell.queue set (autovacuum_enabled = false)')
    for (const tenant of ['acme', 'globex'])
      await harness.hooks.endpoints.create({ tenant, url: 'http://127.0.0.1:1/' })
    await exercise(harness)
    await runSql(url, beforePlanning)
    await exercise(harness)

    await runSql(url, BURST + afterBurst)
    statements.length = 0
    await exercise(harness)
    expect(statements.some(({ text, rows }) => text.includes('complete_and_claim') && rows > 0)).toBe(true)
    expect(statements.filter(({ rows }) => rows > MOST_ROWS_READ)).toEqual([])
  })

  test('maintenance vacuums its dead rows away', async () => {
    const { hooks, db, drain } = await openHarness('postgres', { db: await freshDatabase('postgres') })
    await hooks.endpoints.create({ tenant: 'acme', url: (await startReceiver()).url })
    await runSql(db, 'alter table hookwell.queue set (autovacuum_enabled = false)')
    await runSql(db, `${BURST.slice(BURST.indexOf('insert into hookwell.queue'))} delete from hookwell.queue`)
    const statistics = () =>
      runSql(db, `select n_dead_tup, vacuum_count from pg_stat_user_tables where relname = 'queue'`)
    await eventually(statistics).toEqual([{ n_dead_tup: String(BACKLOG), vacuum_count: '0' }])
    await drain()
    await eventually(statistics).toMatchObject([{ vacuum_count: '1' }])
  })
})
