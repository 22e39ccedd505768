import { HookwellError, invalidInput } from '../errors.js'
import type { Provider } from './provider.js'

// Readers for the options that `verify` and `sign` share.

export type Body = string | Uint8Array | ArrayBuffer

export function bytesOf(body: Body | undefined): Buffer {
  // Frameworks leave the body undefined when a request has none.
  if (body === undefined || body === null || typeof body === 'string') return Buffer.from(body ?? '')
  if (ArrayBuffer.isView(body)) return Buffer.from(body.buffer, body.byteOffset, body.byteLength)
  if (body instanceof ArrayBuffer) return Buffer.from(body)
  throw new HookwellError(
    'body_consumed',
    'body: must be the raw text or bytes, because a signature does not survive parsing. If a JSON body parser ran first, read the raw body on this route instead',
    { field: 'body' },
  )
}

export function timeOf(now: Date | undefined): number {
  if (now === undefined) return Date.now()
  if (!(now instanceof Date) || !(now.getTime() >= 0)) throw invalidInput('now', 'must be a valid Date')
  return now.getTime()
}

export function urlFor(provider: Provider, url: string | undefined): string {
  const text = String(url ?? '').trim()
  if (provider.signsUrl && !/^https?:\/\//i.test(text)) {
    throw invalidInput(
      'url',
      'must be the whole public URL, from https:// on, because this provider signs it',
    )
  }
  return text
}
