import { createPrivateKey, createPublicKey, hkdfSync, type KeyObject, randomBytes, sign } from 'node:crypto'
import { invalidInput } from '../errors.js'
import { checkSignatureFormat, headerName, type SignatureFormat } from './format.js'
import { cleanSecret, decodeBase64 } from './keys.js'
import { mac, sha256Base64 } from './mac.js'
import type { Message } from './provider.js'
import { timestampedScheme } from './providers/timestamped.js'
import { formattedScheme } from './schemes/formatted.js'

export type SignatureScheme = 'timestamped' | 'standard' | 'svix' | 'ed25519' | SignatureFormat

interface Delivery {
  id: string
  /** Unix seconds. */
  timestamp: number
  body: Uint8Array
  type?: string
}

export type Signer = (delivery: Delivery) => Record<string, string>

export function generateSecret(): string {
  return `whsec_${randomBytes(32).toString('base64')}`
}

/** A format's header has room for one signature. The named schemes list one for each secret. */
export const holdsOneSignature = (scheme: SignatureScheme) => typeof scheme !== 'string'

/** Signs our own deliveries, in lower-case headers. A header that holds one signature gets the first secret's. */
export function createSigner(chosen: readonly SignatureScheme[], secrets: readonly string[]): Signer {
  const schemes = withTimestampSent(chosen)
  const texts = secrets.map((secret) => cleanSecret(secret, 'secret'))
  const wholeKeys = texts.map((text) => Buffer.from(text))
  const [firstKey] = wholeKeys
  if (!firstKey) throw invalidInput('secret', 'is required')

  const signStandard = standardSigner(schemes, texts)
  const others = schemes.flatMap((scheme, index): ((message: Message) => Record<string, string>)[] => {
    if (scheme === 'timestamped') return [(message) => timestampedScheme.sign(message, ...wholeKeys)]
    if (typeof scheme === 'string') return []
    checkSignatureFormat(scheme, `signatures.${index}`, 'send')
    const own = formattedScheme(scheme)
    return [(message) => own.sign(message, firstKey)]
  })
  checkNoClash(schemes)

  return (delivery) => {
    const { id, timestamp, body, type } = delivery
    const headers: Record<string, string> = {}
    for (const signer of others) Object.assign(headers, signer({ id, timeMs: timestamp * 1000, body, type }))
    signStandard?.(delivery, headers)
    return headers
  }
}

/** `standard`, `svix` and `ed25519` sign the same bytes, so they share one HMAC for each key. */
function standardSigner(schemes: readonly SignatureScheme[], secrets: readonly string[]) {
  const standard = schemes.includes('standard')
  const svix = schemes.includes('svix')
  const ed25519 = schemes.includes('ed25519')
  if (!standard && !svix && !ed25519) return undefined
  const macKeys = standard || svix ? [...secrets.map(standardSigningKey), ...secrets.flatMap(decodedKey)] : []
  const privateKeys = ed25519 ? secrets.map(privateKeyOf) : []

  return ({ id, timestamp, body }: Delivery, headers: Record<string, string>): void => {
    const time = String(timestamp)
    const lead = `${id}.${time}.`
    const v1 = macKeys.map((key) => `v1,${mac(sha256Base64, key, [lead, body])}`).join(' ')
    if (svix) {
      headers['svix-id'] = id
      headers['svix-timestamp'] = time
      headers['svix-signature'] = v1
    }
    if (!standard && !ed25519) return
    let signatures = v1
    if (ed25519) {
      const signed = Buffer.concat([Buffer.from(lead), body])
      const v1a = privateKeys.map((key) => `v1a,${sign(null, signed, key).toString('base64')}`).join(' ')
      signatures = standard ? `${v1} ${v1a}` : v1a
    }
    headers['webhook-id'] = id
    headers['webhook-timestamp'] = time
    headers['webhook-signature'] = signatures
  }
}

/** The public key, as `whpk_…`, that checks the `ed25519` signatures of an endpoint with this secret. */
export function publicKeyOf(secret: string): string {
  const { x = '' } = createPublicKey(privateKeyOf(cleanSecret(secret, 'secret'))).export({ format: 'jwk' })
  return `whpk_${Buffer.from(x, 'base64url').toString('base64')}`
}

/** The PKCS #8 encoding of an Ed25519 private key, up to its 32-byte seed. */
const pkcs8Prefix = Buffer.from('302e020100300506032b657004220420', 'hex')

/** Derived from the secret, so that the key pair rotates with it. Receivers keep the public key: never change this. */
function privateKeyOf(secret: string): KeyObject {
  refuseKeyPair(secret)
  const seed = Buffer.from(hkdfSync('sha256', secret, '', 'hookwell ed25519 signing key', 32))
  return createPrivateKey({ key: Buffer.concat([pkcs8Prefix, seed]), format: 'der', type: 'pkcs8' })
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

function refuseKeyPair(secret: string): void {
  if (/^wh[ps]k_/.test(secret))
    throw invalidInput('secret', 'is an Ed25519 key, but deliveries need a shared secret')
}

/** Standard Webhooks libraries decode a secret as base64 even without `whsec_`, so that key signs too. */
function decodedKey(secret: string): Buffer[] {
  const key = decodeBase64(secret)
  return key ? [key] : []
}

function standardSigningKey(secret: string): Buffer {
  refuseKeyPair(secret)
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
    // `standard` and `ed25519` put their signatures side by side in one header.
    const joins = scheme === 'ed25519' ? schemes.indexOf('standard') : -1
    for (const [content, written] of Object.entries({
      [joins === -1 ? index : joins]: header,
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
  if (typeof scheme !== 'string') return scheme
  const prefix = scheme === 'svix' ? 'svix' : 'webhook'
  return { header: `${prefix}-signature`, idHeader: `${prefix}-id`, timestampHeader: `${prefix}-timestamp` }
}
