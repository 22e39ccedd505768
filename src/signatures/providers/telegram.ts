import { layoutProvider } from '../layout-provider.js'
import { sha256 } from '../mac.js'
import { tokenScheme } from '../schemes/token.js'
import { empty200, event } from '../verdict.js'

export const telegram = layoutProvider(tokenScheme({ header: 'x-telegram-bot-api-secret-token' }), {
  // An update has one field beside its id, such as `message`, and that field's name is its type.
  // The reply is empty, because Telegram would run a `method` in it.
  describe(request) {
    const id = request.field(['update_id'])
    const type = id && Object.keys(request.json() ?? {}).find((name) => name !== 'update_id')
    // Each bot counts its own updates, and starts afresh after a quiet week, so an id alone can come twice.
    const key = id && `${id}:${sha256(request.body).slice(0, 32)}`
    return { ...event(key, type, empty200), providerId: id }
  },
})
