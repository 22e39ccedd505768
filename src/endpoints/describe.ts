import type { Context } from '../context.js'
import { describeDisciplines } from '../queue/disciplines/settings.js'
import { publicKeyOf } from '../signatures/signer.js'
import { withoutScriptError } from '../store/records.js'
import { DAY, formatDuration, isoTime, isoTimeOrNull } from '../values/duration.js'
import { timeOfId } from '../values/ids.js'
import { ownerFields } from '../values/owner.js'
import { readList } from '../values/routing.js'
import { maySeeCode } from './permissions.js'
import type { Endpoint } from './schemas.js'
import { type EndpointRow, lastUpdateTime } from './sql/rows.js'
import { effectiveSettings, secretsOf } from './stored-endpoint.js'

const EXPIRING_WITHIN_MS = 30 * DAY

/** An endpoint as callers see it: the settings in force, and no secret. */
export function describeEndpoint(context: Context, row: EndpointRow): Endpoint {
  const settings = effectiveSettings(row, context.settings)
  const { tls, oauth } = settings
  const isHandler = row.kind === 'handler'
  const signatures = row.kind === 'url' ? settings.signatures : []
  const lastError = JSON.parse(row.lastError ?? 'null')
  return {
    id: row.id,
    ...ownerFields(row.owner),
    kind: row.kind,
    url: settings.url ?? null,
    name: isHandler ? row.key : null,
    key: isHandler ? null : row.key,
    types: readList(row.types),
    channels: readList(row.channels),
    filter: settings.filter ?? null,
    transform: (maySeeCode(context.actor) && settings.transform) || null,
    hasTransform: settings.transform !== undefined,
    description: settings.description ?? null,
    metadata: settings.metadata ?? {},
    contactEmail: settings.contactEmail ?? null,
    headerNames: settings.headerNames ?? [],
    retry: { schedule: settings.retry.schedule.map(formatDuration), on: settings.retry.on },
    timeout: formatDuration(settings.timeout),
    concurrency: settings.concurrency,
    rateLimit: settings.rateLimit ?? null,
    ...describeDisciplines(row, settings),
    signatures,
    publicKey:
      signatures.includes('ed25519') && row.encrypted ? publicKeyOf(secretsOf(context, row).secret) : null,
    envelope: settings.envelope,
    tls: tls
      ? {
          ca: tls.ca ?? null,
          cert: tls.cert ?? null,
          subject: tls.subject ?? null,
          expiresAt: isoTimeOrNull(tls.expiresAt ?? null),
          expiring: tls.expiresAt !== undefined && tls.expiresAt < context.clock.now() + EXPIRING_WITHIN_MS,
        }
      : null,
    oauth: oauth
      ? {
          ...oauth,
          scope: oauth.scope ?? null,
          audience: oauth.audience ?? null,
          params: oauth.params ?? {},
          clientAuth: oauth.clientAuth ?? null,
        }
      : null,
    locked: row.locked === 1,
    status: row.disabledAt === null ? 'enabled' : 'disabled',
    disabledReason: row.disabledReason,
    disabledAt: isoTimeOrNull(row.disabledAt),
    failingSince: isoTimeOrNull(row.failingSince),
    // Release 0.2 stored a script's error here, and the mail about a disabling quotes this.
    lastError: lastError && { ...lastError, response: withoutScriptError(lastError) },
    createdAt: isoTime(timeOfId(row.id)),
    updatedAt: isoTime(lastUpdateTime(row)),
  }
}
