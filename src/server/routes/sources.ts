import { pageFilter } from '../../events/catalogue.js'
import { forceOption } from '../../events/schemas.js'
import { sourceInput, sourceView } from '../../sources/schemas.js'
import { pageView } from '../../values/page.js'
import { json, noContent, route } from '../route.js'

export const sourceRoutes = [
  route({
    name: 'sources.put',
    method: 'PUT',
    path: '/v1/sources/:name',
    summary: 'Create a source, or replace its settings',
    needs: 'write',
    body: sourceInput,
    statuses: { 200: 'The source' },
    response: sourceView,
    handle: async ({ hooks, id, body }) => json(await hooks.sources.put(id, body)),
  }),
  route({
    name: 'sources.list',
    method: 'GET',
    path: '/v1/sources',
    summary: 'List sources',
    needs: 'read',
    query: pageFilter,
    statuses: { 200: 'Newest first' },
    response: pageView(sourceView),
    handle: async ({ hooks, query }) => json(await hooks.sources.list(query)),
  }),
  route({
    name: 'sources.get',
    method: 'GET',
    path: '/v1/sources/:name',
    summary: 'Show a source and its latest rejection',
    needs: 'read',
    statuses: { 200: 'The source' },
    response: sourceView,
    handle: async ({ hooks, id }) => json(await hooks.sources.get(id)),
  }),
  route({
    name: 'sources.delete',
    method: 'DELETE',
    path: '/v1/sources/:name',
    summary: 'Delete a source and its endpoints',
    needs: 'write',
    query: forceOption,
    statuses: { 204: 'Deleted' },
    handle: ({ hooks, id, query }) => noContent(hooks.sources.delete(id, query)),
  }),
]
