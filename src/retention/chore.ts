import type { Chore } from '../jobs/maintenance.js'
import { DAY, MINUTE } from '../values/duration.js'
import { lifetimeInForce } from './lifetimes.js'

const STATS_KEPT_MS = 30 * DAY

export const deleteExpired: Chore = {
  name: 'retention',
  everyMs: ({ retention }) => Math.min(MINUTE, retention ?? MINUTE),
  async *steps(context) {
    const { store } = context
    const retention = await lifetimeInForce(context, 'retention')
    for (let from: string | undefined = ''; from !== undefined; yield)
      from = await store.deleteExpiredEvents(retention, from)
    for (let from: number | undefined = 0; from !== undefined; yield)
      from = await store.deleteUnusedCopyLists(retention, from)
    while (await store.deleteExpiredRecords(Math.max(retention, STATS_KEPT_MS))) yield
    for (let after: number | undefined = 0; after !== undefined; yield)
      after = await store.deleteForgottenEndpoints(after)
    const auditRetention = await lifetimeInForce(context, 'auditRetention')
    while (await store.deleteExpiredAudit(auditRetention)) yield
  },
}
