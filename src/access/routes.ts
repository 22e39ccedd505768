import { json, noContent, route } from '../server/route.js'
import { pageFilter } from '../values/input.js'
import { pageView } from '../values/page.js'
import { apiKeyInput, apiKeyView, createdApiKeyView } from './api-keys.js'
import { auditEntryView, auditFilter } from './audit.js'

export const accessRoutes = [
  route({
    name: 'apiKeys.create',
    method: 'POST',
    path: '/v1/api-keys',
    summary: 'Make an API key',
    needs: 'admin',
    body: apiKeyInput,
    statuses: { 201: 'Created, with the key' },
    response: createdApiKeyView,
    handle: async ({ hooks, body }) => json(await hooks.apiKeys.create(body), 201),
  }),
  route({
    name: 'apiKeys.list',
    method: 'GET',
    path: '/v1/api-keys',
    summary: 'List API keys',
    needs: 'admin',
    query: pageFilter,
    statuses: { 200: 'Newest first' },
    response: pageView(apiKeyView),
    handle: async ({ hooks, query }) => json(await hooks.apiKeys.list(query)),
  }),
  route({
    name: 'apiKeys.delete',
    method: 'DELETE',
    path: '/v1/api-keys/:id',
    summary: 'End an API key, in every process within a second',
    needs: 'admin',
    statuses: { 204: 'Deleted' },
    handle: ({ hooks, id }) => noContent(hooks.apiKeys.delete(id)),
  }),
  route({
    name: 'audit.list',
    method: 'GET',
    path: '/v1/audit',
    summary: 'List who changed what',
    needs: 'read',
    query: auditFilter,
    statuses: { 200: 'Newest first' },
    response: pageView(auditEntryView),
    handle: async ({ hooks, query }) => json(await hooks.audit.list(query)),
  }),
]
