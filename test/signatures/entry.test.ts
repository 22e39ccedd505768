import { readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import * as entry from '../../src/signatures/index.js'
import { setUp } from '../../src/signatures/judge.js'
import { findMacKey, mac, sha256Hex } from '../../src/signatures/mac.js'
import {
  configFor,
  now,
  offlineProviders,
  requestFrom,
  secret,
  thrownBy,
  tokenProviders,
  url,
} from './requests.js'

const { sign, verify } = entry
const verifyFrom = (provider, options = {}, changes = {}) =>
  verify({ ...configFor(provider), ...requestFrom(provider, options), now, ...changes })

test('the entry exports two functions and loads only node:crypto', () => {
  expect(Object.keys(entry).sort()).toEqual(['sign', 'verify'])
  const files = new Set([new URL('../../src/signatures/index.ts', import.meta.url).href])
  const packages = new Set()
  for (const file of files) {
    for (const [, name] of readFileSync(new URL(file), 'utf8').matchAll(
      /(?:from|import|require)[ (]'([^']+)'/g,
    )) {
      if (name.startsWith('.')) files.add(new URL(name.replace(/\.js$/, '.ts'), file).href)
      else packages.add(name)
    }
  }
  expect([...packages]).toEqual(['node:crypto'])
  expect([...files].filter((file) => !/\/src\/(signatures\/.*|errors\.ts)$/.test(file))).toEqual([])
})

test('RFC 4231, case 1', () => {
  // The key is twenty 0x0b bytes, which as text would be trimmed away, so it goes in as base64.
  const options = { provider: 'standard', secrets: [`whsec_${Buffer.alloc(20, 0x0b).toString('base64')}`] }
  const { keys } = setUp(options)
  const digest = 'b0344c61d8db38535ca8afceaf0bf12b881dc200c9833da726e9376c2e32cff7'
  expect(mac(sha256Hex, keys[0], ['Hi ', Buffer.from('There')])).toBe(digest)
  expect(findMacKey(sha256Hex, keys, ['Hi There'], [digest])).toBe(keys[0])
})

describe.each(offlineProviders)('%s', (provider) => {
  test('accepts an authentic request, under any of the secrets', () => {
    const [own] = configFor(provider).secrets
    const other =
      { discord: 'ab'.repeat(32), sendgrid: own, adyen: 'ab', postmark: 'a:b', chargebee: 'a:b' }[provider] ??
      'whsec_b3RoZXI='
    expect(verifyFrom(provider, {}, { secrets: [other, ` ${own}\n`] }).ok).toBe(true)
    if (other !== own) {
      expect(verifyFrom(provider, {}, { secrets: [other] })).toEqual({
        ok: false,
        code: 'signature_mismatch',
      })
    }
  })

  test('refuses a changed body, and a request with no signature', () => {
    const body = requestFrom(provider)
      .body.toString()
      .replace(/Zo|"token",/, (text) => text.toUpperCase())
    if (!tokenProviders.includes(provider)) {
      expect(verifyFrom(provider, {}, { body })).toEqual({ ok: false, code: 'signature_mismatch' })
    }
    expect(verifyFrom(provider, {}, { headers: {}, body: '{}' })).toEqual({
      ok: false,
      code: 'signature_missing',
    })
  })

  test('verifies bodies that are no JSON object', () => {
    for (const body of ['', 'null', '<a/>', 'a=1', Buffer.from([0xff, 0, 0xfe])]) {
      // These two need a timestamp from the body.
      expect(verifyFrom(provider, { body }).ok).toBe(provider !== 'linear' && provider !== 'mailgun')
    }
  })

  test.each(['', ' \n', undefined])('refuses the secret %j', (bad) => {
    const config = configFor(provider)
    expect(thrownBy(() => setUp({ ...config, secrets: [...config.secrets, bad] }))).toMatchObject({
      code: 'invalid_input',
      field: 'secrets.1',
    })
  })
})

