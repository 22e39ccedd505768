import { hmacLayoutProvider } from '../layout-provider.js'
import type { Incoming } from '../request.js'
import { empty200 } from '../verdict.js'

const retryPeriod = 73 * 3600

/**
 * A charge succeeds once, so the same body again is a retry. Other events can repeat byte for byte while
 * retries are still going on, as a dispute's reminders and failed identity checks do.
 */
function happensOnce(request: Incoming): boolean {
  const thing = request.field(['data', 'id']) ?? request.field(['data', 'reference'])
  return thing !== undefined && /\.(success|create|processed|reversed)$/.test(request.field(['event']) ?? '')
}

export const paystack = hmacLayoutProvider(
  { header: 'x-paystack-signature', algorithm: 'sha512' },
  {
    typeField: 'event',
    reply: empty200,
    hashLifetime: (request) => (happensOnce(request) ? retryPeriod : 0),
  },
)
