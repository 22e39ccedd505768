import { invalidInput } from '../errors.js'

const TOKEN = /^[!#$%&'*+.^_`|~0-9a-z-]+$/i
/** Headers travel as Latin-1, and a line break would start another one. */
const VALUE = /^[\t\x20-\x7e\x80-\xff]*$/

/** These describe one connection or frame one message, so only the HTTP client may set them. */
const RESERVED = new Set([
  'connection',
  'content-length',
  'expect',
  'host',
  'http2-settings',
  'keep-alive',
  'proxy-authenticate',
  'proxy-authorization',
  'proxy-connection',
  'te',
  'trailer',
  'transfer-encoding',
  'upgrade',
])

export function checkHeaderName(name: string, field: string): void {
  // A bad name is not repeated: it is often a whole pasted line, secret included.
  if (!TOKEN.test(name)) {
    throw invalidInput(field, 'must be a header name such as X-Api-Key, with no spaces or colons')
  }
  if (RESERVED.has(name.toLowerCase())) {
    throw invalidInput(field, `the ${name} header belongs to the HTTP connection and cannot be set`)
  }
}

export function checkHeaderValue(value: string, field: string): void {
  if (!VALUE.test(value)) {
    throw invalidInput(
      field,
      'a header value cannot hold line breaks, control characters or text outside Latin-1',
    )
  }
}

export function isSendableHeader(name: string, value: string): boolean {
  return TOKEN.test(name) && !RESERVED.has(name.toLowerCase()) && VALUE.test(value)
}
