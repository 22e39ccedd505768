import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { allocateSlots } from '../../../src/queue/loop/scheduler.js'

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index))
const sum = (values) => values.reduce((total, value) => total + value, 0)

/** Numbers the endpoints in the order given. */
const demands = (...given) =>
  given.flat().map((fields, endpoint) => ({
    endpoint,
    owner: 'a',
    ownerLimit: null,
    pace: 'quick',
    timingOut: false,
    running: 0,
    held: fields.running ?? 0,
    wanted: 4,
    cost: 1,
    ...fields,
  }))

function byOwner(all, total, newcomers = 0) {
  const granted = {}
  for (const [endpoint, count] of allocateSlots(all, total, newcomers).grants) {
    granted[all[endpoint].owner] = (granted[all[endpoint].owner] ?? 0) + count
  }
  return granted
}

test('with room for all, each gets what it wants', () => {
  const all = demands({}, { owner: 'b', wanted: 2, pace: 'slow' }, { owner: 'c', pace: 'unknown' })
  expect(byOwner(all, 100)).toEqual({ a: 4, b: 2, c: 4 })
  expect([...allocateSlots(all, 100, 0).withinShare]).toEqual(['a', 'b', 'c'])
})

test('only a tenant that holds less than everyone who was turned away is within its share', () => {
  const greedy = demands(
    times(100, () => ({})),
    { owner: 'b' },
  )
  expect([...allocateSlots(greedy, 100, 0).withinShare]).toEqual(['b'])
  const full = demands(
    times(25, (n) => ({ owner: `t${n}`, running: 4, wanted: 0 })),
    { owner: 'late' },
  )
  expect([...allocateSlots(full, 100, 0).withinShare]).toEqual([])
})

test('a tenant with many endpoints gets no more than one with few', () => {
  const all = demands(
    times(100, () => ({ pace: 'slow' })),
    { owner: 'b', pace: 'slow', wanted: 100 },
  )
  expect(byOwner(all, 80)).toEqual({ a: 30, b: 30 })
})

test('a free slot goes to the tenant that holds the fewest, and to its endpoint that holds the fewest', () => {
  const slow = { pace: 'slow' }
  const all = demands({ ...slow, running: 3 }, { ...slow, owner: 'b', running: 2 }, { ...slow, owner: 'b' })
  expect([...allocateSlots(all, 8, 0).grants]).toEqual([[2, 1]])
})

test('slow endpoints leave a quarter of the slots, and those timing out half', () => {
  expect(byOwner(demands(times(200, () => ({ pace: 'slow' }))), 100)).toEqual({ a: 75 })
  expect(byOwner(demands(times(200, () => ({ pace: 'slow', timingOut: true, wanted: 1 }))), 100)).toEqual({
    a: 50,
  })
})

test("a tenant's quick endpoint is not kept waiting by its own slow ones", () => {
  const all = demands(
    times(75, () => ({ pace: 'slow', running: 1 })),
    {},
  )
  expect([...allocateSlots(all, 100, 0).grants]).toEqual([[75, 4]])
})

test('one tenant never takes the last slots, however quick it has been', () => {
  expect(byOwner(demands({ wanted: 1000 }), 100)).toEqual({ a: 75 })
})

test('a large body takes several slots, and the largest can still go', () => {
  expect(
    byOwner(demands({ cost: 10, wanted: 100, pace: 'slow' }, { owner: 'b', pace: 'slow', wanted: 100 }), 80),
  ).toEqual({ a: 3, b: 30 })
  expect(byOwner(demands({ cost: 5000, pace: 'slow' }), 100)).toEqual({ a: 1 })
})

test("a tenant's limit counts what is running, over all of its endpoints", () => {
  const limited = { ownerLimit: 5 }
  expect(
    byOwner(demands({ ...limited, running: 2 }, limited, { ...limited, pace: 'unknown' }), 100, 10),
  ).toEqual({ a: 3 })
})

test('with the slow share taken, the latest newcomers try the reserve, one attempt each', () => {
  const all = demands(
    times(75, (n) => ({ owner: `slow${n}`, pace: 'slow', running: 1 })),
    times(10, (n) => ({ owner: `new${n}`, pace: 'unknown' })),
  )
  expect(byOwner(all, 100, 2)).toEqual({ new9: 1, new8: 1 })
})

