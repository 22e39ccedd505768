import { createHmac } from 'node:crypto'
import { signWebhookPayload } from '@notionhq/client'
import Razorpay from 'razorpay'
import { validateWebhook } from 'replicate'
import { Webhook, WebhookAsymmetric, WebhookAsymmetricSigner } from 'standardwebhooks'
import { describe, expect, test } from 'vitest'
import { sign, verify } from '../../src/signatures/index.js'
import { check, fetchingProviders, now, seconds, secret, url } from './requests.js'

const mac = (text, encoding = 'hex', algorithm = 'sha256', key = secret) =>
  createHmac(algorithm, key).update(text).digest(encoding)
const post = (provider, body, headers, config = {}) =>
  check(provider, { method: 'POST', url, headers, body: Buffer.from(body) }, { secrets: [secret], ...config })
const standard = (body) => ({
  'webhook-id': 'h',
  'webhook-timestamp': String(seconds),
  'webhook-signature': `v1,AAAA, ${new Webhook(secret).sign('h', now, body)}`,
})
const basic = () => ({ authorization: `Basic ${btoa('u:p:q')}` })
const iso = '2027-01-15T08:00:00Z'

// Each header is written out here from the vendor's description, without the code under test.
test.each([
  ['razorpay', { event: 't' }, (b) => ({ 'x-razorpay-signature': mac(b), 'x-razorpay-event-id': 'h' }), 'h'],
  [
    'woocommerce',
    { id: 31 },
    (b) => ({
      'x-wc-webhook-signature': mac(b, 'base64', 'sha256', 'a&b'),
      'x-wc-webhook-topic': 't',
      'x-wc-webhook-delivery-id': 'h',
    }),
    undefined,
    'a&amp;b',
  ],
  [
    'paystack',
    { event: 't', data: { id: 1 } },
    (b) => ({ 'x-paystack-signature': mac(b, 'hex', 'sha512') }),
    undefined,
  ],
  ['openai', { id: 'i', type: 't' }, standard, 'h'],
  ['replicate', { id: 'i', status: 't' }, standard, 'h'],
  ['supabase', { metadata: { uuid: 'i', name: 't' } }, standard, 'i', `v1,${secret}`],
  ['jira', { id: 1, webhookEvent: 't' }, (b) => ({ 'x-hub-signature': `sha256=${mac(b)}` }), undefined],
  [
    'typeform',
    { event_id: 'i', event_type: 't' },
    (b) => ({ 'typeform-signature': `sha256=${mac(b, 'base64')}` }),
    'i',
  ],
  ['notion', { id: 'i', type: 't' }, (b) => ({ 'x-notion-signature': `sha256=${mac(b)}` }), 'i'],
  ['intercom', { id: 'i', topic: 't' }, (b) => ({ 'x-hub-signature': `sha1=${mac(b, 'hex', 'sha1')}` }), 'i'],
  ['quickbooks', [{ id: 'i', type: 't' }], (b) => ({ 'intuit-signature': mac(b, 'base64') }), 'i'],
  [
    'xero',
    { events: [{ eventCategory: 't' }] },
    (b) => ({ 'x-xero-signature': mac(b, 'base64') }),
    undefined,
  ],
  [
    'docusign',
    { event: 't' },
    (b) => ({ 'x-docusign-signature-1': 'AAAA', 'x-docusign-signature-2': mac(b, 'base64') }),
    undefined,
  ],
  [
    'workos',
    { id: 'i', event: 't' },
    (b) => ({ 'workos-signature': `t=${seconds}000, v1=${mac(`${seconds}000.${b}`)}` }),
    'i',
  ],
  [
    'mux',
    { id: 'i', type: 't' },
    (b) => ({ 'mux-signature': `t=${seconds},v1=00,v1=${mac(`${seconds}.${b}`)}` }),
    'i',
  ],
  [
    'elevenlabs',
    { type: 't' },
    (b) => ({ 'elevenlabs-signature': `t=${seconds},v0=${mac(`${seconds}.${b}`)}` }),
    undefined,
  ],
  [
    'pagerduty',
    { event: { id: 'i', event_type: 't' } },
    (b) => ({ 'x-pagerduty-signature': `v1=00,v1=${mac(b)}` }),
    'i',
  ],
  [
    'zendesk',
    { id: 7, type: 't' },
    (b) => ({
      'x-zendesk-webhook-signature': mac(iso + b, 'base64'),
      'x-zendesk-webhook-signature-timestamp': iso,
    }),
    undefined,
  ],
  ['telegram', { update_id: 7, t: {} }, () => ({ 'x-telegram-bot-api-secret-token': secret }), '7'],
  ['postmark', { RecordType: 't' }, basic, undefined, 'u:p:q'],
  ['chargebee', { id: 'i', event_type: 't' }, basic, 'i', 'u:p:q'],
  ['okta', { data: { events: [{ uuid: 'i', eventType: 't' }] } }, () => ({ authorization: secret }), 'i'],
  ['revenuecat', { event: { id: 'i', type: 't' } }, () => ({ authorization: secret }), 'i'],
])('%s gives the key and type of %j', (provider, json, headersFor, key, own = secret) => {
  const body = JSON.stringify(json)
  const verdict = post(provider, body, headersFor(body), { secrets: [own] })
  const [first] = verdict.items ?? [verdict]
  expect([first.providerId ?? first.key, first.type]).toEqual([key, 't'])
})

