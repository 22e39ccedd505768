import { expect, test } from 'vitest'
import { Lanes } from '../../../src/queue/loop/lanes.js'

/** Lanes with work waiting, each of a tenant of its own. A quick one has an attempt under way. */
function planFor(paces) {
  const lanes = new Lanes({ settings: { slots: 10_000, memoryBudget: 2 ** 27 } })
  for (const [endpoint, pace] of paces.entries()) {
    const lane = lanes.get(endpoint)
    lane.sender = { row: { owner: 'tenant:acme', seq: endpoint }, settings: { concurrency: 4 } }
    lane.owner = `tenant-${endpoint}`
    if (pace === 'quick') {
      lane.noteAttempt(100, performance.now())
      lane.running.add({ startedAt: Number.POSITIVE_INFINITY })
    }
    lanes.hint(lane)
  }
  return lanes.plan().requests.map(({ endpoint }) => paces[endpoint])
}

test('a quick endpoint is in the next round, although a flood of new ones came first', () => {
  expect(planFor([...Array(1000).fill('new'), 'quick'])).toEqual(['quick', ...Array(199).fill('new')])
})

test('quick endpoints leave half of a round to new ones', () => {
  const planned = planFor([...Array(500).fill('quick'), ...Array(500).fill('new')])
  expect(planned).toEqual([...Array(100).fill('quick'), ...Array(100).fill('new')])
})

/** The endpoints whose settings the next round reads, when 1,000 new ones have work. */
async function readBeside(pace) {
  const read = []
  const endpointsBySeq = async (endpoints) => read.push(...endpoints) && []
  const lanes = new Lanes({ store: { endpointsBySeq } })
  const known = lanes.get(0)
  known.sender = { row: { owner: 'tenant:acme', seq: 0 }, settings: { concurrency: 4 } }
  known.noteAttempt(pace === 'quick' ? 100 : 8000, performance.now())
  for (let endpoint = 0; endpoint <= 1000; endpoint++) lanes.hint(lanes.get(endpoint))
  expect(await lanes.loadSettings()).toBe(true)
  return read
}

test.each([
  ['quick', 25],
  ['slow', 100],
])('beside a %s endpoint, a round takes on the first and the latest %i of a flood', async (pace, count) => {
  const from = (first) => Array.from({ length: count }, (_, index) => first + index)
  expect(await readBeside(pace)).toEqual([...from(1), ...from(1001 - count)])
})