test('no allocation passes a limit, or idles the shared slots while a quick endpoint waits', () => {
  const demand = fc.record({
    owner: fc.constantFrom('a', 'b', 'c', 'limited'),
    pace: fc.constantFrom('quick', 'slow', 'unknown'),
    running: fc.nat(3),
    wanted: fc.nat(8),
    cost: fc.constantFrom(1, 1, 1, 3),
  })
  const holds = (given, total, allowance) => {
    const all = demands(given.map((each) => ({ ...each, ownerLimit: each.owner === 'limited' ? 6 : null })))
    const { grants, newcomers } = allocateSlots(all, total, allowance)
    const got = (each) => grants.get(each.endpoint) ?? 0
    const before = sum(all.map((each) => each.held))
    const after = before + sum(all.map((each) => got(each) * each.cost))
    const limited = all.filter((each) => each.owner === 'limited')
    expect(after).toBeLessThanOrEqual(Math.max(total, before))
    expect(newcomers).toBeLessThanOrEqual(allowance)
    expect(all.filter((each) => got(each) > each.wanted)).toEqual([])
    expect(sum(limited.map(got))).toBeLessThanOrEqual(
      Math.max(0, 6 - sum(limited.map((each) => each.running))),
    )
    const unserved = all.filter(
      (each) =>
        each.pace === 'quick' && each.owner !== 'limited' && each.cost === 1 && got(each) < each.wanted,
    )
    if (unserved.length > 0) expect(after).toBeGreaterThanOrEqual(Math.floor(total * 0.75))
  }
  const property = fc.property(
    fc.array(demand, { maxLength: 30, size: 'max' }),
    fc.integer({ min: 6, max: 120 }),
    fc.nat(3),
    holds,
  )
  fc.assert(property, { seed: 1, numRuns: 300 })
})

describe('on a fake clock', () => {
  const TICK_MS = 50
  const SLOTS = 200

  /** Runs endpoints with endless backlogs beside a bystander that gets an event each tick from 5 s on. */
  function simulate(hogs) {
    const bystander = { owner: 'bystander', takesMs: 100, queue: [] }
    const lanes = [...hogs, bystander].map((lane, endpoint) => ({ ...lane, endpoint, starts: [], done: 0 }))
    let line = lanes
    const waits = []
    for (let now = 0; now < 40_000; now += TICK_MS) {
      if (now >= 5000) bystander.queue.push(now)
      const all = line.map((lane) => {
        const running = lane.starts.filter((start) => start + lane.takesMs > now)
        lane.done += lane.starts.length - running.length
        lane.starts = running
        const isSlow = lane.done > 0 ? lane.takesMs >= 1000 : now - running[0] >= 1000
        const pace = isSlow ? 'slow' : lane.done > 0 ? 'quick' : 'unknown'
        const wanted = Math.min(4 - running.length, lane.queue?.length ?? 4)
        const { endpoint, owner } = lane
        return {
          endpoint,
          owner,
          ownerLimit: null,
          pace,
          timingOut: false,
          running: running.length,
          held: running.length,
          wanted,
          cost: 1,
        }
      })
      const { grants } = allocateSlots(all, SLOTS, now % 250 === 0 ? 1 : 0)
      for (const [endpoint, count] of grants) {
        lanes[endpoint].starts.push(...times(count, () => now))
        waits.push(...(lanes[endpoint].queue?.splice(0, count) ?? []).map((arrived) => now - arrived))
      }
      // As in the dispatcher, whoever was served or had nothing to do goes to the back of the line.
      const waited = (lane) => !grants.has(lane.endpoint) && lane.queue?.length !== 0
      line = [...line.filter(waited), ...line.filter((lane) => !waited(lane))]
    }
    return { waits: waits.sort((a, b) => a - b), hogs: lanes.slice(0, -1) }
  }

  test.each([
    ['one tenant', () => 'hog'],
    ['400 tenants', (n) => `hog${n}`],
  ])('400 endpoints of %s that answer after 8 s delay no bystander, and all get their turn', (_, ownerOf) => {
    const { waits, hogs } = simulate(times(400, (n) => ({ owner: ownerOf(n), takesMs: 8000 })))
    expect(waits).toHaveLength(700)
    expect(waits.at(-1)).toBeLessThanOrEqual(250)
    expect(waits[Math.floor(waits.length * 0.95)]).toBe(0)
    expect(hogs.filter((hog) => hog.done === 0)).toEqual([])
  })
})
