import { expect, test } from 'vitest'
import { summarise } from '../../src/stats/counts.js'
import { MAX_KEPT_CELLS, StatsBuffer } from '../../src/telemetry/stats-buffer.js'
import { onEachDatabase, runSql } from '../support/databases.js'
import { manualClock, openHarness } from '../support/harness.js'
import { startReceiver } from '../support/receiver.js'
import { gate, inTurn, openWithEndpoint, refusal } from '../support/sending.js'

const MINUTE = 60_000

onEachDatabase('the figures', (kind) => {
  test('count what happened, overall and by tenant and endpoint', async () => {
    const { hooks, endpoint, addEndpoint, send, advance } = await openWithEndpoint(kind, {
      answer: inTurn(200, 200, 400, 503, 200, 410),
      types: ['order.*'],
    })
    const idle = await addEndpoint({ types: ['none'] })
    await addEndpoint({ tenant: 'globex' })
    for (let count = 0; count < 4; count++) await send()
    await advance('2m')
    await send({ tenant: 'globex' })
    await send({ tenant: 'globex' })

    const acme = await hooks.stats({ tenant: 'acme' })
    expect(acme).toMatchObject({ backlog: 0, held: 0, deadLetters: 1, disabledEndpoints: 0 })
    expect(acme.totals).toMatchObject({
      attempts: 5,
      failedAttempts: 2,
      succeeded: 3,
      failed: 1,
      firstAttemptSuccessRate: 0.5,
      attemptsToSuccess: { 1: 2, 2: 1 },
      attemptDurationMs: { p95: expect.any(Number) },
    })
    expect(await hooks.stats({ endpoint: endpoint.id })).toEqual(acme)
    expect(await hooks.stats({ endpoint: idle.id })).toMatchObject({
      deadLetters: 0,
      totals: { attempts: 0, firstAttemptSuccessRate: null, attemptDurationMs: null },
    })
    expect(await hooks.stats()).toMatchObject({
      held: 1,
      deadLetters: 2,
      disabledEndpoints: 1,
      totals: { attempts: 6, firstAttemptSuccessRate: 0.4, endpointsDisabled: 1 },
    })
    await expect(hooks.stats({ tenant: 'globex', endpoint: idle.id })).rejects.toMatchObject({
      code: 'not_found',
    })
  })

  test('run over time with no gaps, add up over processes, and outlast the events', async () => {
    const clock = manualClock(Date.parse('2026-03-01T12:00:00Z'))
    const options = { clock, retention: '1h' }
    const first = await openWithEndpoint(kind, { options })
    await first.send()
    await first.hooks.close()
    const { hooks, publish, drain, advance } = await openHarness(kind, { db: first.db, ...options })
    for (const wait of ['0s', '2d']) {
      await advance(wait)
      await publish()
      await drain()
    }
    const { series } = await hooks.stats({ since: '2026-03-01T09:00:00Z', interval: '1d' })
    expect(series).toMatchObject([
      { at: '2026-03-01T00:00:00.000Z', succeeded: 2 },
      { at: '2026-03-02T00:00:00.000Z', succeeded: 0 },
      { at: '2026-03-03T00:00:00.000Z', succeeded: 1 },
    ])
    expect((await hooks.stats()).totals.succeeded).toBe(1)
    for (const [field, filter] of [
      ['interval', { interval: '7m' }],
      ['interval', { interval: '5m', since: '2020-01-01T00:00:00Z' }],
      ['since', { since: '2030-01-01T00:00:00Z' }],
    ]) {
      await expect(hooks.stats(filter)).rejects.toMatchObject(refusal(field))
    }
  })

  test('work that nobody takes is overdue, and work that is backing off or held is not', async () => {
    const { db, clock, endpoint, publish, drain } = await openWithEndpoint(kind, {
      answer: { status: 503, headers: { 'retry-after': '3600' } },
    })
    // A process that never delivers, so that what it enables stays untaken.
    const { hooks } = await openHarness(kind, { db, clock })
    const agesAfter = async (wait) => {
      clock.advance(wait)
      const { oldestPendingMs, oldestOverdueMs } = await hooks.stats()
      return [oldestPendingMs / MINUTE, oldestOverdueMs / MINUTE]
    }
    await publish()
    expect(await agesAfter('10m')).toEqual([10, 10])
    await drain()
    expect(await agesAfter('50m')).toEqual([60, 0])
    expect(await agesAfter('15m')).toEqual([75, 5])
    await hooks.endpoints.disable(endpoint.id)
    expect(await agesAfter('1h')).toEqual([0, 0])
    await hooks.endpoints.enable(endpoint.id)
    expect(await agesAfter('1m')).toEqual([136, 1])
  })

  test('work behind an ordered retry is not overdue, whether that waits or is in flight', async () => {
    const held = gate()
    const { hooks, clock, receiver, publishMany, drain } = await openWithEndpoint(kind, {
      answer: 503,
      ordered: true,
      timeout: '1h',
    })
    await publishMany(3)
    await drain()
    clock.advance('30s')
    expect(await hooks.stats()).toMatchObject({ backlog: 3, oldestOverdueMs: 0 })
    receiver.answer = held.answer
    clock.advance('1m')
    const draining = drain()
    await receiver.received(2)
    expect(await hooks.stats()).toMatchObject({ backlog: 3, oldestOverdueMs: 0 })
    held.open()
    await draining
  })

  test('work that a rate limit holds back is overdue only once its turn has come', async () => {
    const { hooks, clock, publishMany, drain } = await openWithEndpoint(kind, { rateLimit: 0.01 })
    await publishMany(3)
    await drain()
    clock.advance('90s')
    expect(await hooks.stats()).toMatchObject({ backlog: 2, oldestOverdueMs: 0 })
    clock.advance('30s')
    expect(await hooks.stats()).toMatchObject({ backlog: 2, oldestOverdueMs: 20_000 })
  })

  test('work behind an endpoint that is timing out is not overdue while that is being tried', async () => {
    const held = gate()
    const { hooks, clock, endpoint, receiver, publishMany, drain } = await openWithEndpoint(kind, {
      answer: held.answer,
      timeout: '1ms',
      retry: { schedule: ['1d'] },
    })
    await publishMany(1)
    await drain()
    await hooks.endpoints.update(endpoint.id, { timeout: '1h', url: `${receiver.url}/patient` })
    await publishMany(3)
    const draining = drain()
    await expect.poll(() => receiver.requests.at(-1)?.path, { timeout: 30_000 }).toBe('/patient')
    clock.advance('10s')
    expect(await hooks.stats()).toMatchObject({ backlog: 4, oldestOverdueMs: 0 })
    held.open()
    await draining
  })

  test('a batch is not overdue while it fills, and is one attempt for all its deliveries', async () => {
    const { hooks, publishMany, advance } = await openWithEndpoint(kind, { batch: { size: 9, wait: '1m' } })
    await publishMany(3)
    await advance('30s')
    expect(await hooks.stats()).toMatchObject({ backlog: 3, oldestOverdueMs: 0 })
    await advance('30s')
    expect((await hooks.stats()).totals).toMatchObject({ attempts: 1, succeeded: 3 })
  })
})

