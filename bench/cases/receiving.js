import { sendAll } from '../lib/load.js'
import { interleave, onBoth } from '../lib/measure.js'
import { apiRequest, DATA, inboundRequests } from '../lib/payloads.js'
import { addEndpoints, addForwardedSource, prepare } from '../lib/seed.js'

/** Never dialled, as these servers have no worker. */
const UNUSED_URL = 'http://127.0.0.1:1/'

async function apiServer(scope, kind, work) {
  const db = await scope.database(kind)
  await prepare(db, work)
  return (await scope.hookwell(db, { roles: 'api' })).url
}

export const receive = {
  title: 'Verified receives, 64 connections',
  unit: 'requests/s',
  charted: true,
  targets: [
    { ours: 'Hookwell, SQLite', yardstick: 'Node and SQLite, a commit each', atLeast: 2.5 },
    { ours: 'Hookwell, SQLite', yardstick: 'node:http, nothing stored', atLeast: 0.5 },
  ],
  run: (rounds) =>
    interleave(rounds, {
      ...onBoth('Hookwell, ', async (scope, kind) => {
        const url = await apiServer(scope, kind, (hooks) => addForwardedSource(hooks, UNUSED_URL))
        return sendAll(url, inboundRequests(50_000))
      }),
      'Node and SQLite, a commit each': async (scope) => {
        const { url } = await scope.program('plain-receiver', { db: await scope.database('sqlite') })
        return sendAll(url, inboundRequests(10_000))
      },
      'node:http, nothing stored': async (scope) =>
        sendAll((await scope.program('plain-receiver', {})).url, inboundRequests(50_000)),
    }),
}

const publishing = (perRequest, requests, connections) => async (scope, kind) => {
  const url = await apiServer(scope, kind, (hooks) => addEndpoints(hooks, 'tenant', 1, { url: UNUSED_URL }))
  const event = { tenant: 'tenant-0', type: 'order.paid', data: DATA }
  const request =
    perRequest === 1
      ? apiRequest('/v1/events', event)
      : apiRequest('/v1/events/batch', { events: Array(perRequest).fill(event) })
  return perRequest * (await sendAll(url, Array(requests).fill(request), connections))
}

export const publish = {
  title: 'Publishing over HTTP',
  unit: 'events/s',
  run: (rounds) =>
    interleave(rounds, {
      ...onBoth('Singly, 64 connections, ', publishing(1, 15_000, 64)),
      ...onBoth('In batches of 100, 8 connections, ', publishing(100, 300, 8)),
    }),
}

const handling = (count, workMs, concurrency) => async (scope, kind) => {
  const app = await scope.program('handling-app', {
    db: await scope.database(kind),
    count,
    workMs,
    concurrency,
  })
  const [{ rate }] = await Promise.all([app.nextMessage(), sendAll(app.url, inboundRequests(count))])
  return rate
}

export const handle = {
  title: 'Receive to handled, in one process',
  unit: 'events/s',
  run: (rounds) =>
    interleave(rounds, {
      ...onBoth('Empty handler, ', handling(15_000, 0)),
      ...onBoth('5 ms handler, concurrency 1, ', handling(200, 5, 1)),
      ...onBoth('5 ms handler, concurrency 32, ', handling(8000, 5, 32)),
    }),
}
