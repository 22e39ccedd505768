import { anyRow, type Operation } from '../operation.js'
import type { Lease } from '../records.js'
import { locking, sql } from '../sql.js'

/** It waits for the row's lock, since the commit that removes the row may still be on its way. */
export function isStillLeased({ eventId, endpoint, lease }: Lease): Operation<boolean> {
  return anyRow(sql`
    select 1 from hookwell.queue where event_id = ${eventId} and endpoint = ${endpoint} and lease = ${lease}
    ${locking('for update')}`)
}
