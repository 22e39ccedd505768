import type { Context } from '../context.js'
import { messageOf } from '../errors.js'
import { receipt } from '../events/publish.js'
import type { InboundRequest, Reply } from '../signatures/verifier.js'
import { createThrottle } from '../telemetry/logger.js'
import { ownerFields } from '../values/owner.js'
import { problem } from '../values/problem.js'
import type { BodyFault } from './body-budget.js'
import { inboundEvents } from './inbound-events.js'
import type { Inlet, Inlets } from './inlets.js'
import { type Arrival, clientAddress, publicUrlOf } from './proxy.js'

/** A request whose body has not been read, from any HTTP framework. */
export interface RawRequest extends Arrival {
  method: string
  read(maxBytes: number): Promise<Buffer | BodyFault>
}

export type Receive = (source: string, request: RawRequest) => Promise<Reply>

const JSON_HEADERS = { 'content-type': 'application/json' }
const NO_SOURCE = problem(404, 'not_found', 'There is no source with this name.')

const BODY_FAULTS: Record<Exclude<BodyFault, 'too_large'>, [status: number, code: string, hint: string]> = {
  busy: [503, 'unavailable', 'Too many large requests are being read at once.'],
  too_slow: [408, 'body_timeout', 'The body took more than 30 s to arrive.'],
  aborted: [400, 'body_incomplete', 'The connection closed before the whole body had arrived.'],
  consumed: [
    500,
    'body_consumed',
    'Something read the body before Hookwell could, and a signature needs the raw bytes. ' +
      'Mount Hookwell before any body parser such as express.json(), and do not call request.json() first.',
  ],
}

/** Reads under a cap, verifies, stores and answers. It never rejects, and never waits for a handler. */
export function createReceive(context: Context, inlets: Inlets): Receive {
  const { settings, tally, logger, clock, writer } = context
  const throttled = createThrottle()

  function reject(
    { owner }: Inlet,
    status: number,
    code: string,
    hint: string,
    headers?: Record<string, string>,
  ): Reply {
    tally.rejected(owner, code, hint)
    throttled(`${owner} ${code}`, (suppressed) =>
      logger.warn(
        { source: ownerFields(owner).source, code, hint, suppressed },
        'rejected an inbound request',
      ),
    )
    return problem(status, code, hint, { headers })
  }

  const wrongMethod = (inlet: Inlet) =>
    reject(inlet, 405, 'method_not_allowed', 'Webhooks must be sent with POST.', {
      allow: inlet.verifier.allowedMethods.join(', '),
    })
  const tooLarge = (inlet: Inlet) =>
    reject(inlet, 413, 'too_large', `The body is over the limit of ${inlet.maxBytes} bytes.`)

  /** What can be refused without reading the body. */
  function refuseEarly(inlet: Inlet, request: RawRequest): Reply | undefined {
    const { headers } = request
    if (inlet.allowIps && !inlet.allowIps.includes(clientAddress(settings, request) ?? '')) {
      return reject(
        inlet,
        403,
        'ip_not_allowed',
        "The sender's address is not in allowIps. Behind a proxy, set trust-proxy.",
      )
    }
    if (!inlet.verifier.allowedMethods.includes(request.method)) return wrongMethod(inlet)
    if (Number(headers['content-length']) > inlet.maxBytes) return tooLarge(inlet)
    if (headers['content-encoding'] && String(headers['content-encoding']).toLowerCase() !== 'identity') {
      return reject(
        inlet,
        415,
        'unsupported_encoding',
        'Compressed bodies are not accepted. Send the body as it was signed.',
      )
    }
    return undefined
  }

  async function accept(inlet: Inlet, raw: RawRequest, body: Buffer): Promise<Reply> {
    const request: InboundRequest = new VerifiableRequest(raw, body, settings)
    const now = clock.now()
    const verdict = inlet.verifier.check(request, now)
    if (verdict.kind === 'handshake') return verdict.reply
    if (verdict.kind === 'method_not_allowed') return wrongMethod(inlet)
    if (verdict.kind === 'rejected') return reject(inlet, 401, verdict.code, verdict.hint)
    if (verdict.kind === 'invalid') return reject(inlet, 400, 'invalid_event', verdict.hint)

    const events = inboundEvents(inlet, request, verdict, now)
    const duplicates = events.length > 0 ? await writer.write(events) : new Map()
    const receipts = events.map((event) => receipt(event, duplicates))
    const fresh = receipts.filter(({ duplicate }) => !duplicate).length
    tally.inbound(inlet.owner, 'accepted', fresh)
    tally.inbound(inlet.owner, 'duplicate', receipts.length - fresh)
    if (verdict.reply) return verdict.reply
    const answer = verdict.kind === 'batch' ? { data: receipts } : receipts[0]
    return { status: fresh > 0 ? 202 : 200, headers: JSON_HEADERS, body: JSON.stringify(answer) }
  }

  return async (source, request) => {
    let inlet: Inlet | undefined
    try {
      inlet = await inlets.find(source)
      if (!inlet) return NO_SOURCE
      const refusal = refuseEarly(inlet, request)
      if (refusal) return refusal
      const body = await request.read(inlet.maxBytes)
      if (body === 'too_large') return tooLarge(inlet)
      if (typeof body === 'string') return reject(inlet, ...BODY_FAULTS[body])
      // While a slow body arrived, the source may have been deleted or a secret withdrawn.
      inlet = await inlets.find(source)
      return inlet ? await accept(inlet, request, body) : NO_SOURCE
    } catch (error) {
      // Whatever went wrong on our side, the sender should try again.
      throttled('unavailable', (suppressed) =>
        logger.error({ cause: messageOf(error), suppressed }, 'could not store an inbound request'),
      )
      if (inlet) tally.inbound(inlet.owner, 'rejected:unavailable', 1)
      return problem(503, 'unavailable', 'The event could not be stored. Send it again.')
    }
  }
}

/** Works out the public URL only for the few providers that sign it. */
class VerifiableRequest implements InboundRequest {
  readonly method: string
  readonly headers: InboundRequest['headers']

  constructor(
    private readonly raw: RawRequest,
    readonly body: Buffer,
    private readonly settings: Context['settings'],
  ) {
    this.method = raw.method
    this.headers = raw.headers
  }

  get url(): string {
    return publicUrlOf(this.settings, this.raw)
  }
}
