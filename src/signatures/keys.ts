import { createPublicKey, type KeyObject } from 'node:crypto'
import { invalidInput } from '../errors.js'

/** HMAC key bytes, a public key, or a token that is sent in the clear. Each is only ever used as its kind. */
export type Key = Buffer | KeyObject | string

export function isMacKey(key: Key): key is Buffer {
  return Buffer.isBuffer(key)
}

export function isPublicKey(key: Key): key is KeyObject {
  return typeof key !== 'string' && !isMacKey(key)
}

export function cleanSecret(secret: unknown, field: string): string {
  if (typeof secret !== 'string') {
    throw invalidInput(field, 'must be a string; if it comes from the environment, is the variable set?')
  }
  if (secret.trim() === '') throw invalidInput(field, 'is empty')
  return secret.trim()
}

/** Padding is optional. Checked first, because Node skips what it cannot decode, down to an empty key. */
export function decodeBase64(text: string): Buffer | undefined {
  const digits = /^([A-Za-z0-9+/]+)={0,2}$/.exec(text)?.[1]
  return digits && digits.length % 4 !== 1 ? Buffer.from(digits, 'base64') : undefined
}

export function decodeHex(text: string): Buffer | undefined {
  return /^[0-9a-f]+$/i.test(text) && text.length % 2 === 0 ? Buffer.from(text, 'hex') : undefined
}

export function ed25519Key(bytes: Buffer | undefined): KeyObject | undefined {
  if (bytes?.length !== 32) return undefined
  return createPublicKey({
    format: 'jwk',
    key: { kty: 'OKP', crv: 'Ed25519', x: bytes.toString('base64url') },
  })
}
