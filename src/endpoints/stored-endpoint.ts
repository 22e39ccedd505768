import type { Settings } from '../config/settings.js'
import type { Context } from '../context.js'
import { notFound } from '../errors.js'
import type { EndpointRow } from '../store/operations/endpoint-rows.js'
import { formatDuration, isoTime, isoTimeOrNull } from '../values/duration.js'
import { readId, timeOfId } from '../values/ids.js'
import { isSource, ownerFields } from '../values/owner.js'
import { listTypes } from '../values/type-patterns.js'
import type { Endpoint, EndpointChanges } from './schemas.js'

export const HIDDEN_PASSWORD = '***'

type Present<Fields> = { [Name in keyof Fields]?: NonNullable<Fields[Name]> }

/** The JSON in `settings`: only what was chosen for this endpoint, with durations in milliseconds. */
export type OwnSettings = Present<Omit<EndpointChanges, 'types' | 'ordered' | 'headers'>> & {
  headerNames?: string[]
}

/** The JSON in `sealed`. */
export interface EndpointSecrets {
  secret: string
  /** Newest first. Each still signs until its time. */
  earlier: { secret: string; until: number }[]
  credentials?: { username: string; password: string } | undefined
  headers?: Record<string, string> | undefined
}

/** An endpoint's own settings over the server's. */
export function effectiveSettings(row: EndpointRow, server: Settings) {
  const own: OwnSettings = JSON.parse(row.settings)
  const retry = isSource(row.owner) ? server.sourceRetry : server.retry
  return {
    ...own,
    retry: { schedule: own.retry?.schedule ?? retry.schedule, on: own.retry?.on ?? retry.on },
    timeout: own.timeout ?? (row.kind === 'handler' ? server.handlerTimeout : server.timeout),
    concurrency: own.concurrency ?? server.concurrency,
    signatures: own.signatures ?? server.signatures,
    envelope: own.envelope ?? true,
  }
}
export type EffectiveSettings = ReturnType<typeof effectiveSettings>

export function describeEndpoint(row: EndpointRow, server: Settings): Endpoint {
  const settings = effectiveSettings(row, server)
  const isHandler = row.kind === 'handler'
  return {
    id: row.id,
    ...ownerFields(row.owner),
    kind: row.kind,
    url: settings.url ?? null,
    name: isHandler ? row.key : null,
    key: isHandler ? null : row.key,
    types: listTypes(row.types),
    description: settings.description ?? null,
    metadata: settings.metadata ?? {},
    contactEmail: settings.contactEmail ?? null,
    headerNames: settings.headerNames ?? [],
    retry: { schedule: settings.retry.schedule.map(formatDuration), on: settings.retry.on },
    timeout: formatDuration(settings.timeout),
    concurrency: settings.concurrency,
    rateLimit: settings.rateLimit ?? null,
    ordered: row.ordered === 1,
    batch: settings.batch ? { size: settings.batch.size, wait: formatDuration(settings.batch.wait) } : null,
    signatures: isHandler ? [] : settings.signatures,
    envelope: settings.envelope,
    status: row.disabledAt === null ? 'enabled' : 'disabled',
    disabledReason: row.disabledReason,
    disabledAt: isoTimeOrNull(row.disabledAt),
    failingSince: isoTimeOrNull(row.failingSince),
    lastError: JSON.parse(row.lastError ?? 'null'),
    createdAt: isoTime(timeOfId(row.id)),
  }
}

export async function findEndpoint({ store }: Context, text: string): Promise<EndpointRow> {
  const id = readId('ep', text)
  const row = id && (await store.endpointById(id))
  if (!row || row.deletedAt !== null) throw notFound('endpoint', String(text))
  return row
}
