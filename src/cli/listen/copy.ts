import { generateKey } from '../../config/key-file.js'
import type { EventSummary } from '../../events/schemas.js'
import { type ProviderName, providerFor } from '../../signatures/providers/index.js'
import { createSigner, generateSecret } from '../../signatures/signer.js'
import type { Source } from '../../sources/schemas.js'
import { type ProviderRequest, providerRequest } from '../../testing/provider-request.js'

/** The server stores these providers' items one by one, and apps expect them in an array. */
const SENDS_ARRAYS = ['sendgrid', 'hubspot']

/** `hookwell` is the format of our own deliveries, for providers whose signature cannot be made here. */
export type Format = ProviderName | 'hookwell'

export function formatOf({ provider, signature }: Source): Format {
  if (provider === 'system') return 'hookwell'
  return providerFor(provider, { signature: signature ?? undefined }).sign ? provider : 'hookwell'
}

/** Polar's SDKs disagree on how to read a `whsec_` secret, and agree on any other. */
export const newSecretFor = ({ provider }: Source) =>
  provider === 'polar' ? generateKey() : generateSecret()

/** The request that the provider would have made to `target` just now, had it held the local secret. */
export function copyOf(
  { source, target, secret }: { source: Source; target: URL; secret: string },
  event: EventSummary,
  stored: Buffer,
): ProviderRequest {
  const isItem = SENDS_ARRAYS.includes(source.provider) && stored.toString('latin1', 0, 1) !== '['
  const body = isItem ? Buffer.concat([Buffer.from('['), stored, Buffer.from(']')]) : stored
  const headers = {
    ...event.headers,
    ...(event.contentType && { 'content-type': event.contentType }),
    'x-webhook-id': event.id,
    // GitLab has two ways to prove itself, and the app may check either.
    ...(source.provider === 'gitlab' && { 'x-gitlab-token': secret }),
  }

  const provider = formatOf(source)
  if (provider === 'hookwell') {
    const signer = createSigner(['timestamped', 'standard'], [secret])
    const signed = signer({ id: event.id, timestamp: Math.floor(Date.now() / 1000), body })
    return { url: target, headers: { ...headers, ...signed }, body }
  }
  return providerRequest({
    provider,
    secret,
    signature: source.signature ?? undefined,
    url: target,
    headers,
    body,
    // Where the provider sends its id in a header, that id is the event's key.
    id: event.key && /^[!-~]+$/.test(event.key) ? event.key : event.id,
    type: event.type,
    now: new Date(),
  })
}
