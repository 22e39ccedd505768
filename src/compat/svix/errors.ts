import { type ErrorCode, HookwellError } from '../../errors.js'
import type { ErrorReporter } from '../../telemetry/errors.js'
import type { Answer } from './route.js'

const REFUSALS: Partial<Record<ErrorCode, [status: number, code: string]>> = {
  unauthorized: [401, 'authentication_failed'],
  forbidden: [403, 'insufficient_access'],
  not_found: [404, 'not_found'],
  conflict: [409, 'conflict'],
  unfinished_work: [409, 'conflict'],
  too_large: [413, 'payload_too_large'],
  rate_limited: [429, 'too_many_requests'],
  body_consumed: [500, 'server_error'],
}

/** The library's names for the fields that Svix calls something else. */
const FIELD_NAMES = new Map([
  ['data', 'payload'],
  ['type', 'eventType'],
  ['types', 'eventTypes'],
  ['rateLimit', 'throttleRate'],
  ['transform', 'code'],
  ['schema', 'schemas'],
])

export const failure = (status: number, code: string, detail: string): Answer => ({
  status,
  body: { code, detail },
})

function validationFailure({ field = 'body', message }: HookwellError): Answer {
  const [first = '', ...rest] = field.split('.')
  const place = ['body', 'query', 'path'].includes(first)
    ? [first]
    : ['body', FIELD_NAMES.get(first) ?? first]
  const msg = message.startsWith(`${field}: `) ? message.slice(field.length + 2) : message
  return { status: 422, body: { detail: [{ loc: [...place, ...rest], msg, type: 'value_error' }] } }
}

/** An error in the shape that Svix's SDKs read. */
export function answerForError(error: unknown, errors: ErrorReporter): Answer {
  const known = error instanceof HookwellError ? error : undefined
  if (known?.code === 'invalid_input') return validationFailure(known)
  const refusal = known && REFUSALS[known.code]
  if (known && refusal) return failure(...refusal, known.message)
  const { status, message } = errors.hideFromCaller(error)
  return failure(status, status === 503 ? 'unavailable' : 'server_error', message)
}
