import { hmacLayoutProvider } from '../layout-provider.js'
import type { Provider } from '../provider.js'
import { empty200 } from '../verdict.js'

const base = hmacLayoutProvider(
  { header: 'x-xero-signature', encoding: 'base64' },
  { itemsField: 'events', typeField: 'eventCategory', actionField: 'eventType', reply: empty200 },
)

export const xero: Provider = {
  ...base,
  // Its "intent to receive" check also sends bad signatures, and fails if their answer has a body.
  emptyRejections: true,
  describe(request, proof) {
    // Xero's "intent to receive" check is a signed request with no events.
    const events = request.json('events')
    if (Array.isArray(events) && events.length === 0) return { kind: 'handshake', reply: empty200 }
    return base.describe(request, proof)
  },
}
