import { z } from 'zod'
import type { Failure } from './failure.js'
import type { Answer, HttpClient } from './http-client.js'
import { singleFlight } from './single-flight.js'
import { UNKNOWN_AUTHORITY } from './tls-failure.js'
import { createTlsIdentity, type TlsIdentity } from './tls-identity.js'

/** `basic` form-encodes the id and the secret first, as RFC 6749 asks in section 2.3.1. `basic_plain` does not. */
export const CLIENT_AUTH = ['basic', 'basic_plain', 'body'] as const
type ClientAuth = (typeof CLIENT_AUTH)[number]

export interface OAuthSettings {
  tokenUrl: string
  clientId: string
  clientSecret: string
  scope?: string | undefined
  audience?: string | undefined
  params?: Record<string, string> | undefined
  clientAuth?: ClientAuth | undefined
}

export interface TokenSourceOptions {
  tls?: TlsIdentity | undefined
  /** Whether the usual authorities are trusted for the token server too, beside those in `tls`. */
  trustsUsualAuthorities?: boolean
  /** For one fetch, including a second request with the credentials in the other place. */
  timeoutMs: number
  now(): number
}

export type TokenResult = { token: string } | { failure: string; ownFault?: boolean }

/** Access tokens from OAuth 2.0's client credentials grant. */
export interface TokenSource {
  /** Never rejects. Callers that come during a fetch share its result. */
  get(): Promise<TokenResult>
  /** Reports that an endpoint took this token. */
  accepted(token: string): void
  /** Reports that an endpoint refused this token. Returns whether the next `get` may give another. */
  refused(token: string): boolean
}

const MAX_RESPONSE_BYTES = 64 * 1024
const SENDABLE_TOKEN = /^[\x21-\x7e]{1,16384}$/
const DEFAULT_LIFETIME_S = 300
const MAX_LIFETIME_S = 24 * 3600
const MAX_RENEWAL_MARGIN_MS = 60_000
/**
 * An endpoint may refuse requests for a reason that no new token cures. So within this time a token that never
 * worked is replaced once, and those that had worked, and so were probably revoked, a few times.
 */
const REPLACEMENT_WINDOW_MS = 30_000
const MAX_REPLACEMENTS = 5

const tokenResponse = z.object({
  access_token: z.string(),
  expires_in: z
    .union([z.number(), z.string().min(1).transform(Number).pipe(z.number())])
    .catch(DEFAULT_LIFETIME_S),
})

/** A server may echo the secret in any encoding, so a failure quotes only these standard words from it. */
const errorResponse = z.object({
  error: z.enum([
    'invalid_request',
    'invalid_client',
    'invalid_grant',
    'unauthorized_client',
    'unsupported_grant_type',
    'invalid_scope',
    'invalid_target',
    'access_denied',
    'server_error',
    'temporarily_unavailable',
  ]),
})

