import type { z } from 'zod'
import type { Context } from '../context.js'
import { findEndpoint } from '../endpoints/stored-endpoint.js'
import { HookwellError, notFound } from '../errors.js'
import { findEvent } from '../events/queries.js'
import type { AttemptRow, DeliveryRow } from '../store/operations/delivery-queries.js'
import { isoTime, isoTimeOrNull } from '../values/duration.js'
import { type DeliveryKey, deliveryId, readDeliveryId, readId, timeOfId } from '../values/ids.js'
import { parseInput } from '../values/input.js'
import { ownerFields, ownerFrom } from '../values/owner.js'
import { type Page, readCursor, toPage } from '../values/page.js'
import {
  type Attempt,
  type Delivery,
  type DeliveryDetail,
  deliveryFilter,
  redeliverInput,
} from './schemas.js'

function describeDelivery(row: DeliveryRow): Delivery {
  return {
    id: deliveryId(row),
    eventId: row.eventId,
    endpointId: row.endpointId,
    ...ownerFields(row.owner),
    type: row.type,
    status: row.status,
    failedReason: row.failedReason,
    attemptCount: row.attempts,
    lastStatusCode: row.lastStatusCode,
    lastError: row.lastError,
    batchId: row.batchId === row.eventId ? null : row.batchId,
    nextAttemptAt: row.status === 'pending' ? isoTimeOrNull(row.dueAt) : null,
    finishedAt: isoTimeOrNull(row.finishedAt),
    createdAt: isoTime(timeOfId(row.eventId)),
  }
}

function describeAttempt({
  number,
  startedAt,
  url,
  statusCode,
  error,
  response,
  durationMs,
  manual,
}: AttemptRow): Attempt {
  return {
    number,
    startedAt: isoTime(startedAt),
    url,
    statusCode,
    error,
    response,
    durationMs,
    manual: manual === 1,
  }
}

async function queueAgain({ store, signals }: Context, keys: DeliveryKey[]): Promise<number> {
  const queued = await store.redeliver(keys)
  signals.emit(
    'work',
    keys.map((key) => key.endpoint),
  )
  return queued
}

/** Resends an event's failed deliveries or, with `endpoint`, that one. */
export async function redeliverEvent(
  context: Context,
  id: string,
  input: unknown,
): Promise<{ queued: number }> {
  const { endpoint } = parseInput(redeliverInput, input)
  const event = await findEvent(context, id)
  if (endpoint === undefined)
    return { queued: await queueAgain(context, await context.store.failedDeliveriesOf(event.id)) }
  const { seq, owner } = await findEndpoint(context, endpoint)
  if (owner !== event.owner) throw notFound('endpoint', endpoint)
  return { queued: await queueAgain(context, [{ eventId: event.id, endpoint: seq }]) }
}

export function createDeliveries(context: Context) {
  const { store } = context

  async function get(id: string): Promise<DeliveryDetail> {
    const key = readDeliveryId(id)
    const found = key && (await store.deliveryByKey(key))
    if (!found) throw notFound('delivery', String(id))
    return { ...describeDelivery(found.delivery), attempts: found.attempts.map(describeAttempt) }
  }

  return {
    /**
     * Newest event first.
     *
     * @example
     * const deadLetters = await hooks.deliveries.list({ status: 'failed' })
     */
    async list(filter: z.input<typeof deliveryFilter> = {}): Promise<Page<Delivery>> {
      const { event, endpoint, cursor, limit, ...given } = parseInput(deliveryFilter, filter)
      const rows = await store.listDeliveries({
        ...given,
        owner: ownerFrom(given),
        // An id that names nothing matches nothing.
        eventId: event && (readId('evt', event) ?? 'none'),
        endpoint:
          endpoint === undefined ? undefined : ((await store.endpointById(endpoint.toLowerCase()))?.seq ?? 0),
        cursor: readCursor(cursor, readDeliveryId),
        limit: limit + 1,
      })
      return toPage(rows.map(describeDelivery), limit, (delivery) => delivery.id)
    },

    /** With its attempts. */
    get,

    /** A finished delivery gets a fresh schedule, and an unfinished one becomes due. */
    async redeliver(id: string): Promise<DeliveryDetail> {
      const key = readDeliveryId((await get(id)).id) as DeliveryKey
      if ((await queueAgain(context, [key])) > 0) return get(id)
      throw new HookwellError('conflict', 'The endpoint of this delivery has been deleted')
    },
  }
}
