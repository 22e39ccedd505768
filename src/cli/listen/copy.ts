import { randomBytes } from 'node:crypto'
import { generateKey } from '../../config/key-file.js'
import type { EventSummary } from '../../events/schemas.js'
import { type ProviderName, providerFor } from '../../signatures/providers/index.js'
import { parseJson, pick, splitPath } from '../../signatures/request.js'
import { createSigner, generateSecret } from '../../signatures/signer.js'
import type { Source } from '../../sources/schemas.js'
import { type ProviderRequest, providerRequest } from '../../testing/provider-request.js'
import { urlForAccount } from '../account-url.js'

/** `hookwell` is the format of our own deliveries, for providers whose signature cannot be made here. */
export type Format = ProviderName | 'hookwell'

export type FeedEvent = EventSummary & {
  /** With it, patterns such as `issues.opened` match too. */
  action?: string
  /** Whether the body was cut out of a batch. Events that release 0.2 stored do not say. */
  isItem?: boolean
}

function providerOf({ provider, signature, token, itemsField }: Source) {
  if (provider === 'system' || provider === 'custom') return undefined
  return providerFor(provider, {
    signature: signature ?? undefined,
    token: token ?? undefined,
    itemsField: itemsField ?? undefined,
  })
}

export function formatOf(source: Source): Format {
  return providerOf(source)?.sign ? (source.provider as ProviderName) : 'hookwell'
}

/** A secret of the form that the provider's own have. */
export function newSecretFor(source: Source): string {
  // Polar's SDKs disagree on how to read a `whsec_` secret, and agree on any other.
  if (source.provider === 'polar') return generateKey()
  if (source.provider === 'adyen') return randomBytes(32).toString('hex')
  const isBasic = providerOf(source)?.challenge !== undefined
  return isBasic ? `hookwell:${generateKey()}` : generateSecret()
}

/** Adyen's banking webhooks and QuickBooks' older format are no batches. */
function looksLikeItem({ provider }: Source, stored: Buffer, path: string[]): boolean {
  const json = parseJson(stored.toString())
  if (json === undefined || Array.isArray(pick(json, ...path))) return false
  if (provider === 'adyen') return !!pick(json, 'NotificationRequestItem')
  return !(provider === 'quickbooks' && pick(json, 'eventNotifications'))
}

/** The server stores a batch's items one by one, and apps expect each where the provider puts it. */
function withinBatch(source: Source, { isItem }: FeedEvent, stored: Buffer): Buffer {
  const itemsField = providerOf(source)?.itemsField
  if (itemsField === undefined) return stored
  const path = splitPath(itemsField)
  if (!(isItem ?? looksLikeItem(source, stored, path))) return stored
  const opening = path.map((name) => `{${JSON.stringify(name)}:`).join('')
  return Buffer.concat([Buffer.from(`${opening}[`), stored, Buffer.from(`]${'}'.repeat(path.length)}`)])
}

/** The request that the provider would have made to `target` just now, had it held the local secret. */
export function copyOf(
  { source, target, secret }: { source: Source; target: URL; secret: string },
  event: FeedEvent,
  stored: Buffer,
): ProviderRequest {
  const body = withinBatch(source, event, stored)
  const url = urlForAccount(target, event.account)
  const headers = {
    ...event.headers,
    ...(event.contentType && { 'content-type': event.contentType }),
    'x-webhook-id': event.id,
    ...(event.account && { 'x-webhook-account': event.account.replace(/[^ -~]+|%/g, encodeURIComponent) }),
    // GitLab has two ways to prove itself, and the app may check either.
    ...(source.provider === 'gitlab' && { 'x-gitlab-token': secret }),
  }

  const provider = formatOf(source)
  if (provider === 'hookwell') {
    const signer = createSigner(['timestamped', 'standard'], [secret])
    const signed = signer({ id: event.id, timestamp: Math.floor(Date.now() / 1000), body })
    return { url, headers: { ...headers, ...signed }, body }
  }
  const idHeader = providerOf(source)?.idHeader
  const keptId = idHeader ? event.headers?.[idHeader] : undefined
  return providerRequest({
    provider,
    secret,
    signature: source.signature ?? undefined,
    token: source.token ?? undefined,
    url,
    headers,
    body,
    // An id header that was not kept is the event's key. One that was kept may not be, as with WooCommerce.
    id: keptId ?? (event.key && /^[!-~]+$/.test(event.key) ? event.key : event.id),
    type: event.type,
    now: new Date(),
  })
}
