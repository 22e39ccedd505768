import { invalidInput } from '../../errors.js'
import { checkSignatureFormat, headerName } from '../format.js'
import type { Provider, ProviderOptions } from '../provider.js'
import { formattedScheme } from '../schemes/formatted.js'
import { event } from '../verdict.js'

export function hmac({ signature }: ProviderOptions): Provider {
  if (signature === undefined) {
    throw invalidInput(
      'signature',
      'is required for the hmac provider, for example { "header": "X-Signature" }',
    )
  }
  checkSignatureFormat(signature, 'signature', 'receive')
  const [idHeader, typeHeader] = [signature.idHeader, signature.typeHeader].map(
    (name) => name && headerName(name),
  )
  return {
    ...formattedScheme(signature),
    keptHeaders: [idHeader, typeHeader].filter((name) => name !== undefined),
    // A body's id may name an order as easily as an event, so it is never guessed to be the key.
    describe: (request, proof) =>
      event(proof.id, typeHeader ? request.header(typeHeader) : request.json('type')),
  }
}
