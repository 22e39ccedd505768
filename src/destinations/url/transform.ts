import type { Context } from '../../context.js'
import { invalidInput, messageOf } from '../../errors.js'
import { parseUrl } from '../../network/address-guard.js'
import type { Step } from '../../queue/attempts/attempt.js'
import type { Owner } from '../../values/owner.js'
import { setTransformedBody, typeForReading } from './charset.js'
import type { RequestAttempt } from './request.js'

export interface Transformation {
  owner: Owner
  code: string
  /** Headers that the script may not set, in lower case. */
  reservedHeaders: readonly string[]
}

/** Runs the endpoint's script in the sandbox, and applies what it returns to the request. */
export function transformStep(
  { sandbox }: Context,
  { owner, code, reservedHeaders }: Transformation,
): Step<RequestAttempt> {
  return async (attempt, next) => {
    const { method, url, body, claim } = attempt
    const contentType = attempt.headers['content-type'] ?? ''
    const failure = (response: string) =>
      ({
        kind: 'tried',
        record: attempt.stopwatch.record({ error: 'transform_error', url: url.href, response }),
      }) as const

    const result = await sandbox.transform(owner, code, {
      method,
      url: url.href,
      eventType: claim.type,
      body,
      contentType: typeForReading(contentType, body),
    })
    if ('error' in result) return failure(result.error)
    if ('cancel' in result) return { kind: 'filtered' }
    try {
      if (result.url !== url.href) attempt.url = changedUrl(result.url)
      for (const [given, value] of Object.entries(result.headers)) {
        const name = given.toLowerCase()
        // A script that changes the payload must be able to say what it has become.
        if (name !== 'content-type' && reservedHeaders.includes(name))
          throw invalidInput(`headers.${given}`, 'is already set on every request')
        attempt.headers[name] = value
        attempt.scriptHeaders = [...(attempt.scriptHeaders ?? []), name]
      }
    } catch (error) {
      return failure(messageOf(error))
    }
    attempt.method = result.method
    setTransformedBody(attempt, result.body, contentType)
    attempt.atOwnOrigin = attempt.url.origin === url.origin
    return next(attempt)
  }
}

/** Only the form is checked here. The address guard checks every request when it connects. */
function changedUrl(text: string): URL {
  const url = parseUrl(text.trim())
  if (url.username || url.password)
    throw invalidInput('url', 'may not hold a user name or password; set a header instead')
  url.hash = ''
  return url
}
