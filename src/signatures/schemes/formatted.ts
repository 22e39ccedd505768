import { randomUUID } from 'node:crypto'
import { headerName, type SignatureFormat, splitTemplate } from '../format.js'
import { type Digest, findMacKey, mac } from '../mac.js'
import { defaultWindow, type Message, optionalHeader, type Scheme, unixSeconds } from '../provider.js'
import { isTimestamp } from '../request.js'
import { malformed, mismatch } from '../verdict.js'

// Bounded, so that no header makes the pattern backtrack for long.
const captures: Record<string, string> = {
  '{signature}': '(?<signature>[\\w+/=-]{1,256})',
  '{timestamp}': '(?<timestamp>\\d{1,15})',
  '{id}': '(?<id>.{1,256}?)',
}

/** As seconds this is the year 5138 and as milliseconds 1973, so the size tells the unit. */
const firstMillis = 1e11

interface FormattedScheme extends Scheme {
  sign(message: Message, key: Buffer): Record<string, string>
}

/** One HMAC in one header, as a checked `SignatureFormat` describes it. */
export function formattedScheme(format: SignatureFormat): FormattedScheme {
  const header = headerName(format.header)
  const [timestampHeader, idHeader, typeHeader] = [
    format.timestampHeader,
    format.idHeader,
    format.typeHeader,
  ].map((name) => name && headerName(name))
  const digest: Digest = { algorithm: format.algorithm ?? 'sha256', encoding: format.encoding ?? 'hex' }
  const signed = splitTemplate(format.signed ?? '{body}').filter(Boolean)
  const value = splitTemplate(format.format ?? '{signature}')
  const source = value.map((part, at) => (at % 2 ? captures[part] : part.replace(/\W/g, '\\$&')))
  const pattern = new RegExp(`^${source.join('')}$`)
  const signsTime = signed.includes('{timestamp}')
  const signsId = signed.includes('{id}')

  return {
    signatureHeaders: [header],
    window: signsTime ? defaultWindow : undefined,

    authenticate(request, keys) {
      const found = pattern.exec(request.header(header) ?? '')?.groups
      if (!found?.signature) return malformed(header)
      const timestamp = found.timestamp ?? (timestampHeader && request.header(timestampHeader))
      if (signsTime && !isTimestamp(timestamp)) return malformed(timestampHeader ?? header)
      const id = found.id ?? (idHeader && request.header(idHeader))
      if (signsId && !id) return malformed(idHeader ?? header)

      const key = findMacKey(digest, keys, fill(signed, request.body, timestamp, id), [found.signature])
      if (!key) return mismatch()
      if (!signsTime) return { kind: 'authentic', key, id }
      const time = Number(timestamp)
      return time < firstMillis
        ? { kind: 'authentic', key, id, seconds: time }
        : { kind: 'authentic', key, id, millis: time }
    },

    sign(message, key) {
      const timestamp = unixSeconds(message)
      const id = message.id ?? randomUUID()
      const signature = mac(digest, key, fill(signed, message.body, timestamp, id))
      return {
        [header]: fill(value, signature, timestamp, id).join(''),
        ...optionalHeader(timestampHeader, timestamp),
        ...optionalHeader(idHeader, id),
        ...optionalHeader(typeHeader, message.type),
      }
    },
  }
}

/** `content` is the body in what is signed, and the signature in a header's value. */
function fill<T>(template: readonly string[], content: T, timestamp = '', id = ''): (string | T)[] {
  return template.map((part) => {
    if (part === '{body}' || part === '{signature}') return content
    if (part === '{timestamp}') return timestamp
    return part === '{id}' ? id : part
  })
}
