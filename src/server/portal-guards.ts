import { HookwellError, notFound } from '../errors.js'
import { readId } from '../values/ids.js'
import { tenantOwner } from '../values/owner.js'
import type { PortalGuard } from './route.js'

const MAX_PORTAL_ENDPOINTS = 50
export const PORTAL_ENDPOINT_FIELDS = ['url', 'types', 'description', 'headers', 'contactEmail']

const forbidden = (what: string, field: string) =>
  new HookwellError('forbidden', `A portal token may not ${what}`, { field })

function confine(fields: Record<string, unknown>, tenant: string): void {
  if (fields.source !== undefined) throw forbidden('reach a source', 'source')
  if (fields.tenant !== undefined && fields.tenant !== tenant)
    throw forbidden('reach another tenant', 'tenant')
  fields.tenant = tenant
}

export const ownTenantOnly: PortalGuard = ({ query }, tenant) => confine(query, tenant)

/** Another owner's id gets the same answer as one that does not exist. */
const owns =
  (what: string, collection: 'events' | 'endpoints' | 'deliveries'): PortalGuard =>
  async ({ hooks, id }, tenant) => {
    if ((await hooks[collection].get(id)).tenant !== tenant) throw notFound(what, id)
  }

export const ownEvent = owns('event', 'events')
export const ownEndpoint = owns('endpoint', 'endpoints')
export const ownDelivery = owns('delivery', 'deliveries')

export const ownDeliveriesOnly: PortalGuard = async (call, tenant) => {
  confine(call.query, tenant)
  const { event, endpoint } = call.query
  if (typeof event === 'string') await ownEvent({ ...call, id: event }, tenant)
  if (typeof endpoint !== 'string') return
  // Read from the store, because a deleted endpoint still has its history.
  const row = await call.context.store.endpointById(readId('ep', endpoint) ?? '')
  if (row?.owner !== tenantOwner(tenant)) throw notFound('endpoint', endpoint)
}

function requireFields(body: Record<string, unknown>, allowed: string[]): void {
  const field = Object.keys(body).find((name) => !allowed.includes(name))
  if (field !== undefined) throw forbidden(`set ${field.slice(0, 100)}`, field.slice(0, 100))
}

export const ownEndpointWith =
  (allowed: string[]): PortalGuard =>
  async (call, tenant) => {
    await ownEndpoint(call, tenant)
    requireFields(call.body, allowed)
  }

export const newOwnEndpoint: PortalGuard = async ({ hooks, body }, tenant) => {
  confine(body, tenant)
  requireFields(body, ['tenant', ...PORTAL_ENDPOINT_FIELDS])
  const { data } = await hooks.endpoints.list({ tenant, limit: MAX_PORTAL_ENDPOINTS })
  if (data.length === MAX_PORTAL_ENDPOINTS)
    throw forbidden(`have more than ${MAX_PORTAL_ENDPOINTS} endpoints`, 'url')
}

/** For what belongs to no tenant and is meant for all of them. */
export const anyTenant: PortalGuard = () => {}
