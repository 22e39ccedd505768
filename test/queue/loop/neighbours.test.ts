import { expect, test, vi } from 'vitest'
import { AttemptRunner } from '../../../src/queue/loop/attempt-runner.js'
import { Lane } from '../../../src/queue/loop/lane.js'
import { LeaseTracker } from '../../../src/queue/loop/lease-tracker.js'
import { onEachDatabase } from '../../support/databases.js'
import { openHarness } from '../../support/harness.js'
import { startReceiver } from '../../support/receiver.js'
import { eventually, gate, openWithEndpoint, times } from '../../support/sending.js'

onEachDatabase('a process that tenants share', (kind) => {
  async function expectToServeBystander({ hooks, publish }) {
    const bystander = await startReceiver()
    await hooks.endpoints.create({ tenant: 'bystander', url: bystander.url })
    for (const count of [1, 2, 3]) {
      await publish({ tenant: 'bystander' })
      await bystander.received(count)
    }
  }

  test.each([
    ['one tenant', () => 'acme'],
    ['many tenants', (n) => `slow${n}`],
  ])('serves a newcomer while the slow endpoints of %s want every slot', async (_, tenantOf) => {
    const slow = gate()
    const harness = await openWithEndpoint(kind, {
      answer: slow.answer,
      options: { slots: 200, timeout: '1h' },
    })
    await Promise.all(times(60, (n) => harness.addEndpoint({ tenant: tenantOf(n) })))
    for (const tenant of new Set(times(60, tenantOf))) await harness.publishMany(8, { tenant })
    await harness.hooks.start()
    await harness.receiver.received(150)
    await expectToServeBystander(harness)
    expect(harness.receiver.requests).toHaveLength(150)
  })

  test("keeps a tenant's attempts within its limit, and sees a new limit that another process sets", async () => {
    const slow = gate()
    const harness = await openWithEndpoint(kind, { answer: slow.answer, options: { timeout: '1h' } })
    const { hooks, db, clock, receiver } = harness
    await hooks.tenants.put('acme', { limits: { concurrency: 3 } })
    await harness.addEndpoint()
    await harness.publishMany(10)
    await hooks.start()
    await receiver.received(3)
    await expectToServeBystander(harness)
    expect(receiver.requests).toHaveLength(3)
    await (await openHarness(kind, { db, clock })).hooks.tenants.put('acme', { limits: { concurrency: 5 } })
    await receiver.received(5)
    slow.open()
    await receiver.received(20)
    expect(receiver.mostAtOnce).toBe(5)
  })

  test.each([[{}], [{ batch: { size: 2, wait: '0s' } }]])(
    'holds no more bodies than its budget, with %j',
    async (fields) => {
      const slow = gate()
      const options = { memoryBudget: '2MiB', slots: 100, timeout: '1h' }
      const harness = await openWithEndpoint(kind, { answer: slow.answer, options, ...fields })
      const { hooks, receiver } = harness
      await Promise.all(times(19, () => harness.addEndpoint(fields)))
      await harness.publishMany(2, { data: 'x'.repeat(100_000) })
      await hooks.start()
      await receiver.received(5)
      await expectToServeBystander(harness)
      expect(receiver.requests.reduce((sum, { body }) => sum + body.length, 0)).toBeLessThanOrEqual(
        2 * 2 ** 20,
      )
      slow.open()
      await eventually(async () => expect(await hooks.stats()).toMatchObject({ backlog: 0, deadLetters: 0 }))
    },
  )
})

test.each([
  ['410', { error: 'http_status', statusCode: 410 }],
  ['timeout', { error: 'timeout', statusCode: null }],
])('after a %s, siblings that were still waiting for their turn to start go back', async (_, failure) => {
  const { engine } = await openHarness('sqlite', { db: ':memory:' })
  const leases = new LeaseTracker(engine.context)
  const run = vi.fn(async () => ({
    kind: 'tried',
    record: { startedAt: 0, durationMs: 1, url: null, response: '', ...failure },
  }))
  const lane = new Lane(1)
  const rules = { schedule: [1000], on: 'transient', disableAfter: 3 }
  lane.sender = { row: { seq: 1, owner: 'tenant:acme' }, settings: { concurrency: 40 }, rules, run }
  const claims = times(40, (n) => ({
    eventId: `evt_${n}`,
    endpoint: 1,
    lease: 1,
    attempts: 0,
    retryStep: 0,
    batchId: null,
    bytes: 1,
  }))
  new AttemptRunner(engine.context, leases, () => {}).start(lane, claims, lane.generation, performance.now())
  await eventually(() => expect(leases.unrecorded).toHaveLength(40))
  expect(run).toHaveBeenCalledTimes(16)
  expect(leases.unrecorded.filter(({ outcome }) => outcome.next.kind === 'released')).toHaveLength(24)
})
