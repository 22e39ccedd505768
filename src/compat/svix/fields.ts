import { z } from 'zod'
import { metadata } from '../../endpoints/schemas.js'
import { invalidInput } from '../../errors.js'
import { line } from '../../values/input.js'

export const uidField = line(256)
export const metadataField = metadata

/** Svix's SDKs accept only text in metadata, and Hookwell's own API also stores numbers and booleans. */
export const metadataAsText = (entries: Record<string, unknown>) =>
  Object.fromEntries(Object.entries(entries).map(([name, value]) => [name, String(value ?? '')]))

/** A field that is refused when it is set, because ignoring it would change who gets what. */
export const unsupported = z.null('is not supported by Hookwell').optional()

/** Drops the fields that were not given, so that they do not overwrite stored ones. */
export const givenFields = <Fields extends object>(fields: Fields) =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as {
    [Name in keyof Fields]?: Exclude<Fields[Name], undefined>
  }

/** Svix can sign with a private key, which would be used here as a shared secret that no receiver has. */
export function refusePrivateKey(secret: string | undefined, field: string): void {
  if (secret?.trim().startsWith('whsk_'))
    throw invalidInput(field, 'is an Ed25519 key; only whsec_ secrets work')
}