test('durations become a mean and percentiles, and survive a write that fails', async () => {
  const written = []
  const write = inTurn(
    () => Promise.reject(new Error('The database is down')),
    async ({ counters }) => void written.push(...counters),
  )
  const stats = new StatsBuffer(
    manualClock(),
    (counts) => write()(counts),
    () => {},
  )
  for (const durationMs of [...Array(18).fill(20), 200, 9440]) {
    stats.attempt({ owner: 'tenant:acme', endpoint: 1, deliveries: 1, number: 1, durationMs, error: null })
  }
  await stats.flush()
  await stats.flush()
  expect(summarise(written).attemptDurationMs).toEqual({ mean: 500, p50: 25, p95: 250, p99: 10_000 })
})

test('counts that cannot be stored are reported, and are stored once they can be', async () => {
  const heard = []
  const { hooks, db, logs, publish, drain } = await openHarness('sqlite', {
    onError: (_, { during }) => heard.push(during),
  })
  await hooks.endpoints.create({ tenant: 'acme', url: (await startReceiver()).url })
  await runSql(
    db,
    "create trigger refuse before insert on hookwell.counters begin select raise(abort, 'no room'); end",
  )
  await publish()
  await drain()
  await hooks.stats()
  expect(heard).toEqual(['store the stats'])
  expect(logs).toMatchObject([
    { message: 'could not store the stats', cause: expect.stringContaining('no room') },
  ])
  await runSql(db, 'drop trigger refuse')
  expect((await hooks.stats()).totals).toMatchObject({ succeeded: 1 })
})

test('past the limit on counts that wait, the oldest are dropped and that is reported', async () => {
  const [clock, endpoints, reported] = [manualClock(), new Set(), []]
  const write = inTurn(
    () => Promise.reject(new Error('The database is down')),
    async ({ counters }) => {
      for (const { endpoint } of counters) endpoints.add(endpoint)
    },
  )
  const stats = new StatsBuffer(
    clock,
    (counts) => write()(counts),
    (_, during) => reported.push(during),
  )
  stats.disabled('tenant:acme', 1)
  clock.advance('5m')
  for (let more = 0; more < MAX_KEPT_CELLS; more++) stats.disabled('tenant:acme', 2 + more)
  await stats.flush()
  await stats.flush()
  expect([endpoints.size, endpoints.has(1)]).toEqual([MAX_KEPT_CELLS, false])
  expect(reported).toEqual(['store the stats', 'keep the stats'])
})
