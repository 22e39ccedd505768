import { createHmac } from 'node:crypto'
import { Webhook as StandardWebhook } from 'standardwebhooks'
import Stripe from 'stripe'
import { Webhook as SvixWebhook } from 'svix'
import { expect, test } from 'vitest'
import { rawJson } from '../../../src/index.js'
import { VERSION } from '../../../src/version.js'
import { onEachDatabase } from '../../support/databases.js'
import { manualClock } from '../../support/harness.js'
import { openWithEndpoint, refusal } from '../../support/sending.js'

const verifiers = {
  standard: ({ body, headers }, secret) => new StandardWebhook(secret).verify(body, headers),
  svix: ({ body, headers }, secret) => new SvixWebhook(secret).verify(body, headers),
  stripe: ({ body, headers }, secret) => Stripe.webhooks.constructEvent(body, headers['x-signature'], secret),
}

function expectSignedBy(request, secret) {
  for (const verify of Object.values(verifiers)) expect(verify(request, secret)).toEqual(request.json())
}

function expectNotSignedBy(request, secret) {
  for (const verify of Object.values(verifiers)) expect(() => verify(request, secret)).toThrow(/signature/i)
}

onEachDatabase('signing', (kind) => {
  test('a delivery verifies with the standardwebhooks, svix and stripe packages', async () => {
    const { endpoint, receiver, send } = await openWithEndpoint(kind)
    expect(endpoint.secret).toMatch(/^whsec_[A-Za-z0-9+/]{43}=$/)
    const id = await send({ data: { name: 'Zoë 😀' } })
    const [request] = receiver.requests
    expectSignedBy(request, endpoint.secret)
    expectNotSignedBy(request, `whsec_${'A'.repeat(43)}=`)
    expect(request).toMatchObject({
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        'user-agent': `hookwell/${VERSION}`,
        'x-webhook-id': id,
        'x-webhook-attempt': '1',
      },
    })
  })

  test('an imported secret of another form signs with its bytes', async () => {
    const { receiver, send } = await openWithEndpoint(kind, { secret: ' an old secret\n' })
    await send()
    const [request] = receiver.requests
    expect(verifiers.stripe(request, 'an old secret')).toEqual(request.json())
    expect(verifiers.standard(request, btoa('an old secret'))).toEqual(request.json())
  })

  test('both secrets sign for 24 hours after a rotation', async () => {
    // A day back, so that the libraries accept the timestamps at the overlap's end.
    const options = { clock: manualClock(Date.now() - 24 * 3_600_000) }
    const { hooks, clock, endpoint, receiver, send } = await openWithEndpoint(kind, { options })
    const { secret } = await hooks.endpoints.rotateSecret(endpoint.id)
    clock.advance(24 * 3_600_000 - 1)
    await send()
    clock.advance(1)
    await send()

    const [during, after] = receiver.requests
    expect(during.headers['x-signature']).toMatch(/^t=\d+,v1=\w{64},v1=\w{64}$/)
    expect(during.headers['webhook-signature']).toMatch(/^v1,\S{44} v1,\S{44}$/)
    expectSignedBy(during, endpoint.secret)
    expectSignedBy(during, secret)
    expectSignedBy(after, secret)
    expectNotSignedBy(after, endpoint.secret)
  })

  test('a second rotation keeps the first secret, unless its overlap is nothing', async () => {
    const { hooks, endpoint, receiver, send } = await openWithEndpoint(kind)
    await hooks.endpoints.rotateSecret(endpoint.id)
    const third = await hooks.endpoints.rotateSecret(endpoint.id)
    await send()
    const fourth = await hooks.endpoints.rotateSecret(endpoint.id, { overlap: '0s' })
    await send()
    expectSignedBy(receiver.requests[0], endpoint.secret)
    expectSignedBy(receiver.requests[1], fourth.secret)
    for (const { secret } of [endpoint, third]) expectNotSignedBy(receiver.requests[1], secret)
  })

  test("an operator's own format replaces ours, and signs data alone with the newest secret", async () => {
    const { hooks, clock, endpoint, receiver, send } = await openWithEndpoint(kind, {
      envelope: false,
      signatures: [
        { header: 'X-Shop-Signature', signed: '{body}', format: 'sha256={signature}' },
        {
          header: 'X-Shop-Timed',
          signed: '{timestamp}.{body}',
          format: '{timestamp}:{signature}',
          algorithm: 'SHA512',
          encoding: 'base64',
        },
      ],
    })
    const { secret } = await hooks.endpoints.rotateSecret(endpoint.id)
    const data = '{"é": 1.10}'
    await send({ type: 'café.opened', data: rawJson(data) })
    const [{ body, headers }] = receiver.requests
    const second = Math.floor(clock.now() / 1000)
    const mac = (algorithm, text, encoding) => createHmac(algorithm, secret).update(text).digest(encoding)
    expect(body.toString()).toBe(data)
    expect(headers['x-shop-signature']).toBe(`sha256=${mac('sha256', data, 'hex')}`)
    expect(headers['x-shop-timed']).toBe(`${second}:${mac('sha512', `${second}.${data}`, 'base64')}`)
    expect(headers).not.toHaveProperty('x-signature')
    expect(headers).not.toHaveProperty('webhook-signature')
  })

  test('a signed time that no header carries is sent as X-Webhook-Timestamp', async () => {
    const { endpoint, receiver, send } = await openWithEndpoint(kind, {
      signatures: [
        { header: 'X-Shop-Signature', signed: '{timestamp}.{body}', format: 'sha256={signature}' },
      ],
    })
    await send()
    const [{ body, headers }] = receiver.requests
    const mac = createHmac('sha256', endpoint.secret).update(`${headers['x-webhook-timestamp']}.${body}`)
    expect(headers['x-shop-signature']).toBe(`sha256=${mac.digest('hex')}`)
  })

  test('a type header takes any event type', async () => {
    const signatures = [{ header: 'X-Sig', idHeader: 'X-Webhook-Id', typeHeader: 'X-Event' }]
    const { receiver, send, fateOf } = await openWithEndpoint(kind, { signatures })
    const id = await send()
    expect(receiver.requests[0].headers).toMatchObject({ 'x-event': 'order.paid', 'x-webhook-id': id })
    expect(await fateOf(await send({ type: '注文.paid' }))).toBe('succeeded')
  })

  test('a signature may not take a header that carries something else', async () => {
    const { receiver, addEndpoint } = await openWithEndpoint(kind)
    const withPassword = receiver.url.replace('//', '//user:pass@')
    for (const fields of [
      { signatures: [{ header: 'Content-Type' }] },
      { signatures: [{ header: 'X-Webhook-Id' }] },
      { signatures: [{ header: 'X-Sig', typeHeader: 'X-Webhook-Id' }] },
      { signatures: [{ header: 'Authorization' }], url: withPassword },
    ]) {
      await expect(addEndpoint(fields)).rejects.toThrow(/^signatures/)
    }
  })

  test('a scheme is refused while an earlier secret that it cannot use still signs', async () => {
    const { hooks, clock, endpoint, send, fateOf } = await openWithEndpoint(kind, {
      secret: 'whsec_not*base64',
      signatures: ['timestamped'],
    })
    await hooks.endpoints.rotateSecret(endpoint.id)
    const switchScheme = () => hooks.endpoints.update(endpoint.id, { signatures: ['standard'] })
    await expect(switchScheme()).rejects.toMatchObject(refusal('secret'))
    clock.advance('24h')
    await switchScheme()
    expect(await fateOf(await send())).toBe('succeeded')
  })
})
