import { mebibyte, type Provider } from '../provider.js'
import { formattedScheme } from '../schemes/formatted.js'
import { empty200, event, missing } from '../verdict.js'

const scheme = formattedScheme({
  header: 'linear-signature',
  idHeader: 'linear-delivery',
  typeHeader: 'linear-event',
})

export const linear: Provider = {
  ...scheme,
  // Retries come after 1 min, 1 h and 6 h, and may keep their first timestamp.
  window: 8 * 3600,
  maxBytes: 5 * mebibyte,
  keptHeaders: ['linear-delivery', 'linear-event'],

  // The Linear-Timestamp header is unsigned; the time that counts is in the body.
  authenticate(request, keys) {
    const proof = scheme.authenticate(request, keys)
    if (proof.kind === 'rejected') return proof
    const millis = request.json('webhookTimestamp')
    if (typeof millis === 'number' && Number.isFinite(millis)) return { ...proof, millis }
    return missing('The body has no numeric webhookTimestamp')
  },

  describe: (request, proof) => ({
    ...event(proof.id, request.json('type'), empty200),
    action: request.field(['action']),
  }),
}
