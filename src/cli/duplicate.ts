import { parseJson, pick } from '../signatures/request.js'
import { DUPLICATE_HEADER } from '../signatures/verdict.js'
import { isSuccess, type Received } from './http.js'

export const DUPLICATE_ADVICE =
  "Your app took this as a duplicate, so no handler ran. To run it again, redeliver it there, or set dedupe: false on the app's source."

/** Whether an app that uses Hookwell already had the event. A route of its own may pass on the body alone. */
export const isDuplicate = ({ status, headers, body }: Received): boolean =>
  isSuccess(status) &&
  (headers[DUPLICATE_HEADER] === 'true' || pick(parseJson(body.toString()), 'duplicate') === true)
