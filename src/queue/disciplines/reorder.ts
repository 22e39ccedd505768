import type { Context } from '../../context.js'
import type { EndpointRow } from '../../endpoints/sql/rows.js'
import { jobFor } from '../../jobs/job.js'
import { finishJob } from '../../jobs/run.js'
import { reordering } from './reordering.js'

/**
 * Brings the backlog into line with a change of order, as far as it can without waiting for attempts to end.
 * Returns whether there was a change, and it is now complete.
 */
export async function applyNewOrder(context: Context, { seq, reorderFrom }: EndpointRow): Promise<boolean> {
  if (!reorderFrom) return false
  const { left } = await finishJob(context, { ...jobFor(reordering, seq), left: 'more' }, { wait: false })
  return left === 'none'
}
