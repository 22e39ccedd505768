import { z } from 'zod'
import { signatureFormat } from '../config/delivery-fields.js'
import { providerNames } from '../signatures/providers/index.js'
import { DAY, SECOND } from '../values/duration.js'
import { duration, prose } from '../values/input.js'

export const sourceInput = z.strictObject({
  provider: z.string().describe(`One of ${providerNames.join(', ')}.`),
  // Undefined is let through by the type, as it comes from process.env, and refused with a reason.
  secrets: z
    .array(
      z.preprocess(
        (secret: string | undefined) => secret,
        z.string('is missing; is its variable set?').max(4096),
      ),
    )
    .min(1, 'needs at least one secret')
    .max(10)
    .describe('Any of them may match. They are write-only.'),
  description: prose(1000).optional(),
  signature: signatureFormat.optional().describe('For the hmac provider.'),
  verifyToken: z.string().max(512).optional().describe("For the meta provider's handshake. Write-only."),
  tolerance: duration({ min: SECOND, max: 7 * DAY })
    .optional()
    .describe('How far a signed timestamp may be off.'),
  dedupe: z.boolean().default(true).describe('False for senders whose identical bodies are distinct events.'),
  allowIps: z
    .array(z.string().trim())
    .min(1, 'must not be empty; leave it out to allow all')
    .max(500)
    .optional(),
  maxBytes: z
    .int()
    .min(1)
    .max(32 * 1024 * 1024)
    .optional()
    .describe("In place of the provider's size cap."),
})

export const sourceView = z.object({
  name: z.string(),
  provider: z.enum([...providerNames, 'system']),
  url: z.string().nullable().describe('Where the provider posts: whole if public-url is set, else the path.'),
  description: z.string().nullable(),
  signature: signatureFormat.nullable(),
  tolerance: z.string().nullable(),
  dedupe: z.boolean(),
  allowIps: z.array(z.string()).nullable(),
  maxBytes: z.number().nullable(),
  lastRejection: z.object({ at: z.string(), code: z.string(), hint: z.string() }).nullable(),
  createdAt: z.string(),
})
export type Source = z.infer<typeof sourceView>
