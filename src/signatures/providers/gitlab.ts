import { randomUUID } from 'node:crypto'
import { sameToken } from '../mac.js'
import { mebibyte, optionalHeader, type Provider } from '../provider.js'
import { standardKey, standardScheme } from '../schemes/standard-webhooks.js'
import { event, malformed, mismatch } from '../verdict.js'

const tokenHeader = 'x-gitlab-token'
const signing = standardScheme('webhook')

/** A signing token (`whsec_…`) signs as Standard Webhooks; a secret token is simply sent along. */
export const gitlab: Provider = {
  signatureHeaders: [tokenHeader, ...signing.signatureHeaders],
  window: signing.window,
  maxBytes: 25 * mebibyte,
  // Versions before 17.4 send no id, and none retries, so a later request with the same body is a new event.
  hashLifetime: 0,
  keptHeaders: [
    'x-gitlab-event',
    'x-gitlab-event-uuid',
    'x-gitlab-webhook-uuid',
    'x-gitlab-instance',
    'idempotency-key',
  ],

  keysOf(secret, field) {
    if (/^(raw:|whpk_|whsk_)/.test(secret)) return [standardKey(secret, field)]
    // Nothing stops a secret token from looking like a signing token.
    return secret.startsWith('whsec_') ? [standardKey(secret, field), secret] : [secret]
  },

  authenticate(request, keys) {
    const token = request.header(tokenHeader)
    // Node reads a header's bytes as Latin-1.
    const key =
      token && keys.find((own) => typeof own === 'string' && sameToken(Buffer.from(token, 'latin1'), own))
    if (key) return { kind: 'authentic', key }
    if (request.header('webhook-signature')) return signing.authenticate(request, keys)
    return token
      ? mismatch('The secret token does not match')
      : malformed(`${tokenHeader} or webhook-signature`)
  },

  describe: (request) => ({
    ...event(
      request.header('webhook-id') ?? request.header('idempotency-key'),
      request.header('x-gitlab-event'),
    ),
    action: request.field(['object_attributes', 'action']),
  }),

  sign(message, key) {
    const id = message.id ?? randomUUID()
    const proof =
      typeof key === 'string'
        ? { [tokenHeader]: Buffer.from(key).toString('latin1') }
        : signing.sign({ ...message, id }, key)
    return { ...proof, 'idempotency-key': id, ...optionalHeader('x-gitlab-event', message.type) }
  },
}
