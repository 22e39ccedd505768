import type { Provider } from '../provider.js'
import { formattedScheme } from '../schemes/formatted.js'
import { event } from '../verdict.js'

export const sentry: Provider = {
  ...formattedScheme({
    header: 'sentry-hook-signature',
    timestampHeader: 'sentry-hook-timestamp',
    idHeader: 'request-id',
    typeHeader: 'sentry-hook-resource',
  }),
  keptHeaders: ['sentry-hook-resource', 'sentry-hook-timestamp', 'request-id'],
  // Request-ID is drawn afresh for each attempt, so it is no key.
  describe: (request) => event(undefined, request.header('sentry-hook-resource')),
}
