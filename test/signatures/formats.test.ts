import { createHmac } from 'node:crypto'
import { expect, test } from 'vitest'
import { checkSignatureFormat } from '../../src/signatures/format.js'
import { verify } from '../../src/signatures/index.js'
import { createSigner, generateSecret } from '../../src/signatures/signer.js'
import { hexMac, now, nowMs, seconds, secret, thrownBy } from './requests.js'

const body = Buffer.from('{"text":"{id} $&"}')
const message = { id: 'evt_1', timestamp: seconds, body, type: 'order.paid' }

test('an own format is signed with the newest secret, and the hmac provider reads it back', () => {
  const signature = {
    header: 'X-Acme',
    signed: '{id}:{timestamp}:{body}',
    format: '({id}) t={timestamp}|{signature}',
    algorithm: 'sha512',
    encoding: 'base64',
    typeHeader: ' X-Type ',
  }
  const digest = createHmac('sha512', 'new').update(`evt_1:${seconds}:${body}`).digest('base64')
  const headers = createSigner([signature], ['new', 'old'])(message)
  expect(headers).toEqual({ 'x-acme': `(evt_1) t=${seconds}|${digest}`, 'x-type': 'order.paid' })
  const result = verify({ provider: 'hmac', signature, secrets: ['new'], headers, body, now })
  expect(result).toEqual({ ok: true, key: 'evt_1', type: 'order.paid' })
})

test("hmac takes milliseconds and upper-case hex, and the body's type but not its id", () => {
  const signature = { header: 'S', signed: '{timestamp}.{body}', timestampHeader: 'T' }
  const text = '{"id":"order-1","type":"paid"}'
  const headers = { s: hexMac(`${nowMs}.${text}`).toUpperCase(), t: String(nowMs) }
  const result = verify({ provider: 'hmac', signature, secrets: [secret], headers, body: text, now })
  expect(result).toStrictEqual({ ok: true, type: 'paid' })
})

test('a type that no header can hold is escaped', () => {
  const headers = createSigner(
    [{ header: 's', typeHeader: 't' }],
    [secret],
  )({ ...message, type: 'é\r\n\ud800' })
  expect(headers.t).toBe('%C3%A9%0D%0A%EF%BF%BD')
})

test.each([
  [{ header: undefined }, 'header', /header name/],
  [{ header: 'X-Sig:' }, 'header', /header name/],
  [{ header: 'Content-Length' }, 'header', /HTTP itself/],
  [{ idHeader: 'x-sig' }, 'idHeader', /second time/],
  [{ signed: '{ts}.{body}' }, 'signed', /unknown placeholder "\{ts\}"/],
  [{ signed: '{timestamp}' }, 'signed', /must contain \{body\}/],
  [{ signed: '{timestamp}.{body}' }, 'signed', /set timestampHeader/],
  [{ signed: '{id}.{body}' }, 'signed', /set idHeader/],
  [{ format: 'sha256=' }, 'format', /must contain \{signature\}/],
  [{ format: '{signature},{body}' }, 'format', /unknown placeholder/],
  [{ format: '{signature},{signature}' }, 'format', /twice/],
  [{ format: 'a\r\n{signature}' }, 'format', /printable ASCII/],
  [{ format: '{timestamp}{signature}' }, 'format', /told apart/],
  [{ algorithm: 'md5' }, 'algorithm', /sha1, sha256, sha512/],
  [{ prefix: 'v1=' }, 'prefix', /is not one of/],
])('the format %j is refused for receiving', (changes, option, words) => {
  const error = thrownBy(() => checkSignatureFormat({ header: 'X-Sig', ...changes }, 'signature', 'receive'))
  expect(error).toMatchObject({ field: `signature.${option}`, message: expect.stringMatching(words) })
})

test('a sender may sign a timestamp that another scheme carries', () => {
  const headers = createSigner(['standard', { header: 's', signed: '{timestamp}.{body}' }], [secret])(message)
  expect(headers.s).toBe(hexMac(`${headers['webhook-timestamp']}.${body}`))
  expect(headers).not.toHaveProperty('x-webhook-timestamp')
})

test('schemes may share a timestamp header, but not overwrite a signature', () => {
  const sharing = createSigner(['standard', { header: 's', timestampHeader: 'Webhook-Timestamp' }], [secret])
  expect(sharing(message)['webhook-timestamp']).toBe(String(seconds))
  expect(thrownBy(() => createSigner(['timestamped', { header: 'X-Signature' }], [secret])).field).toBe(
    'signatures.1',
  )
})

test.each([[[]], [[' ']], [['whsec_']], [[secret, 'whsec_not base64!']], [['whpk_AAAA']]])(
  'the secrets %j cannot sign',
  (secrets) => {
    expect(thrownBy(() => createSigner(['standard'], secrets))).toMatchObject({
      code: 'invalid_input',
      field: 'secret',
    })
  },
)

test('a generated secret is whsec_ and 32 random bytes', () => {
  expect(generateSecret()).toMatch(/^whsec_[A-Za-z0-9+/]{43}=$/)
  expect(generateSecret()).not.toBe(generateSecret())
})