test("Razorpay's, Notion's and Replicate's libraries agree with Hookwell", async () => {
  const body = '{"id":"i","name":"Zoë"}'
  expect(
    Razorpay.validateWebhookSignature(
      body,
      sign({ provider: 'razorpay', secret, body })['x-razorpay-signature'],
      secret,
    ),
  ).toBe(true)
  const notion = { 'x-notion-signature': await signWebhookPayload({ body, verificationToken: secret }) }
  expect(post('notion', body, notion).key).toBe('i')
  const request = new Request(url, {
    method: 'POST',
    body,
    headers: sign({ provider: 'replicate', secret, body }),
  })
  expect(await validateWebhook(request, secret)).toBe(true)
})

test('every item from Adyen must be signed', () => {
  const item = (success, eventDate, signedAs = success) => ({
    NotificationRequestItem: {
      ...{
        pspReference: 'p',
        merchantAccountCode: 'm',
        merchantReference: 'a:b',
        eventCode: 'CAPTURE',
        success,
        eventDate,
      },
      amount: { value: 0, currency: 'EUR' },
      additionalData: {
        hmacSignature: mac(
          `p::m:a:b:0:EUR:CAPTURE:${signedAs}`,
          'base64',
          'sha256',
          Buffer.from('0a1b', 'hex'),
        ),
      },
    },
  })
  const send = (...notificationItems) =>
    post('adyen', JSON.stringify({ notificationItems }), {}, { secrets: ['0A1B'] })
  expect(send(item('true', 1), item('false', 2)).items).toEqual([{ type: 'CAPTURE' }, { type: 'CAPTURE' }])
  expect(send(item('true', 1), item('true', 1, 'false')).code).toBe('signature_mismatch')
  expect(send().code).toBe('signature_missing')
})

test('handshakes of WooCommerce, Xero and Okta are answered', () => {
  const answered = { kind: 'handshake', reply: { status: 200 } }
  expect(post('woocommerce', 'webhook_id=12', {})).toEqual(answered)
  expect(post('xero', '{"events":[]}', { 'x-xero-signature': mac('{"events":[]}', 'base64') })).toEqual(
    answered,
  )
  expect(post('xero', '{"events":[]}', { 'x-xero-signature': 'AAAA' }).kind).toBe('rejected')
  const headers = { 'x-okta-verification-challenge': 'c' }
  expect(check('okta', { method: 'GET', url, headers, body: Buffer.alloc(0) }).reply.body).toBe(
    '{"verification":"c"}',
  )
})

test("Notion's token is kept only while the secret is pending, which itself verifies nothing", () => {
  const pending = { secrets: ['pending'] }
  expect(post('notion', '{"verification_token":"secret_a"}', {}, pending).verificationToken).toBe('secret_a')
  expect(post('notion', '{"verification_token":"secret_a"}', {}).hint).not.toContain('secret_a')
  expect(
    post('notion', '{}', { 'x-notion-signature': `sha256=${mac('{}', 'hex', 'sha256', 'pending')}` }, pending)
      .kind,
  ).toBe('rejected')
})

describe('Standard Webhooks', () => {
  const signer = new WebhookAsymmetricSigner(`whsk_${btoa('s'.repeat(32))}`)
  const config = { secrets: [signer.publicKey()], endpointId: 'ep_1' }

  test('v2a verifies for its own endpoint id alone', () => {
    const headers = { ...standard('{}'), 'webhook-signature': signer.sign('ep_1', 'h', now, '{}') }
    expect(post('standard', '{}', headers, config).key).toBe('h')
    for (const endpointId of ['ep_2', undefined]) {
      expect(post('standard', '{}', headers, { ...config, endpointId }).hint).toContain('endpointId')
    }
  })

  test('a challenge is answered as the reference library answers it', () => {
    const answer = (options) =>
      post('standard', '', { 'webhook-challenge': 'c' }, options).reply.headers['webhook-challenge-response']
    expect(answer()).toBe(new Webhook(secret).endpointVerificationResponse('c'))
    expect(answer(config)).toBe(
      new WebhookAsymmetric('ep_1', config.secrets).endpointVerificationResponse('c'),
    )
  })
})

test.each([
  ['v1={signature}', 'v1=00,v1=SIG'],
  ['v1={signature}', 'v0=00, v1=SIG, v1=00'],
  ['{signature}', '00 SIG'],
  ['v1,{signature}', 'v1,00 v1,SIG'],
  ['t={timestamp};s={signature}', `t=${iso};s=00;s=SIG`],
  ['{signature},t={timestamp}', '00,SIG,t=1'],
])('hmac with the format %s finds its signature in %s', (format, value) => {
  const kindWith = (signature) =>
    post('hmac', '{}', { s: value.replace('SIG', signature) }, { signature: { header: 's', format } }).kind
  expect([kindWith(mac('{}')), kindWith(mac('[]'))]).toEqual(['event', 'rejected'])
})

test.each([
  ['2027-01-15T09:00:00.5+01:00', 'event'],
  ['2027-01-15T08:00:00', 'event'],
  ['2027-01-15T09:00:00Z', 'timestamp_out_of_range'],
  ['2027-13-45T08:00:00Z', 'signature_missing'],
])('hmac takes the time %s as %s', (t, outcome) => {
  const signature = { header: 's', signed: '{timestamp}{body}', timestampHeader: 't' }
  const verdict = post('hmac', '{}', { s: mac(`${t}{}`), t }, { signature })
  expect(verdict.code ?? verdict.kind).toBe(outcome)
})

test.each(fetchingProviders)('verify says that it cannot check %s', (provider) => {
  const own = { paypal: 'WH1', sns: 'arn:aws:sns:us-east-1:123456789012:t', pubsub: 'a@b.example' }[provider]
  expect(() => verify({ provider, secrets: [own], headers: {}, body: '{}' })).toThrow(/has to be fetched/)
})
