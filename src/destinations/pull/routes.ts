import { bearerOf } from '../../server/auth.js'
import { type Call, json, route } from '../../server/route.js'
import {
  ackInput,
  ackView,
  extendInput,
  extendView,
  nackInput,
  nackView,
  pullInput,
  pullView,
} from './pull.js'

const secretOf = ({ header }: Pick<Call, 'header'>) => bearerOf(header('authorization')) ?? ''

export const pullRoutes = [
  route({
    name: 'pull',
    method: 'POST',
    path: '/v1/pull',
    summary: "Take a pull endpoint's oldest events",
    needs: 'pull',
    forTenants: true,
    body: pullInput,
    statuses: { 200: 'Oldest first, and empty if there was nothing' },
    response: pullView,
    handle: async (call) => json(await call.hooks.pull(secretOf(call), call.body, { signal: call.signal() })),
  }),
  route({
    name: 'ack',
    method: 'POST',
    path: '/v1/pull/ack',
    summary: 'Acknowledge pulled events, which makes their deliveries succeed',
    needs: 'pull',
    forTenants: true,
    body: ackInput,
    statuses: { 200: 'How many receipts were good' },
    response: ackView,
    handle: async (call) => json(await call.hooks.ack(secretOf(call), call.body)),
  }),
  route({
    name: 'nack',
    method: 'POST',
    path: '/v1/pull/nack',
    summary: 'Hand pulled events back, to be offered again',
    needs: 'pull',
    forTenants: true,
    body: nackInput,
    statuses: { 200: 'How many receipts were good' },
    response: nackView,
    handle: async (call) => json(await call.hooks.nack(secretOf(call), call.body)),
  }),
  route({
    name: 'extend',
    method: 'POST',
    path: '/v1/pull/extend',
    summary: 'Keep pulled events for longer',
    needs: 'pull',
    forTenants: true,
    body: extendInput,
    statuses: { 200: 'How many receipts were good' },
    response: extendView,
    handle: async (call) => json(await call.hooks.extend(secretOf(call), call.body)),
  }),
]
