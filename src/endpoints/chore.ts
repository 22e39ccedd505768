import type { Chore } from '../jobs/maintenance.js'
import { lifetimeInForce } from '../retention/lifetimes.js'
import { MINUTE } from '../values/duration.js'

/** Fails what has been held for too long, and what a late commit has queued for a deleted endpoint. */
export const failStranded: Chore = {
  name: 'stopped_endpoints',
  everyMs: ({ holdFor }) => Math.min(MINUTE, holdFor ?? MINUTE),
  async *steps(context) {
    const { store, stats } = context
    const heldForMs = await lifetimeInForce(context, 'holdFor')
    const { deleted, holding } = await store.stoppedEndpointsWithWork(heldForMs)
    for (const endpoint of deleted)
      while ((await store.failUnsent(endpoint, { reason: 'endpoint_deleted' })).more) yield
    for (const endpoint of holding) {
      for (let more = true; more; yield) {
        const step = await store.failUnsent(endpoint, { reason: 'held_expired', heldForMs })
        if (step.failed) stats.gaveUp(step.failed)
        more = step.more
      }
    }
  },
}
