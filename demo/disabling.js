import { json } from 'node:stream/consumers'
import { fateOf, heading, paragraph, row, span } from './print.js'

/** Goes on with an endpoint whose first delivery, of order 1, is already exhausted. */
export async function showDisabling({ hooks, serve, settle }, { id, tenant }) {
  async function publish(order) {
    await hooks.publish({ tenant, type: 'order.paid', data: { order } })
    await settle()
  }
  async function printDeliveries() {
    const { data } = await hooks.deliveries.list({ endpoint: id })
    for (const delivery of data.reverse()) {
      const event = JSON.parse(await hooks.events.body(delivery.eventId))
      row(`order ${event.data.order}`, `attempts: ${delivery.attemptCount}`, fateOf(delivery))
    }
  }

  heading('Disabling: a dead endpoint, and its recovery')
  console.log(`Three more events are published for "${tenant}".`)
  for (const order of [2, 3, 4]) await publish(order)
  await printDeliveries()
  const { status, disabledReason, disabledAt, failingSince, lastError } = await hooks.endpoints.get(id)
  const failingFor = span(Date.parse(disabledAt) - Date.parse(failingSince))
  row(`The endpoint is ${status} (${disabledReason}) after ${failingFor} of ${lastError.error}.`)

  paragraph('The customer starts a new server, updates the URL, asks for order and enables the endpoint.')
  const received = []
  const url = await serve(async (request, response) => {
    received.push((await json(request)).data.order)
    response.end()
  })
  await hooks.endpoints.update(id, { url, ordered: true })
  await hooks.endpoints.enable(id)
  await settle()
  await printDeliveries()
  row(`The server received orders ${received.join(', ')}.`)
}
