import { KINDS } from '../destinations/index.js'
import { forbidden } from '../errors.js'
import type { Actor, PortalFeature } from '../store/command.js'
import { type AttemptRecord, withoutScriptError } from '../store/records.js'
import { type OwnSettings, requestUrl } from './stored-endpoint.js'

// What a tenant may set on its own endpoints. The operator may set anything.

const BASIC_FIELDS = ['url', 'types', 'description', 'headers', 'contactEmail']

const FEATURE_FIELDS: Record<string, PortalFeature> = {
  filter: 'filter',
  channels: 'filter',
  transform: 'transform',
  tls: 'auth',
  oauth: 'auth',
}

/** Keeps a tenant's idempotency keys apart from those that the operator will use. */
const PORTAL_KEY_PREFIX = 'portal-'

export const hasFeature = (actor: Actor, feature: PortalFeature) =>
  !actor.owner || !!actor.features?.includes(feature)

/** A transformation's code may hold a URL or a header that is secret, so only those who may change it see it. */
export const maySeeCode = (actor: Actor) => !actor.isReadKey && hasFeature(actor, 'transform')

/** The URL of an attempt. Those who may not read the endpoint's script see only the origin of one that it chose. */
export function shownUrl(
  actor: Actor,
  own: Pick<OwnSettings, 'url' | 'transform' | 'hadTransform'>,
  url: string | null,
): string | null {
  if (url === null || !(own.transform || own.hadTransform) || maySeeCode(actor)) return url
  return url === requestUrl(own.url).href ? url : `${new URL(url).origin}/***`
}

export const shownResponse = (actor: Actor, attempt: Pick<AttemptRecord, 'error' | 'response'>) =>
  maySeeCode(actor) ? attempt.response : withoutScriptError(attempt)

export function requireFeature(actor: Actor, feature: PortalFeature, field?: string): void {
  if (!hasFeature(actor, feature))
    throw forbidden(`A portal token needs the "${feature}" feature for this`, field)
}

export function requireKind(actor: Actor, kind: keyof typeof KINDS, field?: string): void {
  const { feature } = KINDS[kind]
  if (feature) requireFeature(actor, feature, field)
}

const featureFor = (field: string) =>
  Object.hasOwn(FEATURE_FIELDS, field) ? FEATURE_FIELDS[field] : undefined

export function maySet(actor: Actor, field: string, allowed: readonly string[] = BASIC_FIELDS): boolean {
  const feature = featureFor(field)
  return !actor.owner || allowed.includes(field) || (feature !== undefined && hasFeature(actor, feature))
}

/** Refuses any field that is not in `allowed`, unless the link has the feature that opens it. */
export function requireFields(actor: Actor, input: unknown, allowed: readonly string[]): void {
  if (!actor.owner) return
  for (const [field, value] of Object.entries(Object(input))) {
    if (value === undefined || maySet(actor, field, allowed)) continue
    throw forbidden(`A portal token may not set ${field.slice(0, 100)}`, field.slice(0, 100))
  }
}

export const requireChangeableFields = (actor: Actor, input: unknown) =>
  requireFields(actor, input, [...BASIC_FIELDS, 'ifUpdatedAt'])

export function requireCreatableFields(actor: Actor, input: unknown): void {
  if (!actor.owner) return
  // In a new endpoint, null means the same as absent.
  const given = Object.fromEntries(Object.entries(Object(input)).filter(([, value]) => value !== null))
  requireFields(actor, given, [...BASIC_FIELDS, 'tenant', 'source', 'kind', 'key'])
  if (given.key !== undefined && !String(given.key).startsWith(PORTAL_KEY_PREFIX)) {
    throw forbidden(`A portal token may only set a key that begins with "${PORTAL_KEY_PREFIX}"`, 'key')
  }
}
