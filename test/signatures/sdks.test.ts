import * as octokit from '@octokit/webhooks-methods'
import { Webhook as StandardWebhook } from 'standardwebhooks'
import Stripe from 'stripe'
import { Webhook as SvixWebhook } from 'svix'
import { describe, expect, test } from 'vitest'
import { sign, verify } from '../../src/signatures/index.js'
import { createSigner, generateSecret } from '../../src/signatures/signer.js'

// The SDKs read the real clock.
const secret = generateSecret()
const event = { id: 'evt_1', type: 'order.paid', name: 'Zoë 東京' }
const body = JSON.stringify(event)
const accepted = { ok: true, key: 'evt_1', type: 'order.paid' }
const message = () => ({ id: 'evt_1', timestamp: Math.floor(Date.now() / 1000), body: Buffer.from(body) })

describe('requests that an SDK signed are accepted', () => {
  test.each([
    ['stripe', 'Stripe-Signature'],
    ['timestamped', 'X-Signature'],
  ])('%s, signed by Stripe', (provider, header) => {
    const headers = { [header]: Stripe.webhooks.generateTestHeaderString({ payload: body, secret }) }
    expect(verify({ provider, secrets: [secret], headers, body })).toEqual(accepted)
  })

  test('github, signed by Octokit', async () => {
    const headers = { 'X-Hub-Signature-256': await octokit.sign(secret, body) }
    expect(verify({ provider: 'github', secrets: [secret], headers, body })).toEqual({ ok: true })
  })

  test.each([
    ['standard', 'webhook', StandardWebhook],
    ['polar', 'webhook', StandardWebhook],
    ['svix', 'svix', SvixWebhook],
    ['svix', 'webhook', SvixWebhook],
    ['clerk', 'svix', SvixWebhook],
    ['resend', 'svix', SvixWebhook],
  ])('%s, in %s- headers', (provider, prefix, Webhook) => {
    const { id, timestamp } = message()
    const headers = {
      [`${prefix}-id`]: id,
      [`${prefix}-timestamp`]: String(timestamp),
      [`${prefix}-signature`]: new Webhook(secret).sign(id, new Date(timestamp * 1000), body),
    }
    expect(verify({ provider, secrets: [secret], headers, body })).toEqual(accepted)
  })
})

describe('what we sign verifies with the SDKs', () => {
  test('a delivery during a rotation, with either secret and no other', () => {
    const previous = generateSecret()
    const headers = createSigner(['timestamped', 'standard'], [secret, previous])(message())
    const verifiers = [
      (key) => new StandardWebhook(key).verify(body, headers),
      (key) => new SvixWebhook(key).verify(body, headers),
      (key) => Stripe.webhooks.constructEvent(body, headers['x-signature'], key),
    ]
    for (const verifyWith of verifiers) {
      expect(verifyWith(secret)).toEqual(event)
      expect(verifyWith(previous)).toEqual(event)
      expect(() => verifyWith(generateSecret())).toThrow(/signature/i)
    }
  })

  test('a delivery under an imported secret, whose bytes are the key', () => {
    const headers = createSigner(['standard'], ['imported-secret'])(message())
    expect(new StandardWebhook('imported-secret', { format: 'raw' }).verify(body, headers)).toEqual(event)
  })

  test('the headers from sign()', async () => {
    const headers = (provider) => sign({ provider, secret, body })
    expect(Stripe.webhooks.constructEvent(body, headers('stripe')['stripe-signature'], secret)).toEqual(event)
    expect(await octokit.verify(secret, body, headers('github')['x-hub-signature-256'])).toBe(true)
    expect(new StandardWebhook(secret).verify(body, headers('standard'))).toEqual(event)
    expect(new SvixWebhook(secret).verify(body, headers('svix'))).toEqual(event)
  })
})
