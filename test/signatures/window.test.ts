import fc from 'fast-check'
import { expect, test } from 'vitest'
import {
  check,
  hexMac,
  nowMs,
  offlineProviders,
  requestFrom,
  seconds,
  tokenProviders,
  verdictOf,
  verifierOf,
} from './requests.js'

const untimed = [
  'github',
  'shopify',
  'twilio',
  'meta',
  'square',
  'lemonsqueezy',
  'sentry',
  'vercel',
  'adyen',
  'docusign',
  'intercom',
  'jira',
  'notion',
  'pagerduty',
  'paystack',
  'quickbooks',
  'razorpay',
  'typeform',
  'woocommerce',
  'xero',
  ...tokenProviders,
]
const wider = {
  twitch: 600,
  elevenlabs: 1800,
  discord: 900,
  zoom: 7200,
  linear: 28_800,
  mailgun: 32_400,
  sendgrid: 90_000,
}
const timed = offlineProviders.filter((name) => !untimed.includes(name))

test.each(timed.map((name) => [name, wider[name] ?? 300]))(
  '%s allows %i s either way and no more',
  (name, window) => {
    for (const direction of [-1, 1]) {
      expect(verdictOf(name, { time: seconds + direction * window }).kind).toBe('event')
      expect(verdictOf(name, { time: seconds + direction * (window + 1) })).toMatchObject({
        code: 'timestamp_out_of_range',
        hint: expect.stringContaining(`${window + 1} s ${direction < 0 ? 'behind' : 'ahead'}`),
      })
    }
  },
)

test.each(untimed)('%s signs no time, so a tolerance is refused', (name) => {
  expect(verdictOf(name, { time: 1 }).kind).toBe('event')
  expect(() => verifierOf(name, { tolerance: 60 })).toThrow(/signs no timestamp/)
})

test('a request passes exactly when it is within the window, at any moment of a second', () => {
  const property = fc.property(
    fc.constantFrom('timestamped', 'standard', 'stripe', 'slack', 'paddle'),
    fc.oneof(fc.integer({ min: -310, max: 310 }), fc.integer({ min: -1e6, max: 1e6 })),
    fc.integer({ min: 0, max: 999 }),
    fc.option(fc.integer({ min: 1, max: 600 }), { nil: undefined }),
    (name, skew, millis, tolerance) => {
      const verifier = verifierOf(name, { tolerance })
      const verdict = verifier.check(requestFrom(name, { time: seconds + skew }), nowMs + millis)
      expect(verdict.code ?? verdict.kind).toBe(
        Math.abs(skew) <= (tolerance ?? 300) ? 'event' : 'timestamp_out_of_range',
      )
    },
  )
  fc.assert(property, { seed: 1, numRuns: 1000 })
})

test.each(['abc', 'NaN', '', '-1', '1.8e9', '0x6B49D200', '1800000000.5', 'Infinity'])(
  'the timestamp %j is malformed even when it is signed',
  (time) => {
    const request = requestFrom('stripe', { body: '{}' })
    const headers = {
      'stripe-signature': `t=${time},v1=${hexMac(`${time}.{}`)}`,
      'x-slack-request-timestamp': time,
      'x-slack-signature': `v0=${hexMac(`v0:${time}:{}`)}`,
      'twitch-eventsub-message-id': 'id',
      'twitch-eventsub-message-timestamp': time,
      'twitch-eventsub-message-signature': `sha256=${hexMac(`id${time}{}`)}`,
    }
    for (const name of ['stripe', 'slack', 'twitch']) {
      expect(check(name, { ...request, headers }).code).toBe('signature_missing')
    }
    expect(verdictOf('linear', { body: { webhookTimestamp: time } }).code).toBe('signature_missing')
  },
)

test('a stale forgery is a mismatch and not a clock problem', () => {
  expect(check('stripe', requestFrom('stripe', { time: 1 }), { secrets: ['other'] }).code).toBe(
    'signature_mismatch',
  )
})

test("Twitch's timestamp is signed as it is written, to the nanosecond", () => {
  const time = '2027-01-15T08:00:00.123456789Z'
  const headers = {
    'twitch-eventsub-message-timestamp': time,
    'twitch-eventsub-message-signature': `sha256=${hexMac(`m1${time}{}`)}`,
  }
  expect(verdictOf('twitch', { id: 'm1', body: '{}', headers })).toMatchObject({ kind: 'event', key: 'm1' })
})
