import type { Context } from '../../context.js'
import type { EndpointRow } from '../../endpoints/sql/rows.js'

/** Brings the backlog into line with a change of order, as far as it can without waiting for attempts to end. */
export async function applyNewOrder({ store }: Context, { seq, reorderFrom }: EndpointRow): Promise<boolean> {
  let stepped = false
  while (reorderFrom && (await store.reorderStep(seq))) stepped = true
  return stepped
}
