import { randomBytes } from 'node:crypto'
import { HookwellError, invalidInput } from '../../errors.js'
import { readId } from '../../values/ids.js'
import { isSource } from '../../values/owner.js'
import type { Destination } from '../destination.js'

export const PULL_SECRET_PREFIX = 'pull_'

/** The secret names its endpoint, so that it can be checked without an index of secrets. */
export const endpointOfPullSecret = (secret: string) => readId('ep', `ep_${secret.split('_', 2)[1]}`)

const api = {
  fields: {},
  view: {},
  create: { needs: [], note: 'A pull endpoint has no URL: its customer fetches the events.' },
} as const

/** An endpoint whose customer fetches the events. No worker delivers to it: `destinations/pull/pull.ts` claims for the caller. */
export const pullDestination: Destination<typeof api> = {
  noun: 'a pull endpoint',
  api,
  // Its secret is itself a credential, which takes events and acknowledges them.
  portal: { access: 'pull' },
  checkOwner(owner) {
    if (isSource(owner)) throw invalidInput('kind', "pull is for a tenant's endpoints")
  },
  secretFor(endpointId, given) {
    if (given !== undefined) throw invalidInput('secret', 'is always generated for a pull endpoint')
    return `${PULL_SECRET_PREFIX}${endpointId.slice('ep_'.length)}_${randomBytes(24).toString('hex')}`
  },
  isServedBy: () => false,
  createSender() {
    throw new HookwellError('conflict', 'Nothing is sent to a pull endpoint: its events are fetched')
  },
}
