import { hmacLayoutProvider, layoutProvider } from '../layout-provider.js'
import { mebibyte } from '../provider.js'
import { fieldListScheme, stripeFields } from '../schemes/field-list.js'
import { formattedScheme } from '../schemes/formatted.js'
import { standardKey, standardScheme } from '../schemes/standard-webhooks.js'
import { tokenScheme } from '../schemes/token.js'
import { empty200, jsonReply } from '../verdict.js'

// Providers that are a shared scheme and a layout, and too short for a file each. They are in alphabetical order.

const basic = tokenScheme({ basic: true })
const standard = standardScheme('webhook')

export const chargebee = layoutProvider(basic, { idField: 'id', typeField: 'event_type', reply: empty200 })

export const elevenlabs = layoutProvider(
  fieldListScheme({ header: 'elevenlabs-signature', ...stripeFields, signatureField: 'v0' }),
  // A call's audio comes inside the body.
  { typeField: 'type', window: 1800, reply: empty200, maxBytes: 32 * mebibyte },
)

export const intercom = hmacLayoutProvider(
  { header: 'x-hub-signature', format: 'sha1={signature}', algorithm: 'sha1' },
  { idField: 'id', typeField: 'topic', retryField: 'delivery_attempts', reply: empty200, probes: true },
)

export const jira = hmacLayoutProvider(
  { header: 'x-hub-signature', format: 'sha256={signature}' },
  {
    typeField: 'webhookEvent',
    reply: empty200,
    maxBytes: 25 * mebibyte,
    keptHeaders: ['x-atlassian-webhook-identifier', 'x-atlassian-webhook-retry', 'x-atlassian-webhook-flow'],
  },
)

// There is no id, as data.id repeats across an order's events. The signed type outranks the header, or a
// captured body could be replayed as another kind of event.
export const lemonsqueezy = hmacLayoutProvider(
  { header: 'x-signature', typeHeader: 'x-event-name' },
  { typeField: 'meta.event_name', retryField: 'meta.webhook_id', reply: empty200 },
)

export const mux = layoutProvider(fieldListScheme({ header: 'mux-signature', ...stripeFields }), {
  idField: 'id',
  typeField: 'type',
})

export const openai = layoutProvider(standard, {
  typeField: 'type',
  keysOf: (secret, field) => [secret.startsWith('whsec_') ? standardKey(secret, field) : Buffer.from(secret)],
})

// The id is not notification_id, which a replay changes.
export const paddle = layoutProvider(
  fieldListScheme({
    header: 'paddle-signature',
    timeField: 'ts',
    signatureField: 'h1',
    separator: ';',
    joiner: ':',
  }),
  { idField: 'event_id', typeField: 'event_type', reply: empty200, maxBytes: 2 * mebibyte },
)

// X-Webhook-Id is not kept, because Hookwell's own deliveries set a header of that name.
export const pagerduty = layoutProvider(
  formattedScheme(
    { header: 'x-pagerduty-signature', format: 'v1={signature}', idHeader: 'x-webhook-id' },
    { several: true },
  ),
  { idField: 'event.id', typeField: 'event.event_type', keptHeaders: ['x-webhook-subscription'] },
)

export const quickbooks = hmacLayoutProvider(
  { header: 'intuit-signature', encoding: 'base64' },
  { itemsField: '', idField: 'id', typeField: 'type', reply: empty200, keptHeaders: ['intuit-t-id'] },
)

export const razorpay = hmacLayoutProvider(
  { header: 'x-razorpay-signature', idHeader: 'x-razorpay-event-id' },
  { typeField: 'event' },
)

// The body's id names the prediction, which has several events.
export const replicate = layoutProvider(standard, { typeField: 'status', maxBytes: 5 * mebibyte })

export const revenuecat = layoutProvider(tokenScheme({ header: 'authorization' }), {
  idField: 'event.id',
  typeField: 'event.type',
  reply: empty200,
})

// Request-ID is drawn afresh for each attempt, and resolving an issue twice sends one body twice.
// So a retry cannot be told from a new event, and both are kept.
export const sentry = hmacLayoutProvider(
  {
    header: 'sentry-hook-signature',
    timestampHeader: 'sentry-hook-timestamp',
    idHeader: 'request-id',
    typeHeader: 'sentry-hook-resource',
  },
  {
    actionField: 'action',
    weakId: true,
    hashLifetime: 0,
    attemptHeader: 'request-id',
    keptHeaders: ['sentry-hook-timestamp'],
  },
)

export const stripe = layoutProvider(fieldListScheme({ header: 'stripe-signature', ...stripeFields }), {
  idField: 'id',
  typeField: 'type',
})

// Auth hooks. Each attempt has a new webhook-id, and the dashboard shows the secret as v1,whsec_….
export const supabase = layoutProvider(standard, {
  idField: 'metadata.uuid',
  weakId: true,
  hashLifetime: 0,
  attemptHeader: 'webhook-id',
  typeField: 'metadata.name',
  reply: jsonReply({}),
  keysOf: (secret, field) => [standardKey(secret.replace(/^v1,/, ''), field)],
})

export const typeform = hmacLayoutProvider(
  { header: 'typeform-signature', format: 'sha256={signature}', encoding: 'base64' },
  { idField: 'event_id', typeField: 'event_type', reply: empty200 },
)

export const vercel = hmacLayoutProvider(
  { header: 'x-vercel-signature', algorithm: 'sha1' },
  { idField: 'id', typeField: 'type' },
)

export const workos = layoutProvider(
  fieldListScheme({ header: 'workos-signature', ...stripeFields, separator: ', ', millis: true }),
  { idField: 'id', typeField: 'event', reply: empty200 },
)
