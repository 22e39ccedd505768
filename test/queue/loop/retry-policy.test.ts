import fc from 'fast-check'
import { expect, test } from 'vitest'
import { afterFailure } from '../../../src/queue/loop/retry-policy.js'

const DAY = 86_400_000

test('a wait is its schedule plus at most a tenth, or a longer Retry-After of at most a day', () => {
  const chance = fc.double({ min: 0, max: 1, maxExcluded: true, noNaN: true })
  const property = fc.property(fc.nat(2 * DAY), fc.nat(2 * DAY), chance, (scheduled, retryAfterMs, luck) => {
    const failure = { error: 'http_status', statusCode: 503, retryAfterMs }
    const { waitMs } = afterFailure(failure, 0, { schedule: [scheduled], on: 'transient' }, luck)
    const asked = Math.min(retryAfterMs, DAY)
    expect(waitMs).toBeGreaterThanOrEqual(Math.max(scheduled, asked))
    expect(waitMs).toBeLessThanOrEqual(Math.max(Math.ceil(scheduled * 1.1), asked))
  })
  fc.assert(property, { seed: 8841 })
})

test('jitter spreads the waits, and Retry-After adds no attempt to the schedule', () => {
  const failure = { error: 'http_status', statusCode: 429, retryAfterMs: 1000 }
  const rules = { schedule: [60_000], on: 'transient' }
  expect([0, 0.5].map((luck) => afterFailure(failure, 0, rules, luck).waitMs)).toEqual([60_000, 63_000])
  expect(afterFailure(failure, 1, rules, 0)).toEqual({ kind: 'failed', reason: 'exhausted' })
})
