import type { Context } from '../../context.js'
import { isSendableHeader } from '../../network/headers.js'
import { type Attempt, type AttemptResult, type Step, Stopwatch } from '../../queue/attempts/attempt.js'
import { contentOf } from '../../queue/attempts/event-content.js'
import { type Accepts, leadsBatch } from '../../queue/attempts/filter.js'
import type { Claim, EventContent } from '../../store/records.js'
import { VERSION } from '../../version.js'

/** An attempt that makes an HTTP request. Each step may change the request before it is sent. */
export interface RequestAttempt extends Attempt {
  readonly stopwatch: Stopwatch
  /** The event's id, or the batch's. */
  readonly id: string
  /** Undefined for a batch. */
  type: string | undefined
  method: 'POST' | 'PUT' | 'PATCH'
  url: URL
  /** In lower case. */
  headers: Record<string, string>
  /** The names of those that a transformation has set, which outrank the endpoint's own. */
  scriptHeaders?: string[]
  body: Uint8Array
  /** False once a transformation has pointed the request at another origin, which gets no credentials. */
  atOwnOrigin: boolean
}

/** Headers that are ours to set, so neither an endpoint's `headers` nor its transformation may. */
export const OUR_HEADERS = ['content-type', 'content-encoding', 'x-webhook-id', 'x-webhook-attempt']

const USER_AGENT = `hookwell/${VERSION}`

/** The request as it stands before any step: the event's bytes, with no credentials and no signature. */
export function composeRequest(
  { clock }: Context,
  claim: Claim,
  url: URL,
  envelope: boolean,
): RequestAttempt {
  const id = claim.batchId ?? claim.eventId
  // Assigned and not spread, which costs several microseconds an attempt.
  const headers = forwardedHeaders(claim)
  headers['user-agent'] = USER_AGENT
  headers.accept = '*/*'
  headers['content-type'] = claim.contentType ?? 'application/octet-stream'
  headers['x-webhook-id'] = id
  headers['x-webhook-attempt'] = String(claim.attempts + 1)
  const body = contentOf(claim, envelope)
  return {
    claim,
    stopwatch: new Stopwatch(clock),
    id,
    type: claim.type,
    method: 'POST',
    url,
    headers,
    body,
    atOwnOrigin: true,
  }
}

function forwardedHeaders({ headers, account }: EventContent): Record<string, string> {
  const kept = headers === null ? [] : Object.entries<string>(JSON.parse(headers))
  const forwarded = Object.fromEntries(kept.filter(([name, value]) => isSendableHeader(name, value)))
  // A header cannot carry text outside ASCII, so such an account is percent-encoded.
  if (account !== null) forwarded['x-webhook-account'] = account.replace(/[^ -~]+|%/g, encodeURIComponent)
  return forwarded
}

/**
 * Makes the body a JSON array of the batch's members, without those that the filter rejects. Every URL
 * endpoint has this step, because a batch that was formed keeps its members if `batch` is then turned off.
 */
export function batchStep(
  { store }: Context,
  { envelope, accepts, transforms }: { envelope: boolean; accepts: Accepts | undefined; transforms: boolean },
): Step<RequestAttempt> {
  const sendBatch: Step<RequestAttempt> = async (attempt, next) => {
    // A transformation is written for one event, and may be there to keep some of it from being sent.
    if (transforms) return { kind: 'not_tried', unbatch: true }
    const members = await store.batchMembers(attempt.id)
    if (members.length === 0) return { kind: 'not_tried' }
    const sent = new Set(accepts ? members.filter(accepts) : members)
    if (sent.size === 0) return { kind: 'filtered' }
    const rejected = members.flatMap((member) => (sent.has(member) ? [] : member.eventId))
    const batch = { sent: sent.size, rejected }
    attempt.type = undefined
    attempt.body = jsonArray([...sent].map((member) => contentOf(member, envelope)))
    // Not awaited, so that the members' bodies can be freed while the request is under way.
    return next(attempt).then(withBatch(batch))
  }
  return (attempt, next) => (leadsBatch(attempt) ? sendBatch(attempt, next) : next(attempt))
}

const withBatch = (batch: AttemptResult['batch']) => (result: AttemptResult) => ({ ...result, batch })

function jsonArray(items: Uint8Array[]): Buffer {
  return Buffer.concat([
    ...items.flatMap((item, index) => [Buffer.from(index === 0 ? '[' : ','), item]),
    Buffer.from(']'),
  ])
}
