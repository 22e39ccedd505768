import type { Provider } from '../provider.js'
import { fieldListScheme, stripeFields } from '../schemes/field-list.js'
import { event } from '../verdict.js'

export const stripe: Provider = {
  ...fieldListScheme({ header: 'stripe-signature', ...stripeFields }),
  describe: (request) => event(request.json('id'), request.json('type')),
}
