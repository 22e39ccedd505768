import fc from 'fast-check'
import { describe, expect, test, vi } from 'vitest'
import { form, nowMs, requestFrom, seconds, secret, signingProviders, verifierOf } from './requests.js'

const piece = fc.oneof(
  fc.constantFrom(
    't=',
    'ts=',
    'v0=',
    'v1=',
    'h1=',
    's=',
    'v1,',
    'v1a,',
    'sha256=',
    'algorithm=',
    ',',
    ';',
    ' ',
    '=',
  ),
  fc.constantFrom(String(seconds), 'NaN', '\0', '\ud800', '%', '__proto__', 'a'.repeat(20_000)),
  fc.string({ unit: 'binary' }),
  fc
    .tuple(
      fc.constantFrom(20, 32, 64, 71),
      fc.uint8Array({ minLength: 71 }),
      fc.constantFrom('hex', 'base64'),
    )
    .map(([length, bytes, encoding]) => Buffer.from(bytes.subarray(0, length)).toString(encoding)),
)
const junk = fc.array(piece, { maxLength: 6 }).map((pieces) => pieces.join(''))
const edit = fc.record({ target: fc.nat(), at: fc.nat(150), cut: fc.nat(150), junk, repeat: fc.boolean() })

describe.each(signingProviders)('%s', (provider) => {
  const verifier = verifierOf(provider)
  const authentic = requestFrom(provider)

  test('refuses a forged body under any mangling of real headers, and tells nothing of them', () => {
    const names = [
      ...Object.keys(authentic.headers),
      'content-type',
      'x-gitlab-token',
      'x-twilio-webhooks-signature-settings',
    ]
    const signature = { timestamp: seconds, token: 'token' }
    const property = fc.property(fc.array(edit, { minLength: 1, maxLength: 3 }), junk, (edits, text) => {
      const headers = { ...authentic.headers }
      for (const { target, at, cut, junk: inserted, repeat } of edits) {
        const name = names[target % names.length]
        const value = String(headers[name] ?? '')
        const mangled = value.slice(0, at) + inserted + value.slice(at + cut)
        headers[name] = repeat ? [mangled, value] : mangled
      }
      const body = Buffer.from(JSON.stringify({ signature: { ...signature, signature: text } }))
      const verdict = verifier.check({ ...authentic, url: `https://${text}`, headers, body }, nowMs)
      expect(verdict.kind).toBe('rejected')
      expect(verdict.hint).toMatch(/^[ -~]{10,150}$/)
      expect(verdict.hint).not.toMatch(/[\w+/]{20}|__proto__/)
      expect(verdict.hint).not.toContain(secret)
    })
    fc.assert(property, { seed: 2, numRuns: 300 })
  })

  test('refuses a huge or deep forgery without parsing it', () => {
    const parse = vi.spyOn(JSON, 'parse')
    const multipart = { 'content-type': 'multipart/form-data; boundary=b' }
    for (const unit of ['[[[[', '{"signature":', '"signature":{"a":1}', 'a=1&', '\r\n--b']) {
      const body = Buffer.alloc(2 ** 20, unit)
      for (const type of [{}, form, multipart]) {
        expect(
          verifier.check({ ...authentic, headers: { ...authentic.headers, ...type }, body }, nowMs).kind,
        ).toBe('rejected')
      }
    }
    const parsed = parse.mock.calls.reduce((total, [text]) => total + text.length, 0)
    parse.mockRestore()
    expect(parsed).toBeLessThan(1000)
  })

  // Twilio's JSON is hashed and never parsed.
  if (provider === 'twilio') return

  test('survives authentic JSON of any shape', () => {
    const names = ['id', 'type', 'event', 'payload', 'challenge', 'meta', 'event-data', 'webhookTimestamp']
    const shaped = fc.dictionary(fc.constantFrom(...names), fc.jsonValue({ maxDepth: 2 }))
    const deep = fc.constant(`[{"a":${'['.repeat(20_000)}${']'.repeat(20_000)}}]`)
    const property = fc.property(fc.oneof(shaped, fc.array(shaped), deep), (body) => {
      const verdict = verifier.check(requestFrom(provider, { body }), nowMs)
      expect(verdict.code).not.toBe('signature_mismatch')
      for (const { key = '', type = '' } of verdict.items ?? [verdict]) {
        expect([typeof key, typeof type]).toEqual(['string', 'string'])
      }
    })
    fc.assert(property, { seed: 3, numRuns: 25 })
  })
})
