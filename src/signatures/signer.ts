import { randomBytes } from 'node:crypto'
import { invalidInput } from '../errors.js'
import { checkSignatureFormat, headerName, type SignatureFormat } from './format.js'
import { cleanSecret, decodeBase64 } from './keys.js'
import type { Message } from './provider.js'
import { timestampedScheme } from './providers/timestamped.js'
import { formattedScheme } from './schemes/formatted.js'
import { standardScheme } from './schemes/standard-webhooks.js'

export type SignatureScheme = 'timestamped' | 'standard' | SignatureFormat

type Signer = (message: {
  id: string
  /** Unix seconds. */
  timestamp: number
  body: Uint8Array
  type?: string
}) => Record<string, string>

const standard = standardScheme('webhook')

export function generateSecret(): string {
  return `whsec_${randomBytes(32).toString('base64')}`
}

/** Signs our own deliveries, in lower-case headers. `secrets` are newest first. */
export function createSigner(chosen: readonly SignatureScheme[], secrets: readonly string[]): Signer {
  const schemes = withTimestampSent(chosen)
  const texts = secrets.map((secret) => cleanSecret(secret, 'secret'))
  const wholeKeys = texts.map((text) => Buffer.from(text))
  const [newest] = wholeKeys
  if (!newest) throw invalidInput('secret', 'is required')

  const signers = schemes.map((scheme, index): ((message: Message) => Record<string, string>) => {
    if (scheme === 'timestamped') return (message) => timestampedScheme.sign(message, ...wholeKeys)
    if (scheme === 'standard') {
      const keys = texts.map(standardSigningKey)
      return (message) => standard.sign(message, ...keys)
    }
    checkSignatureFormat(scheme, `signatures.${index}`, 'send')
    const own = formattedScheme(scheme)
    return (message) => own.sign(message, newest)
  })
  checkNoClash(schemes)

  return ({ id, timestamp, body, type }) => {
    const message = { id, timeMs: timestamp * 1000, body, type }
    const headers: Record<string, string> = {}
    for (const signer of signers) Object.assign(headers, signer(message))
    return headers
  }
}

/** A receiver cannot check a signed time that it is not told, so one that nothing carries gets a header. */
export function withTimestampSent(schemes: readonly SignatureScheme[]): readonly SignatureScheme[] {
  const sendsTime = (scheme: SignatureScheme) =>
    typeof scheme === 'string' ||
    scheme.timestampHeader !== undefined ||
    scheme.format?.includes('{timestamp}')
  if (schemes.some(sendsTime)) return schemes
  return schemes.map((scheme) =>
    typeof scheme !== 'string' && scheme.signed?.includes('{timestamp}')
      ? { ...scheme, timestampHeader: 'X-Webhook-Timestamp' }
      : scheme,
  )
}

function standardSigningKey(secret: string): Buffer {
  if (/^wh[ps]k_/.test(secret))
    throw invalidInput('secret', 'is an Ed25519 key, but deliveries need a shared secret')
  const key = secret.startsWith('whsec_')
    ? decodeBase64(secret.slice('whsec_'.length))
    : Buffer.from(secret.replace(/^raw:/, ''))
  if (!key?.length) throw invalidInput('secret', 'must have base64 after whsec_, or text after raw:')
  return key
}

/** Schemes may share a header for the id, the time or the type, but one must not overwrite another's. */
function checkNoClash(schemes: readonly SignatureScheme[]): void {
  const contents = new Map<string, string>()
  for (const [index, scheme] of schemes.entries()) {
    const { header, idHeader, timestampHeader, typeHeader } = headersOf(scheme)
    for (const [content, written] of Object.entries({
      [index]: header,
      idHeader,
      timestampHeader,
      typeHeader,
    })) {
      if (written === undefined) continue
      const name = headerName(written)
      if ((contents.get(name) ?? content) !== content) {
        throw invalidInput(
          `signatures.${index}`,
          `sets the ${name} header, which an earlier signature also sets`,
        )
      }
      contents.set(name, content)
    }
  }
}

function headersOf(scheme: SignatureScheme): SignatureFormat {
  if (scheme === 'timestamped') return { header: 'x-signature' }
  if (scheme !== 'standard') return scheme
  return { header: 'webhook-signature', idHeader: 'webhook-id', timestampHeader: 'webhook-timestamp' }
}
