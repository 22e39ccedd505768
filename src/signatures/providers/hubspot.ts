import { findMacKey, mac, type Signed, sha256, sha256Base64 } from '../mac.js'
import { defaultWindow, type Provider } from '../provider.js'
import { isTimestamp, pick } from '../request.js'
import { batch, label, malformed, urlMismatch } from '../verdict.js'

const header = 'x-hubspot-signature-v3'
const timestampHeader = 'x-hubspot-request-timestamp'

/** The escapes of : / ? @ ! $ ' ( ) * , ; are the only ones that HubSpot decodes before it signs. */
const decodedEscapes = /%(3A|2F|3F|40|21|24|27|28|29|2A|2C|3B)/gi

export const hubspot: Provider = {
  signatureHeaders: [header],
  window: defaultWindow,
  signsUrl: true,
  itemsField: '',
  typeInBody: true,

  authenticate(request, keys) {
    const signature = request.header(header)
    if (!signature) return malformed(header)
    const timestamp = request.header(timestampHeader)
    if (!isTimestamp(timestamp)) return malformed(timestampHeader)
    const key = findMacKey(sha256Base64, keys, signed(request.method, request.url, request.body, timestamp), [
      signature,
    ])
    return key ? { kind: 'authentic', key, millis: Number(timestamp) } : urlMismatch
  },

  describe: (request) =>
    batch(request.json(), (item) => {
      const key = keyOf(item)
      return { ...(key && { key, isHash: true }), type: label(pick(item, 'subscriptionType')) }
    }),

  sign({ url, body, timeMs }, key: Buffer) {
    const timestamp = String(timeMs)
    return {
      [header]: mac(sha256Base64, key, signed('POST', url, body, timestamp)),
      [timestampHeader]: timestamp,
    }
  },
}

function signed(method: string, url: string, body: Uint8Array, timestamp: string): Signed {
  return [method, url.replace(decodedEscapes, (text) => decodeURIComponent(text)), body, timestamp]
}

/** `eventId` is not unique and a retry changes `attemptNumber`, so the key is a hash of every other field. */
function keyOf(item: unknown): string | undefined {
  if (typeof item !== 'object' || item === null) return undefined
  const fields = Object.entries(item)
    .filter(([name]) => name !== 'attemptNumber')
    .sort(([a], [b]) => (a < b ? -1 : 1))
  try {
    return sha256(JSON.stringify(fields, refuseRounded))
  } catch {
    // A rounded number, or nesting too deep to walk: the item's exact bytes decide instead.
    return undefined
  }
}

function refuseRounded(_name: string, value: unknown): unknown {
  if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER) throw new RangeError('rounded')
  return value
}
