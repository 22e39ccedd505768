import { deliveryDetailView, deliveryFilter, deliveryView } from '../../delivery/schemas.js'
import { statsFilter, statsView } from '../../stats/schemas.js'
import { pageView } from '../../values/page.js'
import { ownDeliveriesOnly, ownDelivery, ownTenantOnly } from '../portal-guards.js'
import { json, route } from '../route.js'

export const deliveryRoutes = [
  route({
    name: 'deliveries.list',
    method: 'GET',
    path: '/v1/deliveries',
    summary: 'List deliveries. Those with status=failed are the dead letters.',
    needs: 'read',
    portal: ownDeliveriesOnly,
    query: deliveryFilter,
    statuses: { 200: 'Newest event first' },
    response: pageView(deliveryView),
    handle: async ({ hooks, query }) => json(await hooks.deliveries.list(query)),
  }),
  route({
    name: 'deliveries.get',
    method: 'GET',
    path: '/v1/deliveries/:id',
    summary: 'Show a delivery and its attempts',
    needs: 'read',
    portal: ownDelivery,
    statuses: { 200: 'The delivery' },
    response: deliveryDetailView,
    handle: async ({ hooks, id }) => json(await hooks.deliveries.get(id)),
  }),
  route({
    name: 'deliveries.redeliver',
    method: 'POST',
    path: '/v1/deliveries/:id/redeliver',
    summary: 'Send a finished delivery again, or make an unfinished one due',
    needs: 'write',
    portal: ownDelivery,
    statuses: { 202: 'The delivery' },
    response: deliveryDetailView,
    handle: async ({ hooks, id }) => json(await hooks.deliveries.redeliver(id), 202),
  }),
  route({
    name: 'stats',
    method: 'GET',
    path: '/v1/stats',
    summary: 'Figures now and over time, overall or for a tenant, source or endpoint',
    needs: 'read',
    portal: ownTenantOnly,
    query: statsFilter,
    statuses: { 200: 'The figures' },
    response: statsView,
    handle: async ({ hooks, query }) => json(await hooks.stats(query)),
  }),
]
