import { once } from 'node:events'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'
import { senderOf } from './fleet.js'

const REFUSED_SHARE = 0.03

/** The customers' servers. It writes down what it accepted, and can keep a request waiting. */
export class World {
  /** By event id, each time it was accepted: the body that came, and the receipt given for it. */
  accepted = new Map()
  /** By path, the requests that are being kept waiting. */
  #held = new Map()
  #receipts = 0
  #server = createServer((request, response) => void this.#serve(request, response))

  constructor(random) {
    this.random = random
  }

  async listen() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening')
    this.url = `http://127.0.0.1:${this.#server.address().port}`
  }

  async #serve(request, response) {
    const body = await text(request).catch(() => undefined)
    if (body === undefined) return
    const id = request.headers['x-webhook-id']
    const answer = (status, reply) => response.writeHead(status).end(reply)
    const accept = () => {
      const receipt = `receipt ${++this.#receipts}`
      this.accepted.set(id, [...(this.accepted.get(id) ?? []), { body, receipt }])
      answer(200, receipt)
    }
    const held = this.#held.get(request.url)
    if (held) held.push({ id, sender: senderOf(request.headers), answer, accept })
    else if (this.random() < REFUSED_SHARE) answer(503, 'busy')
    else accept()
  }

  /** Returns a list that fills with this path's requests, until `release` accepts those still in it. */
  hold(path) {
    this.#held.set(path, [])
    return this.#held.get(path)
  }

  release(path) {
    for (const request of this.#held.get(path)) request.accept()
    this.#held.delete(path)
  }

  cutConnections() {
    this.#server.closeAllConnections()
  }

  close() {
    this.#server.close()
    this.cutConnections()
  }
}
