import { createHash, timingSafeEqual } from 'node:crypto'
import { requiredKeys } from '../config/open-keyring.js'
import type { Context } from '../context.js'
import { findPortalGrant, PORTAL_TOKEN_PREFIX, type PortalGrant } from '../endpoints/tenants.js'
import { HookwellError } from '../errors.js'

export type Caller = { role: 'api' | 'read' | 'publish' } | ({ role: 'portal' } & PortalGrant)
export type Permission = 'read' | 'publish' | 'write'
export type Authenticate = (authorization: string | undefined) => Promise<Caller>

// Digests have one length, which a constant-time comparison needs.
const digest = (key: string) => createHash('sha256').update(key).digest()

export function createAuthenticator(context: Context): Authenticate {
  const { settings } = context
  const byRole = {
    api: requiredKeys(settings, 'apiKey'),
    read: settings.readKey,
    publish: settings.publishKey,
  }
  const shared = (['read', 'publish'] as const).find((role) =>
    byRole[role].some((key) => byRole.api.includes(key) || (role === 'read' && byRole.publish.includes(key))),
  )
  if (shared) {
    throw new HookwellError('invalid_config', `${shared}Key: must differ from the other keys`, {
      field: `${shared}Key`,
    })
  }
  const known = (['api', 'read', 'publish'] as const).flatMap((role) =>
    byRole[role].map((key) => ({ role, digest: digest(key) })),
  )

  return async (authorization) => {
    const token = /^bearer\s+(\S.*)$/i.exec(authorization?.trim() ?? '')?.[1]
    if (!token)
      throw new HookwellError('unauthorized', 'Send a key in the header "Authorization: Bearer <key>"')
    const given = digest(token)
    const key = known.find((each) => timingSafeEqual(each.digest, given))
    if (key) return { role: key.role }
    const grant = token.startsWith(PORTAL_TOKEN_PREFIX) && (await findPortalGrant(context, token))
    if (grant) return { role: 'portal', ...grant }
    throw new HookwellError('unauthorized', 'This key is not valid, or this portal link has expired')
  }
}

/** A portal token that passes here is still limited to its tenant by the route. */
export function requirePermission(caller: Caller, needs: Permission, openToPortal: boolean): void {
  if (caller.role === 'api' || caller.role === needs) return
  if (caller.role === 'portal' && openToPortal && (needs === 'read' || !caller.readOnly)) return
  const who =
    caller.role === 'portal'
      ? `A${caller.readOnly ? ' read-only' : ''} portal token`
      : `The ${caller.role} key`
  throw new HookwellError('forbidden', `${who} may not do this`)
}
