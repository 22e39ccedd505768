import { invalidInput } from '../../errors.js'
import { decodeHex } from '../keys.js'
import { findMacKey, mac, sha256Base64 } from '../mac.js'
import type { Provider } from '../provider.js'
import { pick } from '../request.js'
import { formattedScheme } from '../schemes/formatted.js'
import { batch, contentReply, event, label, mismatch, missing } from '../verdict.js'

/** Banking and management webhooks sign the whole body. Payment webhooks sign some fields of each item. */
const wholeBody = formattedScheme({ header: 'hmacsignature', encoding: 'base64' })
const itemsField = 'notificationItems'
const signedFields = [
  ['pspReference'],
  ['originalReference'],
  ['merchantAccountCode'],
  ['merchantReference'],
  ['amount', 'value'],
  ['amount', 'currency'],
  ['eventCode'],
  ['success'],
]
const reply = contentReply('text/plain; charset=utf-8', '[accepted]')

/** A payment webhook has to be parsed before it is known to be authentic. It holds one item of a few KiB. */
const maxUnverifiedBytes = 256 * 1024

const fieldOf = (item: unknown, ...path: string[]) => pick(item, 'NotificationRequestItem', ...path)

function signedText(item: unknown): string {
  // An object could not be turned into text safely, and is in no real item.
  return signedFields
    .map((path) => fieldOf(item, ...path))
    .map((value) => (typeof value === 'object' ? '' : value))
    .join(':')
}

function keyOf(secret: string, field: string): Buffer {
  const key = decodeHex(secret)
  if (!key) throw invalidInput(field, "must be Adyen's HMAC key, in hex")
  return key
}

/** The `hmacSignature` that an element of `notificationItems` should have. */
export function adyenItemSignature(item: unknown, secret: string): string {
  return mac(sha256Base64, keyOf(secret.trim(), 'secret'), [signedText(item)])
}

export const adyen: Provider = {
  ...wholeBody,
  itemsField,
  typeInBody: true,
  keysOf: (secret, field) => [keyOf(secret, field)],

  authenticate(request, keys) {
    if (request.header('hmacsignature')) return wholeBody.authenticate(request, keys)
    const items = request.body.length <= maxUnverifiedBytes && request.json(itemsField)
    let key: Buffer | undefined
    for (const item of Array.isArray(items) ? items : []) {
      const signature = label(fieldOf(item, 'additionalData', 'hmacSignature'))
      if (!signature) return missing('An item has no hmacSignature in its additionalData')
      key = findMacKey(sha256Base64, keys, [signedText(item)], [signature])
      if (!key) return mismatch("An item's hmacSignature does not match: check the HMAC key")
    }
    return key
      ? { kind: 'authentic', key }
      : missing('There is no HmacSignature header, and no JSON with signed items')
  },

  describe(request) {
    const items = request.json(itemsField)
    if (!Array.isArray(items) || items.length === 0) return event(undefined, request.json('type'), reply)
    // Items with the same signed fields can bring a later date and other details, so each is hashed whole.
    const identify = (item: unknown) => ({ type: label(fieldOf(item, 'eventCode')) })
    return batch(items, identify, { path: [itemsField], reply })
  },
}
