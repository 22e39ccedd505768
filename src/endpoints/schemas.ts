import { z } from 'zod'
import {
  concurrencyField,
  RETRY_ON,
  retryField,
  signaturesField,
  timeoutField,
} from '../config/delivery-fields.js'
import { ENDPOINT_KINDS } from '../destinations/destination.js'
import { CLIENT_AUTH } from '../network/oauth.js'
import { attemptView } from '../queue/attempts/schemas.js'
import { disciplineFields, disciplineView } from '../queue/disciplines/settings.js'
import { ATTEMPT_ERRORS, DISABLED_REASONS } from '../store/records.js'
import {
  channelList,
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

export const metadata = z
  .record(
    line(100),
    z.union([z.string().max(1000), z.number(), z.boolean(), z.null()], 'must be text, a number or a boolean'),
  )
  .refine((entries) => Object.keys(entries).length <= 50, 'may have 50 entries at most')

const headers = z
  .record(z.string().trim().max(100), z.string().trim().max(4096))
  .refine((entries) => Object.keys(entries).length <= 20, 'may have 20 entries at most')

const secret = z.string().trim().min(1, 'must not be empty').max(512)

const filter = z.record(z.string(), z.unknown(), 'must be an object, such as { "data.region": "eu" }')
const transform = prose(50_000).refine((code) => code !== '', 'must not be empty; null removes it')

const tls = z.strictObject({
  ca: z.string().optional().describe('In PEM. Trusted in place of the usual authorities.'),
  cert: z.string().optional().describe('The client certificate, in PEM.'),
  key: z.string().optional().describe('In PEM. Write-only. Leave it out to keep the stored one.'),
})

const oauth = z
  .strictObject({
    tokenUrl: z.string(),
    clientId: line(512),
    clientSecret: line(2048)
      .optional()
      .describe('Write-only. It may be left out while tokenUrl stays the same.'),
    scope: line(1024).optional(),
    audience: line(1024).optional(),
    params: z
      .record(line(100), line(1024))
      .refine((entries) => Object.keys(entries).length <= 20, 'may have 20 entries at most')
      .optional()
      .describe('More fields for the token request, such as resource. They are not kept secret.'),
    clientAuth: choice(CLIENT_AUTH)
      .optional()
      .describe('How the client id and secret are sent. By default basic is tried, and then body.'),
  })
  .superRefine(({ params, clientAuth, clientId, scope, audience }, context) => {
    const refuse = (path: string[], message: string) => context.addIssue({ code: 'custom', path, message })
    const taken = ['grant_type', 'client_id', 'client_secret', scope && 'scope', audience && 'audience']
    for (const name of Object.keys(params ?? {}))
      if (taken.includes(name.toLowerCase())) refuse(['params', name], 'is already in the token request')
    if (clientAuth === 'basic_plain' && clientId.includes(':'))
      refuse(['clientId'], 'has a colon, which basic_plain cannot carry')
  })

/** Null returns a field to its default. */
const changeable = {
  types: typePatterns.nullish().describe('order.paid, or order.* at any depth. Absent means every type.'),
  channels: channelList.nullish().describe('With some, it gets only events that share one.'),
  filter: filter
    .nullish()
    .describe("In MongoDB's notation, over type, subject, channels, account, headers and data."),
  transform: transform.nullish().describe('JavaScript: function handler(webhook) { return webhook }'),
  description: prose(1000).nullish(),
  metadata: metadata.nullish(),
  contactEmail: z.string().trim().max(320).pipe(z.email('must be one email address')).nullish(),
  headers: headers.nullish().describe('Sent with every request. The values are write-only.'),
  retry: retryField.nullish(),
  timeout: timeoutField.nullish(),
  concurrency: concurrencyField.nullish(),
  rateLimit: z.number().min(0.001).max(100_000).nullish().describe('Requests a second, over all processes.'),
  ...disciplineFields,
  signatures: signaturesField.nullish(),
  envelope: z.boolean().nullish().describe('False sends data alone.'),
  tls: tls.nullish(),
  oauth: oauth.nullish().describe('Client credentials.'),
}

export const endpointInput = z.strictObject({
  ...ownerFilter,
  kind: choice(['url', 'pull'])
    .default('url')
    .describe('A pull endpoint has no URL: its customer fetches the events.'),
  url: z.string().optional(),
  key: exactLine(256).optional().describe('A repeated key creates nothing, and returns the first endpoint.'),
  secret: secret.optional().describe('To keep a secret that the receiver already has.'),
  ...changeable,
})

export const endpointChanges = z.strictObject({ url: z.string().optional(), ...changeable })
export type EndpointChanges = z.output<typeof endpointChanges>

export const endpointUpdate = endpointChanges.extend({
  ifUpdatedAt: time
    .optional()
    .describe('Refuses the change as a conflict unless this is still its updatedAt.'),
})

export const disableInput = z.strictObject({
  locked: z.boolean().optional().describe('Keeps the portal from enabling, changing or deleting it.'),
})

export const previewInput = z.strictObject({
  event: line(100).optional().describe("The id of one of the owner's events. Or give type and data."),
  type: eventType.optional(),
  data: z.unknown().optional(),
  filter: filter.nullish().describe("In place of the endpoint's own. Null means none."),
  transform: transform.nullish(),
})

export const previewView = z.object({
  matches: z.boolean().describe('Whether the event would be sent.'),
  reason: z.enum(['types', 'channels', 'filter', 'cancelled']).optional().describe('Why it would not be.'),
  request: z
    .object({
      method: z.string(),
      url: z.string(),
      headers: z.record(z.string(), z.string()),
      body: z.string(),
    })
    .optional()
    .describe(
      'Without signatures or credentials. Absent if it comes from a transformation that the caller may not read.',
    ),
  error: z.string().optional().describe('What went wrong in the transformation.'),
})
export type Preview = z.infer<typeof previewView>

export const endpointFilter = z.strictObject({
  ...ownerFilter,
  status: choice(['enabled', 'disabled']).optional(),
  failing: flag.optional().describe('Whether an attempt has failed since the last success.'),
  ...paging,
})

export const enableInput = z.strictObject({ replay: z.boolean().default(true) })

export const rotateInput = z.strictObject({
  secret: secret.optional(),
  overlap: duration()
    .optional()
    .describe('How long the old secret goes on working. "0s" ends it now, with all earlier ones.'),
})

export const testInput = z.strictObject({
  type: eventType.default('hookwell.test'),
  data: z.unknown().optional().describe("By default, the type's example in the catalogue."),
  force: z
    .boolean()
    .optional()
    .describe('Sends it now, even to a disabled endpoint, and returns the attempt. Nothing is stored.'),
})

export const testView = z.object({
  id: z.string(),
  attempt: attemptView.optional().describe('Only with force.'),
})
export type TestResult = z.infer<typeof testView>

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
  kind: z.enum(ENDPOINT_KINDS),
  url: z.string().nullable().describe('A password in it shows as ***.'),
  name: z.string().nullable().describe("A handler's name."),
  key: z.string().nullable(),
  types: z.array(z.string()).nullable(),
  channels: z.array(z.string()).nullable(),
  filter: filter.nullable(),
  transform: z.string().nullable().describe('Null for a caller who may not change it.'),
  hasTransform: z.boolean(),
  description: z.string().nullable(),
  metadata,
  contactEmail: z.string().nullable(),
  headerNames: z.array(z.string()),
  retry: z.object({ schedule: z.array(z.string()), on: z.enum(RETRY_ON) }),
  timeout: z.string(),
  concurrency: z.number(),
  rateLimit: z.number().nullable(),
  ...disciplineView,
  signatures: z.array(signaturesField.element).describe('Empty unless it is a URL endpoint.'),
  publicKey: z.string().nullable().describe('For the ed25519 scheme.'),
  envelope: z.boolean(),
  tls: z
    .object({
      ca: z.string().nullable(),
      cert: z.string().nullable(),
      subject: z.string().nullable(),
      expiresAt: z.string().nullable().describe('When the client certificate expires.'),
      expiring: z.boolean().describe('Whether that is within 30 days, or past.'),
    })
    .nullable(),
  oauth: z
    .object({
      tokenUrl: z.string(),
      clientId: z.string(),
      scope: z.string().nullable(),
      audience: z.string().nullable(),
      params: z.record(z.string(), z.string()),
      clientAuth: z.enum(CLIENT_AUTH).nullable(),
    })
    .nullable(),
  locked: z.boolean().describe('Whether the operator has kept the portal from enabling or changing it.'),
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
  updatedAt: z.string().describe('When its settings or secret last changed.'),
})
export type Endpoint = z.infer<typeof endpointView>

export const createdEndpointView = endpointView.extend({
  secret: z
    .string()
    .optional()
    .describe('Shown here, and otherwise only by reveal-secret. Absent for a repeated key.'),
})
export type CreatedEndpoint = z.infer<typeof createdEndpointView>
