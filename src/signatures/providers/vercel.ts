import type { Provider } from '../provider.js'
import { formattedScheme } from '../schemes/formatted.js'
import { event } from '../verdict.js'

export const vercel: Provider = {
  ...formattedScheme({ header: 'x-vercel-signature', algorithm: 'sha1' }),
  describe: (request) => event(request.json('id'), request.json('type')),
}
