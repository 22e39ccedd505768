export interface Reply {
  status: number
  headers?: Record<string, string>
  body?: string
}

/** Marks the answer to a request that stored nothing new, which a provider's fixed reply would not show. */
export const DUPLICATE_HEADER = 'hookwell-duplicate'

export type RejectionCode = 'signature_missing' | 'signature_mismatch' | 'timestamp_out_of_range'

/** A hint is shown and logged, so it never holds a secret, a signature or text from the request. */
export interface Rejection {
  kind: 'rejected'
  code: RejectionCode
  hint: string
}

/** With no `key`, a hash of the type and the bytes decides duplicates. */
export interface Identity {
  key?: string
  /** The key is no id but a hash of part of the body, so it lasts only as long as any other hash. */
  isHash?: true
  type?: string
  /** A sub-type, such as GitHub's `opened`. */
  action?: string
}

export interface Nonce {
  text: string
  /** The signed time, in seconds since the epoch. */
  seconds: number
}

export type Verdict =
  | Rejection
  | { kind: 'invalid'; hint: string }
  /** `verificationToken` is a secret that the provider has sent for the operator to read. */
  | { kind: 'handshake'; reply: Reply; verificationToken?: string }
  | { kind: 'method_not_allowed' }
  /** The request could not be checked just now, and the sender should try again. */
  | { kind: 'unavailable'; hint: string }
  /**
   * `providerId` is the provider's own id, where that is too weak to be the key by itself. `nonce` is what the
   * signature covers, where that is not the event: it may vouch for one event only.
   */
  | (Identity & { kind: 'event'; reply?: Reply; providerId?: string; nonce?: Nonce })
  /** One item for each element of a JSON array that is never empty: the body, or the array at `path` in it. */
  | { kind: 'batch'; items: Identity[]; path?: readonly string[]; reply?: Reply }

export function missing(hint: string): Rejection {
  return { kind: 'rejected', code: 'signature_missing', hint }
}

export function malformed(header: string): Rejection {
  return missing(`The ${header} header is absent or malformed`)
}

export function mismatch(
  hint = 'No signature matches: check the secret, and that nothing changed the body on its way',
): Rejection {
  return { kind: 'rejected', code: 'signature_mismatch', hint }
}

export const urlMismatch = mismatch(
  'No signature matches: check the secret, and that the public URL is the one registered with the provider',
)

/** JSON.parse rounds integers beyond 2^53, and a rounded id would pass for its neighbour's duplicate. */
export function label(value: unknown): string | undefined {
  if (typeof value === 'string') return value || undefined
  return Number.isSafeInteger(value) ? String(value) : undefined
}

export function event(key: unknown, type: unknown, reply?: Reply): Verdict & { kind: 'event' } {
  return { kind: 'event', key: label(key), type: label(type), reply }
}

/** Each item becomes an event in one commit. SendGrid's batches, the largest, hold a few thousand. */
const maxBatchItems = 10_000

export function batch(
  json: unknown,
  identify: (item: unknown, index: number) => Identity,
  { path, reply }: { path?: readonly string[]; reply?: Reply } = {},
): Verdict {
  if (!Array.isArray(json) || json.length === 0) return { kind: 'event', ...identify(json, 0), reply }
  if (json.length > maxBatchItems) {
    return { kind: 'invalid', hint: `A batch may hold ${maxBatchItems} items at most` }
  }
  return { kind: 'batch', items: json.map(identify), path, reply }
}

/** For providers whose documentation does not count 202 as success. */
export const empty200: Reply = { status: 200 }

export function contentReply(contentType: string, body: string): Reply {
  return { status: 200, headers: { 'content-type': contentType, 'x-content-type-options': 'nosniff' }, body }
}

export function jsonReply(value: object): Reply {
  return contentReply('application/json', JSON.stringify(value))
}

export function echo(challenge: string): Verdict {
  return { kind: 'handshake', reply: contentReply('text/plain; charset=utf-8', challenge) }
}

export const noChallenge: Verdict = { kind: 'invalid', hint: 'The handshake holds no challenge' }
