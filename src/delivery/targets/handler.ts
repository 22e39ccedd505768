import type { Context } from '../../context.js'
import { HookwellError, messageOf } from '../../errors.js'
import type { PostgresTransaction, SqliteTransaction, Transaction } from '../../store/contract.js'
import type { AttemptRecord, Claim } from '../../store/records.js'
import { formatDuration, isoTime } from '../../values/duration.js'
import { timeOfId } from '../../values/ids.js'
import { asBuffer, storableText } from '../../values/text.js'
import type { HandlerGate } from './handler-gate.js'
import { type Job, RESPONSE_LIMIT, type Target, type Tried } from './target.js'

/** How often a handler may kill its process while running alone before its delivery fails. */
const MAX_CRASHES = 3

export interface HandlerEvent {
  id: string
  /** What decided that it was no duplicate. Null where the source does not dedupe. */
  key: string | null
  type: string
  source: string
  /** `content-type` and the provider's descriptive headers, in lower case. */
  headers: Record<string, string>
  /** The exact bytes. */
  body: Buffer
  /** When it was stored. */
  createdAt: string
  // biome-ignore lint/suspicious/noExplicitAny: the same default as JSON.parse
  json<Payload = any>(): Payload
}

export interface HandlerContext {
  /** From 1. */
  attempt: number
  /** Aborts on timeout, at the end of shutdown, or when another process has taken the delivery over. */
  readonly signal: AbortSignal
  /**
   * Records the success in the handler's own transaction, so that both commit or neither does. Throws
   * `lease_lost` if the delivery has been taken over; let that roll the transaction back.
   */
  complete(options: { tx: SqliteTransaction }): void
  complete(options: { tx: PostgresTransaction }): Promise<void>
}

export type Handler = (event: HandlerEvent, context: HandlerContext) => unknown

interface HandlerEndpoint {
  source: string
  handler: Handler
  timeoutMs: number
}

export function createHandlerTarget(context: Context, gate: HandlerGate, endpoint: HandlerEndpoint): Target {
  return async (job) => {
    const { eventId, endpoint: seq, lease, crashes } = job.claim
    const suspect = crashes !== null
    if (suspect && crashes >= MAX_CRASHES) return 'keeps_crashing'
    let interrupted = false
    job.interrupt = () => {
      interrupted = true
    }
    if (!(await gate.enter(suspect))) return 'not_tried'
    // A suspect is charged with a crash until its outcome is stored, so it stays alone until then.
    if (suspect) job.onRecorded = () => gate.leave()
    try {
      const mayRun = !suspect || (await context.store.markRunningAlone({ eventId, endpoint: seq, lease }))
      return mayRun && !interrupted ? await run(context, endpoint, job) : 'not_tried'
    } finally {
      if (!suspect) gate.leave()
    }
  }
}

function run(
  { clock, store }: Context,
  { source, handler, timeoutMs }: HandlerEndpoint,
  job: Job,
): Promise<Tried> {
  const { claim } = job
  const startedAt = clock.now()
  const started = performance.now()
  const record = (error: AttemptRecord['error'], response = ''): AttemptRecord => ({
    startedAt,
    durationMs: Math.round(performance.now() - started),
    url: null,
    statusCode: null,
    error,
    response: storableText(response, RESPONSE_LIMIT),
  })

  function complete(options: { tx: Transaction }): void | Promise<void> {
    job.completing = true
    const { eventId, endpoint, lease } = claim
    const recorded = store.completeIn(options?.tx, { eventId, endpoint, lease, ...record(null) })
    return typeof recorded === 'boolean' ? requireLease(recorded) : recorded.then(requireLease)
  }

  return new Promise((resolve) => {
    // Its signal is made on first use, which most handlers never pay for.
    const controller = new AbortController()
    const end = (tried: Tried) => {
      clearTimeout(timer)
      job.interrupt = undefined
      resolve(tried)
    }
    // The handler cannot be stopped, only told. Its slot is freed either way.
    const abandon = (error: 'timeout' | 'interrupted', reason: Error) => {
      end({ attempt: record(error, reason.message) })
      controller.abort(reason)
    }
    const timer = setTimeout(() => {
      abandon(
        'timeout',
        new DOMException(`The handler ran for more than ${formatDuration(timeoutMs)}.`, 'TimeoutError'),
      )
    }, timeoutMs)
    job.interrupt = (reason) => abandon('interrupted', reason)

    const handlerContext = {
      attempt: claim.attempts + 1,
      get signal() {
        return controller.signal
      },
      complete: complete as HandlerContext['complete'],
    }
    const call = async () => handler(eventOf(claim, source), handlerContext)
    call().then(
      () => end({ attempt: record(null) }),
      (thrown) => {
        const final = thrown instanceof HookwellError && thrown.code === 'do_not_retry'
        end({ attempt: record('handler_error', messageOf(thrown)), final })
      },
    )
  })
}

function requireLease(held: boolean): void {
  if (!held)
    throw new HookwellError(
      'lease_lost',
      'This delivery is already complete, or another attempt has taken it over',
    )
}

function eventOf(claim: Claim, source: string): HandlerEvent {
  const body = asBuffer(claim.body)
  const headers = JSON.parse(claim.headers ?? '{}')
  if (claim.contentType !== null) headers['content-type'] = claim.contentType
  return {
    id: claim.eventId,
    key: claim.key,
    type: claim.type,
    source,
    headers,
    body,
    createdAt: isoTime(timeOfId(claim.eventId)),
    json: () => JSON.parse(new TextDecoder().decode(body)),
  }
}
