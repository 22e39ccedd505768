import fc from 'fast-check'
import { expect, test } from 'vitest'
import { onEachDatabase } from '../../support/databases.js'
import { openHarness } from '../../support/harness.js'
import { hang, startReceiver } from '../../support/receiver.js'
import { times } from '../../support/sending.js'

const OPTIONS = { timeout: '1h', disableAfter: 1000, retry: { schedule: times(30, () => '1m') } }

const story = fc.record({
  /** How many events each call publishes. */
  calls: fc.array(fc.integer({ min: 1, max: 7 }), { minLength: 3, maxLength: 5 }),
  answers: fc.array(fc.constantFrom(200, 200, 503, 503, 400), { minLength: 5, maxLength: 12 }),
  /** The request during which all the workers restart. */
  restartAt: fc.nat(2),
})

/** Plays a story on a new tenant. Returns the published ids, and the requests with their answers. */
async function play(fleet, fields, { calls, answers, restartAt }) {
  const tenant = `tenant-${fleet.stories++}`
  let restarting: Promise<unknown> | undefined
  let count = 0
  const receiver = await startReceiver((request) => {
    const turn = count++
    if (turn !== restartAt) {
      request.status = answers[turn] ?? 200
      return request.status
    }
    restarting = Promise.all(fleet.workers.map(({ hooks }) => hooks.close()))
    return hang()
  })
  await fleet.workers[0].hooks.endpoints.create({ tenant, url: receiver.url, ...fields })

  async function work() {
    const results = await Promise.allSettled(fleet.workers.map(({ drain }) => drain()))
    if (restarting) {
      await restarting
      restarting = undefined
      await fleet.open()
    } else expect(results.filter(({ reason }) => reason)).toEqual([])
    fleet.workers[0].clock.advance('70s')
  }

  const published = []
  for (const [index, size] of calls.entries()) {
    const events = times(size, (data) => ({ tenant, type: 'order.paid', data }))
    const { data } = await fleet.workers[index % 3].hooks.publishBatch({ events })
    published.push(...data.map(({ id }) => id))
    await work()
  }
  while ((await fleet.workers[0].hooks.stats({ tenant })).backlog > 0) await work()
  return { published, requests: receiver.requests }
}

async function openFleet(kind) {
  const first = await openHarness(kind, OPTIONS)
  const another = () => openHarness(kind, { ...OPTIONS, db: first.db, clock: first.clock })
  const fleet = {
    stories: 0,
    workers: [first, await another(), await another()],
    async open() {
      fleet.workers = await Promise.all(times(3, another))
    },
  }
  return fleet
}

const idOf = (request) => request.headers['x-webhook-id']
const membersOf = (request) => [request.json()].flat().map(({ id }) => id)

onEachDatabase('through retries, restarts and three workers', (kind) => {
  test.each([
    { ordered: true },
    { batch: { size: 3, wait: '1m' } },
    { ordered: true, batch: { size: 3, wait: '1m' } },
  ])('%j is kept', { timeout: 180_000 }, async (fields) => {
    const fleet = await openFleet(kind)
    const property = fc.asyncProperty(story, async (told) => {
      const { published, requests } = await play(fleet, fields, told)
      const bodies = new Map(requests.map((request) => [idOf(request), request.body]))
      for (const request of requests) {
        expect(request.body).toEqual(bodies.get(idOf(request)))
        expect(membersOf(request).length).toBeLessThanOrEqual(3)
      }
      const settled = requests.filter(({ status }) => status === 200 || status === 400)
      if (!fields.ordered) {
        // The restart may cut off other answers in flight, whose batches then come again.
        const batches = new Map(settled.map((request) => [idOf(request), membersOf(request)]))
        return void expect([...batches.values()].flat().sort()).toEqual(published)
      }
      expect(settled.flatMap(membersOf)).toEqual(published)
      const turns = requests.map(idOf).filter((id, index, ids) => id !== ids[index - 1])
      expect(turns).toEqual(settled.map(idOf))
    })
    await fc.assert(property, { seed: 20260301, numRuns: 4, endOnFailure: true })
  })
})
