import { openWithEndpoint } from './sending.js'

/** `openWithEndpoint`, with what the routing tests share. */
export async function openRouting(kind, fields) {
  const harness = await openWithEndpoint(kind, fields)
  return {
    ...harness,
    fatesOf: (ids, endpoint) => Promise.all(ids.map((id) => harness.fateOf(id, endpoint))),
    /** The `data` of each request since the last call. */
    arrived: () => harness.receiver.requests.splice(0).map((request) => request.json().data),
    inHours: (hours) => new Date(harness.clock.now() + hours * 3_600_000).toISOString(),
    /** Publishes in one call, and returns the ids in order. */
    publishAll: (events) => publishAll(harness.hooks, events),
  }
}

export async function publishAll(hooks, events) {
  const whole = events.map((event) => ({ tenant: 'acme', type: 'order.paid', data: {}, ...event }))
  return (await hooks.publishBatch({ events: whole })).data.map(({ id }) => id)
}

/** Events named as `a1`, whose subject is the letter and whose data is the name. */
export const named = (names) => names.split(' ').map((data) => ({ subject: data[0], data }))

/** The body of a transformation. */
export const script = (body) => `function handler(webhook) { ${body}; return webhook }`
