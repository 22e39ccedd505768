import type { Provider } from '../provider.js'
import { fieldListScheme } from '../schemes/field-list.js'
import { empty200, event } from '../verdict.js'

export const paddle: Provider = {
  ...fieldListScheme({
    header: 'paddle-signature',
    timeField: 'ts',
    signatureField: 'h1',
    separator: ';',
    joiner: ':',
  }),
  // Not notification_id, which a replay changes.
  describe: (request) => event(request.json('event_id'), request.json('event_type'), empty200),
}
