import { mebibyte, type Provider } from '../provider.js'
import { formattedScheme } from '../schemes/formatted.js'
import { event } from '../verdict.js'

export const github: Provider = {
  ...formattedScheme({
    header: 'x-hub-signature-256',
    format: 'sha256={signature}',
    idHeader: 'x-github-delivery',
    typeHeader: 'x-github-event',
  }),
  maxBytes: 25 * mebibyte,
  keptHeaders: [
    'x-github-delivery',
    'x-github-event',
    'x-github-hook-id',
    'x-github-hook-installation-target-id',
    'x-github-hook-installation-target-type',
    'x-github-enterprise-host',
    'x-github-enterprise-version',
  ],
  describe: (request, proof) => event(proof.id, request.header('x-github-event')),
}
