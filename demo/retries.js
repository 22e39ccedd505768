import { fateOf, heading, paragraph, row, span } from './print.js'

/** A server that gives each `[status, headers]` in turn. */
const answering =
  (...answers) =>
  (_request, response) =>
    response.writeHead(...answers.shift()).end()

/** Sends one event to each of six customers. Returns their endpoints by name. */
export async function showRetries({ hooks, serve, closedUrl, settle }) {
  const busy = answering([503, { 'retry-after': '90' }], [429, { 'retry-after': '10' }], [200])
  const customers = [
    { name: 'healthy', url: await serve(answering([200])) },
    { name: 'busy', note: 'Retry-After: 90, then Retry-After: 10', url: await serve(busy) },
    { name: 'gone', url: await serve(answering([410])) },
    { name: 'moved', url: await serve(answering([301, { location: '/new' }])) },
    { name: 'too slow', note: 'its timeout is 200ms', url: await serve(() => {}), timeout: '200ms' },
    { name: 'nothing listening', url: await closedUrl() },
  ]
  const endpoints = new Map()
  for (const { name, url, timeout } of customers) {
    endpoints.set(name, await hooks.endpoints.create({ tenant: name, url, timeout }))
    await hooks.publish({ tenant: name, type: 'order.paid', data: { order: 1 } })
  }
  await settle()

  heading('Sending: one event to six endpoints')
  console.log('The waits are 1m, 5m, 30m and 2h, plus up to 10% jitter. Retry-After can only lengthen one.')
  for (const { name, note } of customers) {
    paragraph(note ? `${name} (${note})` : name)
    await printAttempts(hooks, endpoints.get(name).id)
  }
  return endpoints
}

async function printAttempts(hooks, endpoint) {
  const [{ id }] = (await hooks.deliveries.list({ endpoint })).data
  const delivery = await hooks.deliveries.get(id)
  for (const [index, { number, startedAt, statusCode, error, response }] of delivery.attempts.entries()) {
    const next = delivery.attempts[index + 1]
    const result = next
      ? `wait ${span(Date.parse(next.startedAt) - Date.parse(startedAt))}`
      : fateOf(delivery)
    row(`attempt ${number}`, statusCode ?? error, result)
    if (error === 'redirect') for (const line of response.split('\n')) row(line)
  }
  const { disabledReason } = await hooks.endpoints.get(endpoint)
  if (disabledReason) row(`The endpoint is disabled (${disabledReason}).`)
}
