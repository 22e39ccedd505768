import { invalidInput } from '../errors.js'
import { cleanSecret } from '../signatures/keys.js'
import { mebibyte } from '../signatures/provider.js'
import { defaultRetryPeriod } from '../signatures/providers/retry-periods.js'
import { label, type RejectionCode, type Reply, type Verdict } from '../signatures/verdict.js'
import { type InboundRequest, pickHeaders } from '../signatures/verifier.js'
import { SECOND } from '../values/duration.js'
import { storableText } from '../values/text.js'
import { within } from './deadline.js'
import type { SourceVerifier } from './source-verifier.js'

const DEADLINE_MS = 10 * SECOND
const CODES: unknown[] = [
  'signature_missing',
  'signature_mismatch',
  'timestamp_out_of_range',
] satisfies RejectionCode[]

/** Header names are in lower case, the URL is the public one, and the body is the exact bytes. */
export interface CustomProviderRequest extends InboundRequest {
  /** Null unless the source has accounts. */
  account: string | null
  /** The account's secrets, or else the source's, which may be none. */
  secrets: readonly string[]
}

export type CustomProviderResult =
  /** Stored. Without a `key`, a hash of the type and the body marks duplicates for 10 minutes. */
  | { ok: true; key?: string | number; type?: string; action?: string; reply?: Reply }
  /** Answered and not stored. */
  | { ok: true; handshake: Reply }
  /** Answered with 401. The sender and the dashboard see the reason, so keep secrets out of it. */
  | { ok: false; code?: RejectionCode; reason?: string }

/** A provider of your own, for a sender that no setting describes. It is code, so it is never stored. */
export interface CustomProvider {
  /** A throw, or no result within 10 s, is answered with 503 so that the sender tries again. */
  verify(request: CustomProviderRequest): CustomProviderResult | Promise<CustomProviderResult>
  /** Default POST alone. */
  methods?: readonly string[]
  /** Headers to keep with each event. Leave out signatures and credentials. */
  keptHeaders?: readonly string[]
}

export function customVerifier(
  provider: CustomProvider,
  sender: Pick<CustomProviderRequest, 'account' | 'secrets'>,
): SourceVerifier {
  if (typeof provider?.verify !== 'function') {
    throw invalidInput('provider', "must be a provider's name, or an object with a verify function")
  }
  const secrets = sender.secrets.map((secret, index) => cleanSecret(secret, `secrets.${index}`))
  const kept = provider.keptHeaders?.map((name) => name.trim().toLowerCase())
  return {
    maxBytes: mebibyte,
    allowedMethods: provider.methods?.map((method) => method.trim().toUpperCase()) ?? ['POST'],
    signatureHeaders: [],
    anyCharset: true,
    hashLifetime: defaultRetryPeriod,
    keptHeaders: (headers) => pickHeaders(headers, kept),

    async check({ method, url, headers, body }) {
      // A copy of the body, so that nothing in verify can change the bytes that are stored.
      const request = { method, url, headers, body: Buffer.from(body), account: sender.account, secrets }
      return verdictOf(await within(DEADLINE_MS, "The provider's verify", provider.verify(request)))
    },
  }
}

function verdictOf(result: CustomProviderResult): Verdict {
  // A forgotten return is a bug. A 401 would make some senders give up, and a 202 would let anyone in.
  if (typeof result?.ok !== 'boolean')
    throw new TypeError("The provider's verify must return { ok: true } or { ok: false }")
  if (!result.ok) {
    const code = result.code && CODES.includes(result.code) ? result.code : 'signature_mismatch'
    return {
      kind: 'rejected',
      code,
      hint: storableText(String(result.reason ?? 'The provider refused this request'), 300),
    }
  }
  if ('handshake' in result && result.handshake) return { kind: 'handshake', reply: result.handshake }
  const { key, type, action, reply } = result as Exclude<typeof result, { handshake: Reply }>
  return { kind: 'event', key: label(key), type: label(type), action: label(action), reply }
}
