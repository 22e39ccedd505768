import { randomUUID } from 'node:crypto'
import { invalidInput } from '../../errors.js'
import { type Digest, findMacKey, mac, sha256, sha256Base64 } from '../mac.js'
import type { Provider } from '../provider.js'
import { pick } from '../request.js'
import { batch, contentReply, event, label, malformed, mismatch, urlMismatch } from '../verdict.js'

const header = 'x-twilio-signature'
const settingsHeader = 'x-twilio-webhooks-signature-settings'
const idHeader = 'i-twilio-idempotency-token'
const sha1Base64: Digest = { algorithm: 'sha1', encoding: 'base64' }
const digests = new Map([
  ['HMAC_SHA1', sha1Base64],
  ['HMAC_SHA256', sha256Base64],
])
const emptyTwiml = contentReply('text/xml', '<?xml version="1.0" encoding="UTF-8"?><Response/>')

/** The form has to be decoded and sorted before it is known to be authentic. */
const maxFields = 1000

const typeFields = ['MessageStatus', 'SmsStatus', 'CallStatus', 'EventType']

export const twilio: Provider = {
  signatureHeaders: [header],
  signsUrl: true,
  typeInBody: true,
  // A caller who presses the same key twice causes the same form twice, and only the id tells them apart.
  hashLifetime: 0,
  keptHeaders: [idHeader, 'x-home-region'],

  authenticate(request, keys) {
    const signature = request.header(header)
    if (!signature) return malformed(header)
    const algorithm = /\balgorithm=(\w+)/.exec(request.header(settingsHeader) ?? '')?.[1]
    const digest = digests.get(algorithm ?? 'HMAC_SHA1')
    if (!digest) return malformed(settingsHeader)

    // Without a hash in the URL the body is read as a form whatever its type, so none passes unsigned.
    const { url, body } = request
    const bodyHash = bodyHashIn(url)
    if (bodyHash === undefined && hasTooManyFields(body))
      return mismatch(`The form has over ${maxFields} fields`)
    const fields = bodyHash === undefined ? sortedFields(request.form()) : ''
    for (const variant of urlVariants(url)) {
      const key = findMacKey(digest, keys, [variant, fields], [signature])
      if (!key) continue
      if (bodyHash === undefined || bodyHash === sha256(body)) return { kind: 'authentic', key }
      return mismatch('The body does not match the bodySHA256 in the URL')
    }
    return urlMismatch
  },

  describe(request) {
    const streamed = request.json()
    if (Array.isArray(streamed) && streamed.length > 0) {
      const identify = (item: unknown) => ({ key: label(pick(item, 'id')), type: label(pick(item, 'type')) })
      return batch(streamed, identify, { reply: emptyTwiml })
    }
    const type = typeFields.map((name) => request.field([name])).find(Boolean)
    return event(request.header(idHeader), type, emptyTwiml)
  },

  sign({ url, body, id }, key: Buffer) {
    const text = Buffer.from(body).toString()
    const bodyHash = bodyHashIn(url)
    if (bodyHash === undefined ? /^\s*[[{]/.test(text) : bodyHash !== sha256(body)) {
      throw invalidInput(
        'url',
        `Twilio signs JSON through the URL, whose query needs bodySHA256=${sha256(body)}`,
      )
    }
    const fields = bodyHash === undefined ? sortedFields(new URLSearchParams(text)) : ''
    return { [header]: mac(sha1Base64, key, [url, fields]), [idHeader]: id ?? randomUUID() }
  },
}

function bodyHashIn(url: string): string | undefined {
  return /[?&]bodySHA256=([^&#]*)/.exec(url)?.[1]
}

function hasTooManyFields(body: Buffer): boolean {
  return body.toString('latin1').split('&', maxFields + 1).length > maxFields
}

function sortedFields(form: URLSearchParams): string {
  const fields = new Map<string, Set<string>>()
  for (const [name, value] of form) fields.set(name, (fields.get(name) ?? new Set<string>()).add(value))
  return [...fields]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .flatMap(([name, values]) => [...values].sort().map((value) => name + value))
    .join('')
}

/** Whether Twilio signs the port, and how it escapes the query, differs between its products. */
function* urlVariants(url: string): Generator<string> {
  yield url
  if (!URL.canParse(url)) return
  const { href, origin, pathname, searchParams } = new URL(url)
  const reencoded = [...searchParams].map((pair) => pair.map(encodeURIComponent).join('=')).join('&')
  const spellings = [url, href, origin + pathname + (reencoded && `?${reencoded}`)]
  const variants = new Set(spellings.flatMap(withAndWithoutPort))
  variants.delete(url)
  yield* variants
}

function withAndWithoutPort(url: string): string[] {
  const [, site, port, rest] = /^(https?:\/\/[^/?#]*?)(:\d{1,5})?([/?#].*)?$/i.exec(url) ?? []
  if (!site) return []
  const usualPort = /^https/i.test(site) ? ':443' : ':80'
  return [site + (rest ?? ''), site + (port ?? usualPort) + (rest ?? '')]
}
