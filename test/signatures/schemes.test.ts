import { createHash, createHmac, sign as signBytes } from 'node:crypto'
import { describe, expect, test } from 'vitest'
import { verify } from '../../src/signatures/index.js'
import {
  check,
  configFor,
  ed25519,
  ed25519Bytes,
  form,
  mailgunSignature,
  now,
  nowMs,
  requestFrom,
  seconds,
  secret,
  url,
} from './requests.js'

const post = (body, headers = {}, at = url) => ({ method: 'POST', url: at, headers, body: Buffer.from(body) })
const base64Mac = (text, key = secret, algorithm = 'sha256') =>
  createHmac(algorithm, key).update(text).digest('base64')

describe('Standard Webhooks keys', () => {
  const signed = `m.${seconds}.{}`
  const withSignature = (signature) =>
    post('{}', { 'webhook-id': 'm', 'webhook-timestamp': String(seconds), 'webhook-signature': signature })

  test.each([
    ['standard', 'whsec_a2V5cw==', 'keys'],
    ['standard', 'whsec_a2V5cw', 'keys'],
    ['standard', 'a2V5cw==', 'keys'],
    ['standard', 'raw:whsec_a2V5cw', 'whsec_a2V5cw'],
    ['polar', 'whsec_a2V5cw', 'keys'],
    ['polar', 'whsec_a2V5cw', 'whsec_a2V5cw'],
    ['polar', 'chosen by hand!', 'chosen by hand!'],
    ['gitlab', 'whsec_a2V5cw==', 'keys'],
  ])('%s reads %s as %s', (provider, pasted, key) => {
    expect(
      check(provider, withSignature(`v2,x v1,${base64Mac(signed, key)}`), { secrets: [pasted] }).key,
    ).toBe('m')
  })

  test.each(['standard', 'svix', 'polar', 'gitlab'])(
    '%s verifies v1a, and a public key never signs',
    (provider) => {
      const publicKey = `whpk_${ed25519Bytes.toString('base64')}`
      const kindOf = (request) => check(provider, request, { secrets: [publicKey] }).kind
      const good = `v1a,${signBytes(null, Buffer.from(signed), ed25519.privateKey).toString('base64')}`
      const bad = `v1a,${Buffer.alloc(64, 1).toString('base64')} `
      expect(kindOf(withSignature(bad.repeat(3) + good))).toBe('event')
      expect(kindOf(withSignature(bad.repeat(4) + good))).toBe('rejected')
      for (const key of [publicKey, ed25519Bytes])
        expect(kindOf(withSignature(`v1,${base64Mac(signed, key)}`))).toBe('rejected')
      expect(kindOf(post('{}', { 'x-gitlab-token': publicKey }))).toBe('rejected')
    },
  )
})

test.each(['plain token', 'pässword'])("GitLab's secret token %s is compared whole", (token) => {
  const request = requestFrom('gitlab', { secret: token, id: 'k', type: 'Push Hook' })
  expect(Buffer.from(request.headers['x-gitlab-token'], 'latin1').toString()).toBe(token)
  expect(check('gitlab', request, { secrets: [secret, token] })).toEqual({
    kind: 'event',
    key: 'k',
    type: 'Push Hook',
  })
  expect(check('gitlab', request, { secrets: [`${token}!`] }).code).toBe('signature_mismatch')
})

test('HubSpot signs the URL with some of its escapes decoded', () => {
  const signature = base64Mac(`POST${url}?to=a@b:c%20d[]${nowMs}`)
  const headers = { 'x-hubspot-signature-v3': signature, 'x-hubspot-request-timestamp': String(nowMs) }
  expect(check('hubspot', post('[]', headers, `${url}?to=a%40b%3Ac%20d`)).kind).toBe('event')
})

