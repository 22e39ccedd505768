import fc from 'fast-check'
import { afterEach, expect, test, vi } from 'vitest'
import { BodyBudget } from '../../src/sources/body-budget.js'

const MIB = 1024 * 1024
afterEach(() => vi.useRealTimers())

function begin(budget, bytes) {
  const onFault = vi.fn()
  const body = budget.collect(32 * MIB, onFault)
  body.add(Buffer.alloc(bytes))
  return { ...body, onFault }
}

test('when the budget is spent, the largest body gives way to a smaller one', () => {
  const budget = new BodyBudget()
  const stalled = [23, 25, 24, 24].map((size) => begin(budget, size * MIB))
  expect(begin(budget, 200_000).end()).toHaveLength(200_000)
  expect(stalled.map((body) => body.onFault.mock.calls.flat())).toEqual([[], ['busy'], [], []])
  expect(begin(budget, 30 * MIB).onFault).toHaveBeenCalledExactlyOnceWith('busy')
  expect(stalled.map((body) => body.end()?.length)).toEqual([23 * MIB, undefined, 24 * MIB, 24 * MIB])
  expect(begin(budget, 30 * MIB).end()?.length).toBe(30 * MIB)
})

test('a large body has 30 s to arrive', () => {
  vi.useFakeTimers()
  const body = begin(new BodyBudget(), MIB)
  vi.advanceTimersByTime(29_999)
  expect(body.onFault).not.toHaveBeenCalled()
  vi.advanceTimersByTime(1)
  expect(body.onFault).toHaveBeenCalledExactlyOnceWith('too_slow')
  expect(body.end()).toBeUndefined()
})

test('small bodies that stall stay within the budget, and give way to a larger one that is arriving', () => {
  vi.useFakeTimers()
  const budget = new BodyBudget(16 * MIB)
  const stalled = Array.from({ length: 2000 }, () => begin(budget, 60 * 1024))
  const kept = () => stalled.filter((body) => body.onFault.mock.calls.length === 0).length * 60 * 1024
  expect(kept()).toBeLessThanOrEqual(16 * MIB)
  expect(kept()).toBeGreaterThan(15 * MIB)
  expect(begin(budget, 50_000).end()).toHaveLength(50_000)

  vi.advanceTimersByTime(1000)
  expect(begin(budget, 10 * MIB).end()?.length).toBe(10 * MIB)
  expect(kept()).toBeLessThanOrEqual(6 * MIB)
})

test('a body that is larger than the whole budget is read when it is alone', () => {
  expect(begin(new BodyBudget(MIB), 32 * MIB).end()?.length).toBe(32 * MIB)
})

test('a body is its chunks, whichever buffers they are parts of', () => {
  const chunk = fc
    .tuple(fc.uint8Array({ maxLength: 300 }), fc.boolean())
    .map(([bytes, isPooled]) => (isPooled ? Buffer.from(bytes) : bytes))
  const property = fc.property(fc.array(chunk), (chunks) => {
    const body = new BodyBudget().collect(MIB, () => expect.unreachable())
    for (const each of chunks) body.add(each)
    expect(body.end().equals(Buffer.concat(chunks))).toBe(true)
  })
  fc.assert(property, { seed: 1 })
})
