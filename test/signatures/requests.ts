import { createHmac, generateKeyPairSync, sign as signBytes } from 'node:crypto'
import { sign } from '../../src/signatures/index.js'
import { setUp } from '../../src/signatures/judge.js'
import { providerNames } from '../../src/signatures/providers/index.js'
import { verifierFor } from '../../src/signatures/verifier.js'

export const seconds = 1_800_000_000
export const nowMs = seconds * 1000
export const now = new Date(nowMs)
export const url = 'https://hooks.example.com/in/source'
export const secret = `whsec_${Buffer.from('a secret of thirty-two bytes ...').toString('base64')}`
export const form = { 'content-type': 'application/x-www-form-urlencoded' }

export const ed25519 = generateKeyPairSync('ed25519')
export const ed25519Bytes = ed25519.publicKey.export({ format: 'der', type: 'spki' }).subarray(-32)
const p256 = generateKeyPairSync('ec', { namedCurve: 'P-256' })

/** These send their secret as it is, and sign nothing. */
export const tokenProviders = ['token', 'telegram', 'postmark', 'chargebee', 'okta', 'revenuecat']
export const fetchingProviders = ['paypal', 'sns', 'pubsub']
/** What `verify` can check. */
export const offlineProviders = providerNames.filter((name) => !fetchingProviders.includes(name))
export const signingProviders = offlineProviders.filter((name) => !tokenProviders.includes(name))

const ownSecrets = { adyen: '0a1b'.repeat(16), postmark: `user:${secret}`, chargebee: `user:a:${secret}` }

const hmacFormat = {
  header: 'X-Acme-Signature',
  signed: '{id}/{timestamp}/{body}',
  format: 't={timestamp};s={signature}',
  idHeader: 'X-Acme-Id',
  typeHeader: 'X-Acme-Type',
}

export function hexMac(text, key = secret) {
  return createHmac('sha256', key).update(text).digest('hex')
}

export function configFor(provider) {
  const publicKeys = {
    discord: ed25519Bytes.toString('hex'),
    sendgrid: p256.publicKey.export({ format: 'der', type: 'spki' }).toString('base64'),
  }
  return {
    provider,
    secrets: [publicKeys[provider] ?? ownSecrets[provider] ?? secret],
    ...(provider === 'token' && { token: { header: 'X-Acme-Token', prefix: 'Bearer ' } }),
    ...(provider === 'hmac' && { signature: hmacFormat }),
  }
}

export function mailgunSignature(token, time = seconds) {
  return { timestamp: String(time), token, signature: hexMac(`${time}${token}`) }
}

function usualBody(provider, time) {
  if (provider === 'twilio') return 'MessageSid=SM1&MessageStatus=sent&Body=Zo%C3%AB'
  if (provider === 'mailgun') return { signature: mailgunSignature('token', time) }
  return { id: 'body-id', type: 'body.type', name: 'Zoë', webhookTimestamp: time * 1000 }
}

function signatureHeaders(provider, body, time, options) {
  const signed = Buffer.concat([Buffer.from(String(time)), body])
  if (provider === 'mailgun') return {}
  if (provider === 'discord') {
    const signature = signBytes(null, signed, ed25519.privateKey).toString('hex')
    return { 'x-signature-ed25519': signature, 'x-signature-timestamp': String(time) }
  }
  if (provider === 'sendgrid') {
    return {
      'x-twilio-email-event-webhook-signature': signBytes('sha256', signed, p256.privateKey).toString(
        'base64',
      ),
      'x-twilio-email-event-webhook-timestamp': String(time),
    }
  }
  const { secrets, ...config } = configFor(provider)
  return sign({ ...config, secret: secrets[0], body, url, now: new Date(time * 1000), ...options })
}

/** An authentic request from any provider. */
export function requestFrom(
  provider,
  { time = seconds, body = usualBody(provider, time), headers = {}, ...options } = {},
) {
  const bytes = Buffer.from(typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body))
  return {
    method: 'POST',
    url: options.url ?? url,
    headers: {
      ...(provider === 'twilio' && form),
      ...signatureHeaders(provider, bytes, time, options),
      ...headers,
    },
    body: bytes,
  }
}

export const verifierOf = (provider, config = {}) => verifierFor(setUp({ ...configFor(provider), ...config }))

export const check = (provider, request, config = {}) => verifierOf(provider, config).check(request, nowMs)

export function verdictOf(provider, options = {}) {
  return check(provider, requestFrom(provider, options))
}

export function thrownBy(action) {
  try {
    action()
  } catch (error) {
    return error
  }
  throw new Error('Nothing was thrown')
}
