import { findMacKey, sha256Hex } from '../mac.js'
import { mebibyte, type Provider } from '../provider.js'
import { isTimestamp } from '../request.js'
import { empty200, event, label, mismatch, missing } from '../verdict.js'
import { signatureFields } from './mailgun-fields.js'

/** Mailgun signs a time and a random token, and not the event. */
export const mailgun: Provider = {
  signatureHeaders: [],
  // Retries last 8 h and may keep their first timestamp.
  window: 9 * 3600,
  // Inbound mail comes with its attachments.
  maxBytes: 32 * mebibyte,

  authenticate(request, keys) {
    const field = signatureFields(request)
    const timestamp = field('timestamp')
    const token = field('token')
    const signatures = [field('signature'), field('parent-signature')].filter((text) => text !== undefined)
    if (!isTimestamp(timestamp) || !token || signatures.length === 0) {
      return missing("The body's timestamp, token or signature is absent or malformed")
    }
    const key = findMacKey(sha256Hex, keys, [timestamp + token], signatures)
    if (!key) return mismatch('No signature matches: check that the secret is the webhook signing key')
    return { kind: 'authentic', key, id: token, seconds: Number(timestamp) }
  },

  describe(request, { id: token = '', seconds = 0 }) {
    const id = label(request.json('event-data', 'id'))
    const time = request.json('event-data', 'timestamp')
    // An id is unique only within a day. Inbound mail has none, which leaves the token.
    const key = id && typeof time === 'number' ? `${id}@${time}` : (id ?? token)
    const nonce = { text: token, seconds }
    return { ...event(key, request.json('event-data', 'event'), empty200), providerId: id, nonce }
  },
}
