import { expect, onTestFinished, test, vi } from 'vitest'
import { parseRetryAfter } from '../../src/network/retry-after.js'

const now = Date.UTC(2026, 2, 1, 12)

test.each([
  ['120', 120_000],
  [' 0 ', 0],
  ['1.5', 1500],
  ['9'.repeat(400), Number.MAX_SAFE_INTEGER],
  ['Sun, 01 Mar 2026 12:02:00 GMT', 120_000],
  ['Sunday, 01-Mar-26 12:02:00 GMT', 120_000],
  ['Sun Mar  1 12:02:00 2026', 120_000],
  ['Sun, 01 Mar 2026 11:00:00 GMT', 0],
  ['Sunday, 06-Nov-94 08:49:37 GMT', 0],
  ['Monday, 01-Mar-60 12:00:00 GMT', Date.UTC(2060, 2, 1, 12) - now],
])('wait %# is the same in any time zone', (value, expected) => {
  vi.stubEnv('TZ', 'Asia/Tokyo')
  onTestFinished(() => vi.unstubAllEnvs())
  expect(parseRetryAfter(value, now)).toBe(expected)
})

test.each([
  ...[undefined, '', '-5', '1e3', '0x10', 'soon 2030', '5 minutes'],
  'Tue, 31 Feb 2027 12:00:00 GMT',
  'Tue, 01 Foo 2027 12:00:00 GMT',
  'Tue, 01 Feb 2027 25:00:00 GMT',
])('%j asks for nothing', (value) => expect(parseRetryAfter(value, now)).toBeUndefined())