export function createTokenSource(
  client: HttpClient,
  settings: OAuthSettings,
  options: TokenSourceOptions,
): TokenSource {
  const url = new URL(settings.tokenUrl)
  let cached: { token: string; fetchedAt: number; renewAt: number; hasWorked?: boolean } | undefined
  let replacedAt: number[] = []
  let clientAuth = settings.clientAuth ?? 'basic'

  async function post(way: ClientAuth, timeoutMs: number): Promise<Answer> {
    const started = performance.now()
    const request = { ...tokenRequest(settings, way), url, keepBytes: MAX_RESPONSE_BYTES }
    const first = await client.send({ ...request, timeoutMs, tls: options.tls })
    const { ca, ...certificate } = options.tls?.pem() ?? {}
    if (!ca || !options.trustsUsualAuthorities || !failedTls(first)) return first
    const tls = createTlsIdentity(certificate, 'tls')
    const second = await client.send({ ...request, timeoutMs: timeLeft(timeoutMs, started), tls })
    // The first failure is the one to report, unless all that it says is that `ca` is for another server.
    return failedTls(second) && !first.detail.includes(UNKNOWN_AUTHORITY) ? first : second
  }

  /** Servers want the credentials either in a Basic header or in the body. Unless told which, it keeps the way that works. */
  async function requestToken(): Promise<Answer> {
    const started = performance.now()
    const first = await post(clientAuth, options.timeoutMs)
    if (settings.clientAuth || !mayWantOtherCredentials(first)) return first
    const other = clientAuth === 'basic' ? 'body' : 'basic'
    const second = await post(other, timeLeft(options.timeoutMs, started))
    // `invalid_client` says more than a complaint that the credentials were in the wrong place.
    if (mayWantOtherCredentials(second)) return errorCode(first) === 'invalid_client' ? first : second
    if ('statusCode' in second && second.statusCode < 500) clientAuth = other
    return second
  }

  const fetchToken = singleFlight(async (): Promise<TokenResult> => {
    const fetchedAt = options.now()
    const result = readToken(await requestToken())
    if ('failure' in result) return result
    const { token, lifetimeMs } = result
    cached = {
      token,
      fetchedAt,
      renewAt: fetchedAt + lifetimeMs - Math.min(lifetimeMs / 10, MAX_RENEWAL_MARGIN_MS),
    }
    return { token }
  })

  return {
    async get() {
      const now = options.now()
      // After the clock has stepped back, the token's age is unknown.
      if (cached && now >= cached.fetchedAt && now < cached.renewAt) return { token: cached.token }
      return fetchToken(url.href)
    },
    accepted(token) {
      if (cached?.token === token) cached.hasWorked = true
    },
    refused(token) {
      if (cached?.token !== token) return true
      const now = options.now()
      replacedAt = replacedAt.filter((time) => Math.abs(now - time) < REPLACEMENT_WINDOW_MS)
      if (replacedAt.length >= (cached.hasWorked ? MAX_REPLACEMENTS : 1)) return false
      replacedAt.push(now)
      cached = undefined
      return true
    },
  }
}

const timeLeft = (timeoutMs: number, started: number) =>
  Math.max(1, Math.round(timeoutMs - (performance.now() - started)))

const failedTls = (answer: Answer): answer is Failure => 'error' in answer && answer.error === 'tls'

function tokenRequest({ clientId, clientSecret, scope, audience, params }: OAuthSettings, way: ClientAuth) {
  const form = new URLSearchParams({ grant_type: 'client_credentials', ...params })
  const headers: Record<string, string> = {
    accept: 'application/json',
    'content-type': 'application/x-www-form-urlencoded',
    'user-agent': 'Hookwell',
  }
  if (scope) form.set('scope', scope)
  if (audience) form.set('audience', audience)
  if (way === 'body') {
    form.set('client_id', clientId)
    form.set('client_secret', clientSecret)
  } else {
    const pair = [clientId, clientSecret].map(way === 'basic' ? formEncoded : String).join(':')
    headers.authorization = `Basic ${Buffer.from(pair).toString('base64')}`
  }
  return { headers, body: Buffer.from(form.toString()) }
}

function formEncoded(value: string): string {
  return new URLSearchParams({ '': value }).toString().slice('='.length)
}

function mayWantOtherCredentials(answer: Answer): boolean {
  if ('error' in answer || ![400, 401, 403].includes(answer.statusCode)) return false
  return !['invalid_scope', 'invalid_target'].includes(errorCode(answer) ?? '')
}

function readToken(
  answer: Answer,
): { token: string; lifetimeMs: number } | { failure: string; ownFault?: boolean } {
  if ('error' in answer) {
    const failure = `The token request failed. ${answer.detail}`
    return answer.ownFault || answer.error === 'interrupted' ? { failure, ownFault: true } : { failure }
  }
  const answered = `The token server answered ${answer.statusCode}`
  const parsed = tokenResponse.safeParse(jsonOf(answer.body))
  if (answer.statusCode >= 300) {
    const code = errorCode(answer)
    return { failure: code ? `${answered} (${code})` : answered }
  }
  if (answer.truncated) return { failure: `${answered}, but its response was incomplete or over 64 KiB` }
  if (!parsed.success) return { failure: `${answered}, but not with JSON that holds an access_token` }
  const token = parsed.data.access_token.trim()
  if (!SENDABLE_TOKEN.test(token)) return { failure: `${answered}, but its token cannot be sent in a header` }
  return { token, lifetimeMs: Math.min(parsed.data.expires_in, MAX_LIFETIME_S) * 1000 }
}

function errorCode(answer: Answer): string | undefined {
  return 'error' in answer ? undefined : errorResponse.safeParse(jsonOf(answer.body)).data?.error
}

function jsonOf(body: Buffer): unknown {
  try {
    return JSON.parse(body.toString())
  } catch {
    return undefined
  }
}
