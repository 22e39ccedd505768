import { createHash, createHmac, timingSafeEqual } from 'node:crypto'
import { isMacKey, type Key } from './keys.js'

export interface Digest {
  algorithm: 'sha1' | 'sha256' | 'sha512'
  encoding: 'hex' | 'base64'
}

export const sha256Hex: Digest = { algorithm: 'sha256', encoding: 'hex' }
export const sha256Base64: Digest = { algorithm: 'sha256', encoding: 'base64' }

/** What is signed, in pieces, so that the body is never copied. */
export type Signed = readonly (string | Uint8Array)[]

export function mac(digest: Digest, key: Buffer, signed: Signed): string {
  const hmac = createHmac(digest.algorithm, key)
  for (const part of signed) hmac.update(part)
  return hmac.digest(digest.encoding)
}

/**
 * The key that made any of the signatures, at the cost of one MAC for each key. Signatures are compared as
 * text, because Node's decoders would ignore junk in them.
 */
export function findMacKey(
  digest: Digest,
  keys: readonly Key[],
  signed: Signed,
  signatures: readonly string[],
): Buffer | undefined {
  const offered = signatures.map((text) =>
    Buffer.from(
      digest.encoding === 'hex' ? text.toLowerCase() : text.padEnd(Math.ceil(text.length / 4) * 4, '='),
    ),
  )
  for (const key of keys) {
    if (!isMacKey(key)) continue
    const expected = Buffer.from(mac(digest, key, signed))
    if (offered.some((bytes) => bytes.length === expected.length && timingSafeEqual(bytes, expected)))
      return key
  }
  return undefined
}

export function sha256(data: string | Uint8Array): string {
  return createHash('sha256').update(data).digest('hex')
}

/** Compares hashes, so that not even the token's length shows in the timing. */
export function sameToken(offered: string | Uint8Array, token: string): boolean {
  return timingSafeEqual(Buffer.from(sha256(offered)), Buffer.from(sha256(token)))
}