test('takes headers and bodies in each usual form', () => {
  const { headers, body } = requestFrom('standard', { id: 'msg_1' })
  const shouted = Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [name.toUpperCase(), [value]]),
  )
  const repeated = { ...headers, 'webhook-signature': [headers['webhook-signature'], 'v1,AAAA'] }
  const offsetView = new Uint8Array([0, ...body]).subarray(1)
  for (const given of [new Headers(headers), shouted, repeated]) {
    for (const bytes of [body.toString(), offsetView, new Uint8Array(body).buffer]) {
      const result = verify({ provider: 'standard', secrets: [secret], headers: given, body: bytes, now })
      expect(result).toStrictEqual({ ok: true, key: 'msg_1', type: 'body.type' })
    }
  }
})

test('authentic requests that are no event are ok, and unsigned handshakes are not', () => {
  expect(verifyFrom('timestamped', { body: {} })).toStrictEqual({ ok: true })
  expect(verifyFrom('slack', { body: { type: 'url_verification', challenge: 'c' } })).toStrictEqual({
    ok: true,
  })
  const headers = { 'content-type': 'application/x-www-form-urlencoded' }
  expect(verifyFrom('slack', { body: 'ssl_check=1' }, { headers }).ok).toBe(false)
})

test('provider names forgive case and spaces, and a typo gets a suggestion', () => {
  expect(verifyFrom('lemonsqueezy', {}, { provider: ' Lemon Squeezy\n' }).ok).toBe(true)
  expect(() => verifyFrom('stripe', {}, { provider: 'strpie' })).toThrow('Did you mean "stripe"?')
  expect(() => verifyFrom('stripe', {}, { provider: 'constructor' })).toThrow('The providers are timestamped')
})

test.each([
  ['stripe', { secrets: [] }, 'secrets'],
  ['stripe', { secrets: secret }, 'secrets'],
  ['stripe', { tolerance: Number.NaN }, 'tolerance'],
  ['stripe', { now: new Date(Number.NaN) }, 'now'],
  ['stripe', { body: { parsed: true } }, 'body'],
  ['stripe', { signature: { header: 'x' } }, 'signature'],
  ['stripe', { verifyToken: 'x' }, 'verifyToken'],
  ['hmac', { signature: undefined }, 'signature'],
  ['square', { url: '/in/square' }, 'url'],
  ['standard', { secrets: ['whsec_'] }, 'secrets.0'],
  ['standard', { secrets: ['whsec_not base64!'] }, 'secrets.0'],
  ['standard', { secrets: ['whsec_A'] }, 'secrets.0'],
  ['standard', { secrets: ['raw:'] }, 'secrets.0'],
  ['standard', { secrets: ['whpk_AAAA'] }, 'secrets.0'],
  ['standard', { secrets: ['whsk_AAAA'] }, 'secrets.0'],
  ['discord', { secrets: ['abcd'] }, 'secrets.0'],
  ['sendgrid', { secrets: ['AAAA'] }, 'secrets.0'],
])('%s with %j names the field at fault', (provider, changes, field) => {
  expect(thrownBy(() => verifyFrom(provider, {}, changes))).toMatchObject({ name: 'HookwellError', field })
})

test.each([
  [{ provider: 'discord' }, /private key/],
  [{ provider: 'sendgrid' }, /private key/],
  [{ provider: 'mailgun' }, /in the body/],
  [{ provider: 'standard', secret: `whpk_${'B'.repeat(43)}` }, /public key/],
  [{ provider: 'github', id: 'a\r\nb' }, /printable ASCII/],
  [{ provider: 'hubspot' }, /whole public URL/],
  [{ provider: 'twilio', url }, /bodySHA256=44136fa3/],
])('sign explains why it cannot sign %j', (options, words) => {
  expect(() => sign({ secret, body: '{}', ...options })).toThrow(words)
})
