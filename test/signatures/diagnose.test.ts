import { expect, test } from 'vitest'
import { diagnose } from '../../src/signatures/diagnose.js'
import { configFor, hexMac, now, requestFrom, seconds, secret } from './requests.js'

const causes = (provider, signed, received = {}) =>
  diagnose({ ...configFor(provider), ...requestFrom(provider, signed), now, ...received })
const only = (words) => [expect.stringMatching(words)]

test('an authentic request has no cause', () => {
  expect(causes('stripe', {})).toEqual([])
})

test('clock skew', () => {
  expect(causes('stripe', { time: seconds - 3600 })).toEqual(only(/Clock skew.*3600 s behind/))
})

test.each([
  ['{}', '{}\n', /newline was added/],
  ['{}', '{}\r\n', /newline was added/],
  ['{}\n', '{}', /lost its trailing newline/],
  ['{}\r\n', '{}', /lost its trailing newline \(CRLF\)/],
  ['a\r\nb', 'a\nb', /from CRLF to LF/],
  ['a\nb', 'a\r\nb', /from LF to CRLF/],
  ['{"a":[1,2]}', '{ "a": [1, 2] }', /re-serialised/],
  ['{\n  "a": 1\n}', '{"a":1}', /re-serialised/],
  ['{"a": "Zo\\u00eb", "b": [1, 2]}', '{"a":"Zoë","b":[1,2]}', /re-serialised/],
])('the body %j that arrived as %j, even long ago', (signed, received, words) => {
  expect(causes('stripe', { body: signed, time: 1 }, { body: received })).toEqual(only(words))
})

test('a secret decoded the wrong way', () => {
  expect(causes('standard', { secret: `raw:${secret}` })).toEqual(only(/whole secret as text/))
  const headers = { 'x-hub-signature-256': `sha256=${hexMac('{}', Buffer.from(secret.slice(6), 'base64'))}` }
  const found = causes('github', { body: '{}', headers })
  expect(found).toEqual(only(/decoded from base64/))
  expect(found[0]).not.toContain(secret.slice(6))
})

test("another provider's header", () => {
  expect(causes('stripe', {}, { provider: 'github' })).toEqual(only(/matches as stripe/))
  expect(causes('lemonsqueezy', {}, { provider: 'timestamped' })).toEqual(only(/matches as lemonsqueezy/))
  expect(causes('discord', {}, { provider: 'github', secrets: ['other'] })[1]).toMatch(/try discord/)
})

test.each(['twilio', 'square', 'hubspot'])('%s behind a proxy', (provider) => {
  expect(causes(provider, {}, { url: 'http://hooks.example.com/in/source' })).toEqual(only(/URL with https/))
  const headers = { 'x-forwarded-host': 'hooks.example.com' }
  expect(causes(provider, { headers }, { url: 'http://localhost:3000/in/source' })).toEqual(
    only(/X-Forwarded-Host/),
  )
})

test('with nothing found, the secret is the suspect', () => {
  expect(causes('stripe', { secret: 'other' })).toEqual(only(/check the secret/))
})
