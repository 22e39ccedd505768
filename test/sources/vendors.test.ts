import { execFileSync } from 'node:child_process'
import { createPrivateKey, createPublicKey, sign } from 'node:crypto'
import { EventEmitter } from 'node:events'
import https from 'node:https'
import net from 'node:net'
import { Readable } from 'node:stream'
import { promisify } from 'node:util'
import { crc32 } from 'node:zlib'
import { SignJWT } from 'jose'
import SnsValidator from 'sns-validator'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { createHttpClient } from '../../src/network/http-client.js'
import { listen } from '../network/support.js'
import { openHarness } from '../support/harness.js'

// One key and certificate serve the stand-in's TLS and sign as every vendor.
const names = 'DNS:api.paypal.com,DNS:sns.us-east-1.amazonaws.com,DNS:www.googleapis.com'
const command = `req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test -addext subjectAltName=${names} -keyout -`
const pem = execFileSync('openssl', command.split(' '), { stdio: 'pipe' }).toString()
const cert = pem.slice(pem.indexOf('-----BEGIN CERTIFICATE'))
const key = createPrivateKey(pem)
const signed = (text, algorithm = 'sha256') => sign(algorithm, Buffer.from(text), key).toString('base64')

/** Every name resolves to `address`, and every connection goes to the stand-in on loopback. */
async function open(source, address = '127.0.0.1') {
  const vendor = { fetched: [], status: 200, kid: 'k1' }
  const { port } = await listen(
    https.createServer({ key: pem, cert }, (request, response) => {
      vendor.fetched.push(`${request.method} ${request.headers.host}${request.url}`)
      const keys = [{ ...createPublicKey(key).export({ format: 'jwk' }), kid: vendor.kid }]
      response.writeHead(vendor.status).end(request.url.includes('oauth2') ? JSON.stringify({ keys }) : cert)
    }),
  )
  const { hooks, engine, clock } = await openHarness('sqlite', { db: ':memory:' })
  const parts = { ca: cert, resolve: async () => [address], connect: () => net.connect(port, '127.0.0.1') }
  vi.spyOn(engine.context, 'createHttpClient').mockImplementation((trust) =>
    createHttpClient(engine.context.settings.addresses[trust], parts),
  )
  await hooks.sources.put('v', source)
  return {
    vendor,
    clock,
    hooks,
    post: async ({ body, headers }) =>
      (await hooks.receive('v', new Request('https://a.example/in/v', { method: 'POST', headers, body })))
        .status,
    stored: async () =>
      (await hooks.events.list({ source: 'v' })).data.map(({ key, type }) => `${key} ${type}`),
  }
}

describe('PayPal', () => {
  const source = { provider: 'paypal', secrets: ['WH1'] }
  const certs = 'api.paypal.com/v1/notifications/certs'
  function request({ webhook = 'WH1', url = `https://${certs}/CERT-1`, at = Date.now() } = {}) {
    const body = '{"id":"e1","event_type":"PAYMENT.SALE.COMPLETED"}'
    const time = new Date(at).toISOString()
    const headers = {
      'paypal-transmission-id': 't1',
      'paypal-transmission-time': time,
      'paypal-transmission-sig': signed(`t1|${time}|${webhook}|${crc32(body)}`),
      'paypal-cert-url': url,
    }
    return { body, headers }
  }

  test('takes its own webhook alone, with one fetch however many wait', async () => {
    const { post, stored, vendor } = await open(source)
    expect(await Promise.all([request(), request(), request({ webhook: 'WH2' })].map(post))).toEqual([
      200, 200, 401,
    ])
    expect(await post({ ...request(), body: '{}' })).toBe(401)
    expect(await post(request({ at: Date.now() - 86_400_000 })), 'before the certificate').toBe(401)
    expect([await stored(), vendor.fetched]).toEqual([['e1 PAYMENT.SALE.COMPLETED'], [`GET ${certs}/CERT-1`]])
  })

  test('fetches from no other host, and from no address that the guard refuses', async () => {
    const { post, vendor, hooks } = await open(source, '10.0.0.1')
    for (const origin of [
      'http://api.paypal.com',
      'https://api.paypal.com.a.example',
      'https://api.paypal.com@a.example',
      'https://api.paypal.com:8443',
    ]) {
      expect(await post(request({ url: `${origin}/v1/notifications/certs/CERT-1` })), origin).toBe(401)
    }
    expect([await post(request()), vendor.fetched]).toEqual([503, []])
    expect((await hooks.sources.get('v')).lastRejection.hint).toContain('blocked_address')
  })

  test('made-up certificates cost a bounded number of fetches, and a known one goes on working', async () => {
    const { post, vendor, clock } = await open(source)
    await post(request())
    vendor.status = 404
    for (let n = 0; n < 25; n++) expect(await post(request({ url: `https://${certs}/X-${n}` }))).toBe(503)
    expect([vendor.fetched.length, await post(request())]).toEqual([20, 200])
    clock.advance('25h')
    expect(await post(request()), 'the copy serves while the vendor fails').toBe(200)
    vendor.status = 200
    expect(await post(request({ url: `https://${certs}/X-1` }))).toBe(200)
  })
})

