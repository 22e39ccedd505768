import { expect, onTestFinished, test, vi } from 'vitest'
import { deferred, receiveFromShop, SHOP } from '../../support/callers.js'
import { openHarness } from '../../support/harness.js'

const HOUR = 3_600_000

/** The first of two ordered events has just timed out, and its handler goes on until `finish`. */
async function afterTimeout() {
  const harness = await openHarness('sqlite', { db: ':memory:' })
  await harness.hooks.sources.put('shop', SHOP)
  const [started, finish] = [deferred(), deferred()]
  const handled = []
  const options = { source: 'shop', name: 'billing', timeout: '1h', ordered: true, retry: { schedule: [] } }
  harness.hooks.handle(options, ({ key }, { signal }) => {
    handled.push(key)
    started.resolve(signal)
    return key === 'a' ? finish.promise : undefined
  })
  const id = await receiveFromShop(harness, 'a')
  await receiveFromShop(harness, 'b')
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
  onTestFinished(() => void vi.useRealTimers())
  const draining = harness.drain()
  const signal = await started.promise
  await vi.advanceTimersByTimeAsync(HOUR)
  expect(signal.reason.name).toBe('TimeoutError')
  await vi.advanceTimersByTimeAsync(HOUR - 1)
  expect(await harness.deliveryOf(id)).toMatchObject({ attempts: [] })
  expect(handled).toEqual(['a'])
  return { ...harness, id, handled, draining, finish: finish.resolve }
}

test.each([
  ['it ends', ({ finish }) => finish()],
  ['one more timeout has passed', () => vi.advanceTimersByTimeAsync(1)],
])('a handler that has timed out keeps its place until %s', async (_, release) => {
  const harness = await afterTimeout()
  await release(harness)
  await harness.draining
  expect(harness.handled).toEqual(['a', 'b'])
  expect(await harness.deliveryOf(harness.id)).toMatchObject({ attempts: [{ error: 'timeout' }] })
})

test('closing does not wait for a handler that has timed out', async () => {
  const { hooks, logs, handled } = await afterTimeout()
  vi.useRealTimers()
  await hooks.close()
  expect(logs).toContainEqual(expect.objectContaining({ message: 'attempt failed', error: 'timeout' }))
  expect(handled).toEqual(['a'])
})
