import { setImmediate as nextTurn } from 'node:timers/promises'
import { expect, onTestFinished, test, vi } from 'vitest'
import { StartThrottle } from '../../../src/queue/loop/start-throttle.js'

function burst(count, startsPerMs = 6) {
  const clock = vi.spyOn(performance, 'now').mockReturnValue(0)
  onTestFinished(() => clock.mockRestore())
  const slices = new StartThrottle(startsPerMs)
  const started = []
  for (let index = 0; index < count; index++) {
    void Promise.resolve(slices.wait()).then(() => started.push(index))
  }
  return { clock, slices, started }
}

test('a burst starts in order, a slice in each turn, and then nothing waits', async () => {
  const { slices, started } = burst(40)
  const counts = []
  for (let turn = 0; turn < 3; turn++) {
    await (turn === 0 ? Promise.resolve() : nextTurn())
    counts.push(started.length)
  }
  expect(counts).toEqual([16, 32, 40])
  expect(started).toEqual([...Array(40).keys()])
  expect(slices.wait()).toBeUndefined()
})

test.each([
  [6, 300],
  [0.5, 25],
])('a long turn of the host earns a larger slice, at %d starts a millisecond', async (startsPerMs, slice) => {
  const { clock, started } = burst(500, startsPerMs)
  clock.mockReturnValue(50)
  await nextTurn()
  expect(started).toHaveLength(16 + slice)
})
