import { z } from 'zod'
import {
  concurrencyField,
  RETRY_ON,
  retryField,
  signaturesField,
  timeoutField,
} from '../config/delivery-fields.js'
import { ATTEMPT_ERRORS, DISABLED_REASONS } from '../store/records.js'
import { HOUR } from '../values/duration.js'
import {
  choice,
  duration,
  eventType,
  exactLine,
  flag,
  line,
  ownerFilter,
  paging,
  prose,
  time,
  typePatterns,
} from '../values/input.js'

const metadata = z
  .record(
    line(100),
    z.union([z.string().max(1000), z.number(), z.boolean(), z.null()], 'must be text, a number or a boolean'),
  )
  .refine((entries) => Object.keys(entries).length <= 50, 'may have 50 entries at most')

const headers = z
  .record(z.string().trim().max(100), z.string().trim().max(4096))
  .refine((entries) => Object.keys(entries).length <= 20, 'may have 20 entries at most')

const secret = z.string().trim().min(1, 'must not be empty').max(512)

/** Null returns a field to its default. */
const changeable = {
  types: typePatterns.nullish().describe('order.paid, or order.* at any depth. Absent means every type.'),
  description: prose(1000).nullish(),
  metadata: metadata.nullish(),
  contactEmail: z.string().trim().max(320).pipe(z.email('must be one email address')).nullish(),
  headers: headers.nullish().describe('Sent with every request. The values are write-only.'),
  retry: retryField.nullish(),
  timeout: timeoutField.nullish(),
  concurrency: concurrencyField.nullish(),
  rateLimit: z.number().min(0.001).max(100_000).nullish().describe('Requests a second, over all processes.'),
  ordered: z.boolean().nullish(),
  batch: z
    .strictObject({ size: z.int().min(1).max(1000), wait: duration({ max: HOUR }).default(1000) })
    .nullish(),
  signatures: signaturesField.nullish(),
  envelope: z.boolean().nullish().describe('False sends data alone.'),
}

export const endpointInput = z.strictObject({
  ...ownerFilter,
  url: z.string(),
  key: exactLine(256).optional().describe('A repeated key creates nothing, and returns the first endpoint.'),
  secret: secret.optional().describe('To keep a secret that the receiver already has.'),
  ...changeable,
})

export const endpointChanges = z.strictObject({ url: z.string().optional(), ...changeable })
export type EndpointChanges = z.output<typeof endpointChanges>

export const endpointFilter = z.strictObject({
  ...ownerFilter,
  status: choice(['enabled', 'disabled']).optional(),
  failing: flag.optional().describe('Whether an attempt has failed since the last success.'),
  ...paging,
})

export const enableInput = z.strictObject({ replay: z.boolean().default(true) })

export const rotateInput = z.strictObject({
  secret: secret.optional(),
  overlap: duration().optional().describe('How long earlier secrets go on signing. "0s" ends them now.'),
})

export const testInput = z.strictObject({
  type: eventType.default('hookwell.test'),
  data: z.unknown().optional().describe("By default, the type's example in the catalogue."),
})

export const replayInput = z.strictObject({
  since: time,
  until: time.optional(),
  types: typePatterns.optional(),
  include: choice(['failed', 'missing', 'all']).default('failed'),
  dryRun: z.boolean().default(false),
})

export const endpointView = z.object({
  id: z.string(),
  tenant: z.string().nullable(),
  source: z.string().nullable(),
  kind: z.enum(['url', 'handler']),
  url: z.string().nullable().describe('A password in it shows as ***.'),
  name: z.string().nullable().describe("A handler's name."),
  key: z.string().nullable(),
  types: z.array(z.string()).nullable(),
  description: z.string().nullable(),
  metadata,
  contactEmail: z.string().nullable(),
  headerNames: z.array(z.string()),
  retry: z.object({ schedule: z.array(z.string()), on: z.enum(RETRY_ON) }),
  timeout: z.string(),
  concurrency: z.number(),
  rateLimit: z.number().nullable(),
  ordered: z.boolean(),
  batch: z.object({ size: z.number(), wait: z.string() }).nullable(),
  signatures: signaturesField,
  envelope: z.boolean(),
  status: z.enum(['enabled', 'disabled']),
  disabledReason: z.enum(DISABLED_REASONS).nullable(),
  disabledAt: z.string().nullable(),
  failingSince: z.string().nullable().describe('The first failed attempt since the last success.'),
  lastError: z
    .object({
      at: z.string(),
      error: z.enum(ATTEMPT_ERRORS),
      statusCode: z.number().nullable(),
      response: z.string(),
    })
    .nullable(),
  createdAt: z.string(),
})
export type Endpoint = z.infer<typeof endpointView>

export const createdEndpointView = endpointView.extend({
  secret: z.string().optional().describe('Shown here and never again. Absent for a repeated key.'),
})
export type CreatedEndpoint = z.infer<typeof createdEndpointView>
