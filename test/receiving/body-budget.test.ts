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
