import { sign } from '../dist/signatures/index.js'
import { heading, row } from './print.js'

const SECRET = 'whsec_demo'

export async function showReceiving({ hooks, clock, serve, settle }) {
  const forwarded = []
  await hooks.sources.put('stripe', { provider: 'stripe', secrets: [SECRET] })
  const url = `${await serve(hooks.listener)}/in/stripe`
  const billing = await serve((request, response) => {
    forwarded.push(request.headers['x-webhook-id'])
    response.end()
  })
  await hooks.endpoints.create({ source: 'stripe', url: billing })

  async function post(label, id, secret) {
    const body = JSON.stringify({ id, type: 'invoice.paid' })
    const headers = sign({ provider: 'stripe', secret, body, now: new Date(clock.now()) })
    const response = await fetch(url, { method: 'POST', headers, body })
    row(label, response.status, response.ok ? response.statusText : (await response.json()).code)
  }

  heading('Receiving: three requests to /in/stripe')
  await post('signed', 'evt_1', SECRET)
  await post('its duplicate', 'evt_1', SECRET)
  await post('a forgery', 'evt_2', 'a guess')
  await settle()
  const stored = await hooks.events.list({ source: 'stripe' })
  row(`Events stored: ${stored.data.length}. Forwarded to the billing service: ${forwarded.length}.`)
}
