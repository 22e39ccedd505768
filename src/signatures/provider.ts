import type { SignatureFormat } from './format.js'
import type { Key } from './keys.js'
import type { Incoming } from './request.js'
import type { TokenFormat } from './schemes/token.js'
import type { Rejection, Verdict } from './verdict.js'

/** What an authentic request has shown. */
export interface Proof {
  kind: 'authentic'
  /** The key that matched. */
  key: Key
  /** The signed time since the epoch, in the unit that the provider uses. */
  seconds?: number
  millis?: number
  /** An id that was read along with the signature. */
  id?: string
}

export interface Message {
  id?: string
  type?: string
  timeMs: number
  body: Uint8Array
}

/** How requests are signed. Several providers may share one. */
export interface Scheme {
  /** The headers that may carry the signature. */
  signatureHeaders: readonly string[]
  /** How many seconds a signed time may be from ours. Absent where no time is signed. */
  window?: number
  signsUrl?: boolean
  /** The header in which `sign` puts the message's id. */
  idHeader?: string
  /** The `WWW-Authenticate` of a 401, for clients that send a password only when asked. */
  challenge?: string
  /** Throws for a secret that cannot be decoded. By default the key is the secret's UTF-8 text. */
  keysOf?(secret: string, field: string): Key[]
  /** Sees hostile input: it must not throw, and must be cheap when it refuses. */
  authenticate(request: Incoming, keys: readonly Key[]): Proof | Rejection
  /** Absent where the signature is not in a header or needs the provider's private key. */
  sign?(message: Message & { url: string }, key: Buffer | string): Record<string, string>
}

export interface Provider extends Scheme {
  /** The documented largest body, where that is over the default. */
  maxBytes?: number
  /** An allow-list. Headers that our own deliveries set, or that would outrank those, stay off it. */
  keptHeaders?: readonly string[]
  /** POST alone by default. Any other method can only be an unsigned handshake. */
  methods?: readonly string[]
  /** Answers a handshake that carries no signature. It never leads to an event. */
  unsignedHandshake?(request: Incoming, keys: readonly Key[]): Verdict | undefined
  /** The dotted path of the array whose items are stored one by one. */
  itemsField?: string
  /** The sender may use any charset, so the declared one is believed. Otherwise the body is read as UTF-8. */
  anyCharset?: boolean
  /** The type is read from the body alone, so a hash of the body covers it. */
  typeInBody?: boolean
  /** Headers that tell apart events with one body, and so go into a hashed key. A retry must repeat them. */
  hashedHeaders?: readonly string[]
  /** An item says too little to be told from those of other requests, so its hash is of the whole request. */
  hashesWholeRequest?: boolean
  /**
   * How many seconds a hashed key lasts, in place of the provider's retry period. It is 0 where distinct events
   * can be identical within that period: such a request gets no hash.
   */
  hashLifetime?: number | ((request: Incoming) => number)
  /** An id that each attempt draws afresh. It is the key where there is no other, and marks only exact copies. */
  attemptHeader?: string
  /** The provider wants a 401 without a body. */
  emptyRejections?: boolean
  /** Runs only once the signature and the time have passed. */
  describe(request: Incoming, proof: Proof): Verdict
}

/** How to read the requests of a provider that leaves it open. */
export interface FormatOptions {
  /** The format, for the `hmac` provider. */
  signature?: SignatureFormat
  /** Where the secret is sent, for the `token` provider. */
  token?: TokenFormat
  /** For `hmac` and `token`: the dotted path of the event's id in the JSON or form body. */
  idField?: string
  /** For `hmac` and `token`: the dotted path of the event's type. Default `type`. */
  typeField?: string
  /** For `hmac` and `token`: the path of an array whose items are separate events. `""` is the body. */
  itemsField?: string
  /** For `standard`: the endpoint id that `v2a` signatures cover. */
  endpointId?: string
}

export interface ProviderOptions extends FormatOptions {
  verifyToken?: string
  reply?: { status: number; body?: string; contentType?: string }
  probes?: boolean
  audience?: string
}

export const defaultWindow = 300
export const mebibyte = 1024 * 1024

export function unixSeconds(message: Message): string {
  return String(Math.floor(message.timeMs / 1000))
}

/** The header, if there is a value for it. Types are anybody's text, so what a header cannot hold is escaped. */
export function optionalHeader(name: string | undefined, value: string | undefined): Record<string, string> {
  if (!name || !value) return {}
  return { [name]: value.toWellFormed().replace(/[^ -~]+/g, encodeURIComponent) }
}
