import type { Context } from '../../context.js'
import type { EffectiveSettings, EndpointSecrets } from '../../endpoints/stored-endpoint.js'
import { isSendableHeader } from '../../network/headers.js'
import type { Answer, HttpClient } from '../../network/http-client.js'
import { parseRetryAfter } from '../../network/retry-after.js'
import { createSigner } from '../../signatures/signer.js'
import type { AttemptRecord, Claim } from '../../store/records.js'
import { dataOfEnvelope } from '../../values/envelope.js'
import { storableText } from '../../values/text.js'
import { VERSION } from '../../version.js'
import { RESPONSE_LIMIT, type Target } from './target.js'

export function createUrlTarget(
  { clock, store }: Context,
  client: HttpClient,
  settings: EffectiveSettings,
  secrets: EndpointSecrets,
): Target {
  const url = Object.assign(new URL(settings.url ?? ''), { username: '', password: '' })
  const { href } = url
  const fixedHeaders = headersOf(secrets)
  const signerAt = rotatingSigner(settings, secrets)
  const contentOf = ({ body, dataOffset }: Pick<Claim, 'body' | 'dataOffset'>) =>
    settings.envelope || dataOffset === null ? body : dataOfEnvelope(body, dataOffset)

  return async ({ claim }) => {
    const id = claim.batchId ?? claim.eventId
    const members = id === claim.eventId ? undefined : await store.batchBodies(id)
    if (members?.length === 0) return 'not_tried'
    const body = members ? jsonArray(members.map(contentOf)) : contentOf(claim)

    const startedAt = clock.now()
    const started = performance.now()
    // Assigned and not spread, which costs several microseconds an attempt.
    const headers: Record<string, string> = Object.assign(forwardedHeaders(claim), fixedHeaders)
    headers['content-type'] = claim.contentType ?? 'application/octet-stream'
    headers['x-webhook-id'] = id
    headers['x-webhook-attempt'] = String(claim.attempts + 1)
    const type = members ? undefined : claim.type
    Object.assign(headers, signerAt(startedAt)({ id, timestamp: Math.floor(startedAt / 1000), body, type }))

    const answer = await client.post({ url, headers, body, timeoutMs: settings.timeout })
    const { statusCode, error, response } = readAnswer(answer)
    const durationMs = Math.round(performance.now() - started)
    return {
      attempt: { startedAt, durationMs, url: href, statusCode, error, response },
      retryAfterMs: 'error' in answer ? undefined : parseRetryAfter(answer.retryAfter, clock.now()),
      deliveries: members?.length,
    }
  }
}

function headersOf({ headers = {}, credentials }: EndpointSecrets): Record<string, string> {
  const fixed: Record<string, string> = { 'user-agent': `hookwell/${VERSION}` }
  for (const [name, value] of Object.entries(headers)) fixed[name.toLowerCase()] = value
  if (credentials) {
    fixed.authorization = `Basic ${Buffer.from(`${credentials.username}:${credentials.password}`).toString('base64')}`
  }
  return fixed
}

function forwardedHeaders({ headers }: Claim): Record<string, string> {
  if (headers === null) return {}
  const kept = Object.entries<string>(JSON.parse(headers))
  return Object.fromEntries(kept.filter(([name, value]) => isSendableHeader(name, value)))
}

/** Keys are derived once, and again when an earlier secret's overlap ends. */
function rotatingSigner({ signatures }: EffectiveSettings, { secret, earlier }: EndpointSecrets) {
  let signer: ReturnType<typeof createSigner> | undefined
  let goodUntil = 0
  return (now: number) => {
    if (!signer || now >= goodUntil) {
      const live = earlier.filter(({ until }) => until > now)
      signer = createSigner(signatures, [secret, ...live.map((old) => old.secret)])
      goodUntil = Math.min(...live.map(({ until }) => until))
    }
    return signer
  }
}

function jsonArray(items: Uint8Array[]): Buffer {
  return Buffer.concat([
    ...items.flatMap((item, index) => [Buffer.from(index === 0 ? '[' : ','), item]),
    Buffer.from(']'),
  ])
}

function readAnswer(answer: Answer): Pick<AttemptRecord, 'statusCode' | 'error' | 'response'> {
  const logged = (text: string) => storableText(text, RESPONSE_LIMIT)
  if ('error' in answer) return { statusCode: null, error: answer.error, response: logged(answer.detail) }
  const { statusCode, location = 'none given' } = answer
  if (statusCode >= 300 && statusCode < 400) {
    const response = `Location: ${location.slice(0, 2048)}\nRedirects are never followed, so update the URL of this endpoint.`
    return { statusCode, error: 'redirect', response: logged(response) }
  }
  const succeeded = statusCode >= 200 && statusCode < 300
  return { statusCode, error: succeeded ? null : 'http_status', response: logged(answer.body.toString()) }
}