describe('Twilio', () => {
  const headersFor = (text) => ({ 'x-twilio-signature': base64Mac(text, secret, 'sha1') })

  test.each([
    ['https://a.example:8443/in', 'https://a.example/in'],
    ['https://a.example/in', 'https://a.example:443/in'],
    ['http://a.example/in', 'http://a.example:80/in'],
    ['https://A.example?x=1', 'https://a.example/?x=1'],
    ['https://a.example/in?to=a+b&at=%27', "https://a.example/in?to=a%20b&at='"],
  ])('accepts at %s what was signed for %s', (received, signed) => {
    const verdict = check('twilio', post('b=2&a=+&B=3&b=1&b=2', headersFor(`${signed}B3a b1b2`), received))
    expect(verdict.reply).toMatchObject({ status: 200, headers: { 'content-type': 'text/xml' } })
    expect(verdict.reply.body).toContain('<Response/>')
  })

  test('verify takes a GET, which signs the URL alone', () => {
    const at = `${url}?CallSid=CA1`
    const options = { ...configFor('twilio'), method: 'get', url: at, headers: headersFor(at) }
    expect(verify({ ...options, body: '' })).toEqual({ ok: true })
    expect(verify({ ...options, body: '{"unsigned":true}' }).ok).toBe(false)
  })

  test('JSON must match its bodySHA256', () => {
    const at = `${url}?bodySHA256=${createHash('sha256').update('{}').digest('hex')}`
    expect(requestFrom('twilio', { body: '{}', url: at }).headers).toMatchObject(headersFor(at))
    expect(check('twilio', post('{}', headersFor(at), at)).kind).toBe('event')
    expect(check('twilio', post('{ }', headersFor(at), at)).hint).toContain('bodySHA256')
  })

  test('a form with very many fields is refused before it is sorted', () => {
    expect(check('twilio', post('a=1&'.repeat(2000), headersFor(`${url}a1`))).hint).toContain('1000 fields')
  })
})

describe('Mailgun', () => {
  const eventWith = (token, data = {}) => {
    const variables = { signature: { font: 'script' } }
    const event = { id: 'e1', event: 'opened', timestamp: 1.5, 'user-variables': variables, ...data }
    return post(JSON.stringify({ 'event-data': event, signature: mailgunSignature(token) }, null, 2))
  }

  test('an id is a duplicate on a retry, but not on another day', () => {
    const { key } = check('mailgun', eventWith('first'))
    expect(check('mailgun', eventWith('retry'))).toMatchObject({
      key,
      type: 'opened',
      reply: { status: 200 },
    })
    expect(check('mailgun', eventWith('later', { timestamp: 86_402 })).key).not.toBe(key)
    expect(verify({ ...configFor('mailgun'), ...eventWith('first'), now })).toEqual({
      ok: true,
      key: 'e1',
      type: 'opened',
    })
  })

  test("a subaccount's event verifies with the parent's key", () => {
    const own = mailgunSignature('token')
    const signature = { ...own, signature: 'ab'.repeat(32), 'parent-signature': own.signature }
    expect(check('mailgun', post(JSON.stringify({ signature }))).kind).toBe('event')
  })

  test('URL-encoded and multipart forms verify, whatever the mail in them says', async () => {
    const lookalike = '&token=x\r\nContent-Disposition: form-data; name="token"\r\n\r\nx\r\n'
    const fields = { 'body-plain': lookalike, ...mailgunSignature('token') }
    const data = new FormData()
    for (const [name, value] of Object.entries(fields)) data.set(name, value)
    data.set('attachment-1', new Blob([Buffer.alloc(5000, 0xff)]), 'token')
    const multipart = new Response(data)
    for (const request of [
      post(String(new URLSearchParams(fields)), form),
      post(await multipart.arrayBuffer(), Object.fromEntries(multipart.headers)),
    ]) {
      expect(check('mailgun', request)).toMatchObject({ kind: 'event', key: 'token' })
      expect(check('mailgun', request, { secrets: ['other'] }).code).toBe('signature_mismatch')
    }
  })
})
