import type { z } from 'zod'
import type { Context } from '../context.js'
import { invalidInput, messageOf } from '../errors.js'
import { pipeline, type Step, Stopwatch } from '../queue/attempts/attempt.js'
import { contentOf } from '../queue/attempts/event-content.js'
import { acceptsFor, filterStep } from '../queue/attempts/filter.js'
import { traceStep } from '../queue/attempts/trace.js'
import { createSigner, generateSecret } from '../signatures/signer.js'
import type { Destination, PortalAccess } from './destination.js'
import { runFunction } from './handler/run.js'
import { liveSecrets } from './url/sign.js'

export interface Message {
  id: string
  type: string
  subject: string | null
  /** `content-type`, and the id, timestamp and signature of Standard Webhooks. */
  headers: Record<string, string>
  /** What a URL would get. */
  body: Uint8Array
}

export interface SimpleDestination<Config extends z.ZodObject, Credentials extends z.ZodObject> {
  /** For messages, as in "does not apply to a file endpoint". */
  noun: string
  /** Stored, shown and audited as it is parsed, so it must parse to JSON, with no `transform`. */
  config: Config
  /** Encrypted and write-only. They may be left out if this takes `{}`. */
  credentials: Credentials
  /** The fields of `config` that say where the credentials go. By default all do. */
  where?: readonly (keyof z.output<Config> & string)[]
  /** By default only the operator may make or move one. */
  portal?: PortalAccess
  /** Resolves once the other side holds the message. A throw is a failed attempt, and its message is logged. */
  send(
    message: Message,
    endpoint: { config: z.output<Config>; credentials: z.output<Credentials>; signal: AbortSignal },
  ): Promise<unknown>
}

export interface SimpleApi<Config extends z.ZodObject, Credentials extends z.ZodObject> {
  fields: { config: z.ZodOptional<Config>; credentials: z.ZodOptional<z.ZodNullable<Credentials>> }
  view: { config: z.ZodNullable<Config> }
  create: { needs: readonly ['config'] }
}

/** A destination whose endpoints take `config` and `credentials`, and which sends one message at a time. */
export function simpleDestination<Config extends z.ZodObject, Credentials extends z.ZodObject>(
  definition: SimpleDestination<Config, Credentials>,
): Destination<SimpleApi<Config, Credentials>>
export function simpleDestination({
  noun,
  config,
  credentials,
  where = Object.keys(config.shape),
  portal,
  send,
}: SimpleDestination<z.ZodObject, z.ZodObject>): Destination<
  SimpleApi<z.ZodObject, z.ZodObject>,
  { config: Record<string, unknown> },
  { credentials?: Record<string, unknown> }
> {
  return {
    noun,
    api: {
      fields: { config: config.optional(), credentials: credentials.nullish().describe('Write-only.') },
      view: { config: config.nullable() },
      create: { needs: ['config'] },
    },
    portal: portal && { access: portal, fields: { config: true, credentials: true } },
    secretFor: (_, given) => given ?? generateSecret(),

    apply(_, { own, secrets }, changes) {
      own.config = changes.config ?? own.config
      if (changes.credentials !== undefined) secrets.credentials = changes.credentials ?? undefined
    },
    check(_, { secrets }) {
      if (!secrets.credentials && !credentials.safeParse({}).success)
        throw invalidInput('credentials', 'is required')
      // Throws for a secret that could not sign.
      createSigner(['standard'], [secrets.secret])
    },
    credentialsOf({ own, secrets }) {
      if (Object.keys(secrets.credentials ?? {}).length === 0) return []
      const origins = where.map((field) => [`config.${field}`, JSON.stringify([field, own.config[field]])])
      const value = JSON.stringify(secrets.credentials)
      return [{ name: 'the login', field: 'credentials', value, origins: Object.fromEntries(origins) }]
    },
    describe: (_, { settings }) => ({ config: settings.config }),

    createSender({ row, settings, secrets: readSecrets }, { context }) {
      const secrets = readSecrets()
      const endpoint = { config: settings.config, credentials: secrets.credentials ?? credentials.parse({}) }
      const last = runFunction(context, 'Sending', settings.timeout, async (claim, { signal }) => {
        const { eventId: id, type, subject } = claim
        const body = contentOf(claim, settings.envelope)
        const now = context.clock.now()
        const sign = createSigner(['standard'], liveSecrets(secrets, now))
        const headers = sign({ id, type, body, timestamp: Math.floor(now / 1000) })
        headers['content-type'] = claim.contentType ?? 'application/octet-stream'
        return send({ id, type, subject, headers, body }, { ...endpoint, signal })
      })
      const filter = settings.filter && filterStep(acceptsFor(settings.filter))
      return { run: pipeline([filter, traceStep(row), errorStep(context, endpoint.credentials)], last) }
    },
  }
}

const textsIn = (value: unknown): string[] =>
  typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(textsIn)

/** A tenant reads the log, so it gets the error's message, with no stack and no credentials. */
function errorStep({ clock }: Context, credentials: object): Step {
  const hidden = textsIn(credentials)
    .filter(Boolean)
    .sort((a, b) => b.length - a.length)
  return async (attempt, next) => {
    const stopwatch = new Stopwatch(clock)
    const result = await next(attempt)
    if (result.kind !== 'tried' || result.record.error !== 'handler_error') return result
    const response = hidden.reduce((text, value) => text.replaceAll(value, '***'), messageOf(result.thrown))
    return {
      kind: 'tried',
      final: result.final,
      thrown: new Error(response),
      record: stopwatch.record({ error: 'handler_error', response }),
    }
  }
}
