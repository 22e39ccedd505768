import { layoutProvider } from '../layout-provider.js'
import { mebibyte } from '../provider.js'
import { tokenScheme } from '../schemes/token.js'
import { empty200, event } from '../verdict.js'

/** Inbound mail is the one webhook without a `RecordType`. It is known by these fields. */
const inboundFields = ['From', 'FromFull', 'MailboxHash', 'TextBody', 'Attachments']

export const postmark = layoutProvider(tokenScheme({ basic: true }), {
  // Inbound mail comes with up to 35 MB of attachments, which base64 makes a third larger.
  maxBytes: 50 * mebibyte,

  describe(request) {
    const isInbound = inboundFields.some((name) => request.json(name) !== undefined)
    return event(undefined, request.json('RecordType') ?? (isInbound ? 'Inbound' : undefined), empty200)
  },
})
