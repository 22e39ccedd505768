import { SpanKind, SpanStatusCode } from '@opentelemetry/api'
import type { EndpointRow } from '../../endpoints/sql/rows.js'
import { metadataOf } from '../../store/records.js'
import { startSpan } from '../../telemetry/tracing.js'
import { isSource, nameOf } from '../../values/owner.js'
import type { Attempt, AttemptResult, Step } from './attempt.js'

/** Makes the attempt a span in its event's trace. URLs and responses stay out of it, as they may hold secrets. */
export function traceStep<Kind extends Attempt>({ id, owner, kind }: EndpointRow): Step<Kind> {
  const [name, spanKind] =
    kind === 'handler' ? ['hookwell handle', SpanKind.CONSUMER] : ['hookwell deliver', SpanKind.CLIENT]
  return (attempt, next) => {
    const { claim } = attempt
    const span = startSpan(
      name,
      spanKind,
      claim.metadata === null ? undefined : metadataOf(claim).traceparent,
    )
    attempt.span = span
    if (!span.isRecording()) return next(attempt)

    span.setAttributes({
      'hookwell.event.id': claim.eventId,
      'hookwell.event.type': claim.type,
      'hookwell.endpoint.id': id,
      [isSource(owner) ? 'hookwell.source' : 'hookwell.tenant']: nameOf(owner),
      'hookwell.attempt': claim.attempts + 1,
    })
    const describe = (result: AttemptResult) => {
      if (result.kind !== 'tried') return result
      const { error, statusCode } = result.record
      if (statusCode !== null) span.setAttribute('http.response.status_code', statusCode)
      if (error) span.setAttribute('error.type', error).setStatus({ code: SpanStatusCode.ERROR })
      return result
    }
    return next(attempt)
      .then(describe)
      .finally(() => span.end())
  }
}
