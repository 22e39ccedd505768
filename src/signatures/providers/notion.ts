import { hmacLayoutProvider } from '../layout-provider.js'
import { empty200, label, mismatch } from '../verdict.js'

/** The secret of a source that waits for Notion to send the real one. It verifies nothing. */
const pending = 'pending'
const maxHandshakeBytes = 512

export const notion = hmacLayoutProvider(
  { header: 'x-notion-signature', format: 'sha256={signature}' },
  {
    idField: 'id',
    typeField: 'type',
    retryField: 'attempt_number',
    reply: empty200,
    keysOf: (secret) => [secret === pending ? secret : Buffer.from(secret)],

    // Notion's first request brings the signing secret itself, so nothing can prove who sent it.
    unsignedHandshake(request, keys) {
      const token = request.body.length <= maxHandshakeBytes && label(request.json('verification_token'))
      if (!token || !/^[\w-]+$/.test(token)) return undefined
      if (!keys.includes(pending)) {
        return mismatch(
          'Notion sent a verification token. To have it kept, add the secret "pending" and resend it',
        )
      }
      return { kind: 'handshake', reply: empty200, verificationToken: token }
    },
  },
)
