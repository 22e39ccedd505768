import { z } from 'zod'
import { DELIVERY_STATUSES } from '../store/operations/delivery-queries.js'
import { ATTEMPT_ERRORS, FAILED_REASONS } from '../store/records.js'
import { choice, line, ownerFilter, paging, timeRange } from '../values/input.js'

export const deliveryFilter = z.strictObject({
  event: line(100).optional(),
  endpoint: line(100).optional(),
  status: choice(DELIVERY_STATUSES).optional(),
  ...ownerFilter,
  ...timeRange,
  ...paging,
})

export const redeliverInput = z.strictObject({
  endpoint: line(100)
    .optional()
    .describe('Send to this endpoint, whatever happened before. By default, resend what failed.'),
})

export const queuedView = z.object({ queued: z.number() })

const attemptError = z.enum(ATTEMPT_ERRORS).nullable()

export const deliveryView = z.object({
  id: z.string(),
  eventId: z.string(),
  endpointId: z.string(),
  tenant: z.string().nullable(),
  source: z.string().nullable(),
  type: z.string(),
  status: z.enum(DELIVERY_STATUSES),
  failedReason: z.enum(FAILED_REASONS).nullable(),
  attemptCount: z.number(),
  lastStatusCode: z.number().nullable(),
  lastError: attemptError,
  batchId: z.string().nullable(),
  nextAttemptAt: z.string().nullable().describe('Null unless it is pending.'),
  finishedAt: z.string().nullable(),
  createdAt: z.string().describe('When its event was stored.'),
})
export type Delivery = z.infer<typeof deliveryView>

const attemptView = z.object({
  number: z.number(),
  startedAt: z.string(),
  url: z.string().nullable(),
  statusCode: z.number().nullable(),
  error: attemptError,
  response: z.string().describe('The first 4 KiB of the answer or, where there was none, what went wrong.'),
  durationMs: z.number(),
  manual: z.boolean().describe('Whether a redelivery or replay caused it.'),
})
export type Attempt = z.infer<typeof attemptView>

export const deliveryDetailView = deliveryView.extend({
  attempts: z.array(attemptView).describe('Oldest first.'),
})
export type DeliveryDetail = z.infer<typeof deliveryDetailView>
