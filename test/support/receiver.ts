import { EventEmitter, once } from 'node:events'
import { createServer } from 'node:http'
import { buffer } from 'node:stream/consumers'
import { onTestFinished } from 'vitest'

/** Serves a listener on loopback until the test ends, and returns its URL. */
export async function serveOnLoopback(listener) {
  const server = createServer(listener).listen({ port: 0, host: '127.0.0.1', backlog: 4096 })
  await once(server, 'listening')
  onTestFinished(() => {
    server.close()
    server.closeAllConnections()
  })
  return `http://127.0.0.1:${server.address().port}`
}

/** An answer that never comes. */
export const hang = () => new Promise(() => {})

/**
 * A customer's server. `answer` is a status, `{ status, headers, body }`, or a function of the request
 * that gives one, perhaps later. Assign to `receiver.answer` to change it.
 */
export async function startReceiver(answer = 200) {
  const arrivals = new EventEmitter().setMaxListeners(0)
  let inFlight = 0
  const receiver = {
    url: '',
    answer,
    requests: [],
    mostAtOnce: 0,
    /** The `X-Webhook-Id` of each request so far. */
    ids: () => receiver.requests.map((request) => request.headers['x-webhook-id']),
    /** Resolves with the requests once there are at least `count`. */
    async received(count) {
      while (receiver.requests.length < count) await once(arrivals, 'request')
      return receiver.requests
    },
  }
  receiver.url = await serveOnLoopback(async (incoming, response) => {
    const body = await buffer(incoming).catch(() => undefined)
    if (!body) return
    const request = {
      path: incoming.url,
      method: incoming.method,
      headers: incoming.headers,
      body,
      json: () => JSON.parse(body),
    }
    receiver.requests.push(request)
    receiver.mostAtOnce = Math.max(receiver.mostAtOnce, ++inFlight)
    arrivals.emit('request')
    const given = typeof receiver.answer === 'function' ? await receiver.answer(request) : receiver.answer
    const reply = typeof given === 'number' ? { status: given } : given
    inFlight--
    response.writeHead(reply.status, reply.headers).end(reply.body)
  })
  return receiver
}
