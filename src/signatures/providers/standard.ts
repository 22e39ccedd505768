import type { Provider } from '../provider.js'
import { standardScheme } from '../schemes/standard-webhooks.js'
import { event } from '../verdict.js'

export const standard: Provider = {
  ...standardScheme('webhook'),
  describe: (request, proof) => event(proof.id, request.json('type')),
}
