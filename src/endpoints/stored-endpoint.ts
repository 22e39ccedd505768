import type { Settings } from '../config/settings.js'
import type { Context } from '../context.js'
import type { SigningSecrets } from '../destinations/url/sign.js'
import { notFound } from '../errors.js'
import type { DisciplineChanges, DisciplineSettings } from '../queue/disciplines/settings.js'
import { mayReach } from '../store/command.js'
import { readId } from '../values/ids.js'
import { isSource } from '../values/owner.js'
import type { EndpointChanges } from './schemas.js'
import type { EndpointRow } from './sql/rows.js'

export const HIDDEN_PASSWORD = '***'

/** The URL to request, which is the stored one without its hidden user name and password. */
export const requestUrl = (stored: string | undefined) =>
  Object.assign(new URL(stored ?? ''), { username: '', password: '' })

type Present<Fields> = { [Name in keyof Fields]?: NonNullable<Fields[Name]> }

/** The JSON in `settings`: only what was chosen for this endpoint, with durations in milliseconds. */
export type OwnSettings = Present<
  Omit<EndpointChanges, 'types' | 'channels' | keyof DisciplineChanges | 'headers' | 'tls' | 'oauth'>
> &
  DisciplineSettings & {
    headerNames?: string[]
    tls?: { ca?: string; cert?: string; subject?: string; expiresAt?: number }
    oauth?: Omit<NonNullable<EndpointChanges['oauth']>, 'clientSecret'>
    /** Whether a handler's `types` were last set through the API. They then count as declared, until the next start. */
    typesFromApi?: boolean
    /** Its transformation has been removed. The URLs that it chose are still in the log. */
    hadTransform?: boolean
  }

/** The JSON in `encrypted`. */
export interface EndpointSecrets extends SigningSecrets {
  credentials?: { username: string; password: string } | undefined
  headers?: Record<string, string> | undefined
  tlsKey?: string | undefined
  clientSecret?: string | undefined
  /** A digest of each credential that the tenant set: see `credentials.ts`. */
  setByTenant?: string[] | undefined
}

export const secretsOf = ({ keyring }: Context, row: EndpointRow) =>
  keyring.decrypt<EndpointSecrets>(row.encrypted ?? '', row.id)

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

/** The gap between requests that the endpoint's rate limit asks for, or 0. */
export const rateGapMs = ({ rateLimit }: EffectiveSettings) => (rateLimit ? 1000 / rateLimit : 0)

/** Another tenant's endpoint gets the same answer as one that does not exist. */
export async function findEndpoint({ store, actor }: Context, text: string): Promise<EndpointRow> {
  const id = readId('ep', text)
  const row = id && (await store.endpointById(id))
  if (!row || row.deletedAt !== null || !mayReach(actor, row.owner)) throw notFound('endpoint', String(text))
  return row
}
