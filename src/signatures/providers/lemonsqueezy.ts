import type { Provider } from '../provider.js'
import { formattedScheme } from '../schemes/formatted.js'
import { empty200, event } from '../verdict.js'

export const lemonsqueezy: Provider = {
  ...formattedScheme({ header: 'x-signature', typeHeader: 'x-event-name' }),
  keptHeaders: ['x-event-name'],
  // There is no key, as data.id repeats across an order's events. The signed type outranks the header, or a
  // captured body could be replayed as another kind of event.
  describe: (request) =>
    event(undefined, request.json('meta', 'event_name') ?? request.header('x-event-name'), empty200),
}
