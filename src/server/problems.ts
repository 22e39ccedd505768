import { type ErrorCode, HookwellError, messageOf } from '../errors.js'
import { createThrottle, type Logger } from '../telemetry/logger.js'
import { problem } from '../values/problem.js'

const STATUS_OF: Partial<Record<ErrorCode, number>> = {
  invalid_input: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  unfinished_work: 409,
  too_large: 413,
  body_consumed: 500,
}
const PASSING: ErrorCode[] = ['unavailable', 'closed', 'wrong_encryption_key']

export function problemResponse(...args: Parameters<typeof problem>): Response {
  const { body, ...init } = problem(...args)
  return new Response(body, init)
}

/** Our own faults are logged, and their details are kept from callers, who may be customers. */
export function createErrorResponder(logger: Logger): (error: unknown) => Response {
  const throttled = createThrottle()
  return (error) => {
    const known = error instanceof HookwellError ? error : undefined
    const status = known && STATUS_OF[known.code]
    if (known && status) {
      const headers = status === 401 ? { 'www-authenticate': 'Bearer' } : undefined
      return problemResponse(status, known.code, known.message, { field: known.field, headers })
    }
    const passing = known !== undefined && PASSING.includes(known.code)
    throttled(String(passing), (suppressed) =>
      logger.error(
        { cause: messageOf(error), stack: known ? undefined : (error as Error).stack, suppressed },
        'could not answer a request',
      ),
    )
    return passing
      ? problemResponse(503, 'unavailable', 'The database is not available, or is too busy. Try again.')
      : problemResponse(500, 'internal', "Something went wrong. The server's log has the cause.")
  }
}
