import { createPortalLink, portalLinkInput, portalLinkView } from '../../endpoints/tenants.js'
import { json, noContent, route } from '../route.js'

export const tenantRoutes = [
  route({
    name: 'portalLinks.create',
    method: 'POST',
    path: '/v1/portal-links',
    summary: "Make a link to one tenant's portal",
    needs: 'write',
    body: portalLinkInput,
    statuses: { 201: 'The link' },
    response: portalLinkView,
    handle: async ({ context, body, baseUrl }) => json(await createPortalLink(context, body, baseUrl()), 201),
  }),
  route({
    name: 'tenants.delete',
    method: 'DELETE',
    path: '/v1/tenants/:tenant',
    summary: 'Erase a tenant, and end its portal tokens',
    needs: 'write',
    statuses: { 204: 'Erased' },
    handle: ({ hooks, id }) => noContent(hooks.tenants.delete(id)),
  }),
]