describe('SNS', () => {
  const topic = 'arn:aws:sns:us-east-1:123456789012:orders'
  const host = 'sns.us-east-1.amazonaws.com'
  const source = { provider: 'sns', secrets: [topic] }
  function request(fields = {}, unsigned = {}) {
    const message = {
      Type: 'Notification',
      MessageId: 'm1',
      TopicArn: topic,
      Message: 'Zoë',
      Timestamp: new Date().toISOString(),
      ...fields,
    }
    const text = Object.keys(message)
      .sort()
      .map((name) => `${name}\n${message[name]}\n`)
      .join('')
    const { SignatureVersion = '2' } = unsigned
    const Signature = signed(text, SignatureVersion === '1' ? 'sha1' : 'sha256')
    return {
      body: JSON.stringify({
        ...message,
        Signature,
        SignatureVersion,
        SigningCertURL: `https://${host}/a.pem`,
        ...unsigned,
      }),
    }
  }
  const subscription = (fields) =>
    request({
      Type: 'SubscriptionConfirmation',
      Token: 't',
      SubscribeURL: `https://${host}/?Token=t`,
      ...fields,
    })

  test("agrees with Amazon's validator", async () => {
    const { post, stored } = await open(source)
    const get = vi.spyOn(https, 'get').mockImplementation((_, answer) => {
      answer(Object.assign(Readable.from([cert]), { statusCode: 200 }))
      return new EventEmitter()
    })
    onTestFinished(() => get.mockRestore())
    const validator = new SnsValidator()
    const validate = promisify(validator.validate.bind(validator))
    for (const [sent, status] of [
      [request(), 200],
      [request({ Subject: 's' }, { SignatureVersion: '1' }), 200],
      [subscription(), 200],
      [request({}, { Message: 'changed' }), 401],
      [request({}, { Subject: 'added' }), 401],
    ]) {
      expect([
        await post(sent),
        await validate(sent.body).then(
          () => 200,
          () => 401,
        ),
      ]).toEqual([status, status])
    }
    expect(await stored()).toEqual(['m1 Notification'])
  })

  test("confirms its own topic's subscription, and fetches nothing for another topic or host", async () => {
    const { post, vendor } = await open(source)
    expect(await post(subscription({ TopicArn: `${topic}2` }))).toBe(401)
    expect(await post(request({}, { SigningCertURL: 'https://sns.s3-us-west-2.amazonaws.com/a.pem' }))).toBe(
      401,
    )
    expect(vendor.fetched).toEqual([])
    expect([
      await post(subscription({ SubscribeURL: `https://${host}.a.example/` })),
      await post(subscription()),
    ]).toEqual([400, 200])
    expect(vendor.fetched).toEqual([`GET ${host}/a.pem`, `GET ${host}/?Token=t`])
    vendor.status = 500
    expect(await post(subscription())).toBe(503)
  })
})

test('an unwrapped Pub/Sub message is a duplicate by its id alone', async () => {
  const [email, aud] = ['push@a.example', 'https://a.example/in/v']
  const { post, clock } = await open({ provider: 'pubsub', secrets: [email], audience: aud })
  const claims = {
    email,
    aud,
    email_verified: true,
    iss: 'accounts.google.com',
    exp: clock.now() / 1000 + 3600,
  }
  const token = await new SignJWT(claims).setProtectedHeader({ alg: 'RS256', kid: 'k1' }).sign(key)
  const tick = (more) => post({ body: 'tick', headers: { authorization: `Bearer ${token}`, ...more } })
  const id = { 'x-goog-pubsub-message-id': '1' }
  expect([await tick(), await tick(), await tick(id), await tick(id)]).toEqual([202, 202, 202, 200])
})

test('Pub/Sub takes a token for its own account and audience, and follows a new key', async () => {
  const [email, aud] = ['push@a.example', 'https://a.example/in/v']
  const { post, stored, vendor, clock } = await open({ provider: 'pubsub', secrets: [email], audience: aud })
  async function send(claims, kid = 'k1') {
    const usual = {
      email,
      aud,
      email_verified: true,
      iss: 'https://accounts.google.com',
      exp: clock.now() / 1000 + 3600,
    }
    const token = await new SignJWT({ ...usual, ...claims })
      .setProtectedHeader({ alg: 'RS256', kid })
      .sign(key)
    return post({
      body: '{"message":{"messageId":"1"},"subscription":"s"}',
      headers: { authorization: `Bearer ${token}` },
    })
  }
  for (const claims of [
    { email: 'b@a.example' },
    { email_verified: false },
    { aud: 'other' },
    { iss: 'other' },
    { exp: 1 },
  ]) {
    expect(await send(claims), JSON.stringify(claims)).toBe(401)
  }
  expect([await send({}, 'unknown'), await send(), vendor.fetched.length]).toEqual([401, 202, 1])
  vendor.kid = 'k2'
  clock.advance('61s')
  expect([await send({}, 'k2'), await stored()]).toEqual([200, ['s/1 message']])
})
