import { setTimeout as sleep } from 'node:timers/promises'
import { sign } from '../dist/signatures/index.js'
import { until } from './tools.js'

const TENANTS = ['acme', 'globex', 'initech']
const SECRET = 'chaos-source-secret'
const CLIENTS = 8
const GIVE_UP_MS = 60_000

/** Publishers and a provider that, like real ones, repeat a request until it is acknowledged. */
export async function startLoad(fleet, world, random) {
  /** The ledger: from each acknowledged event's id to its key, which is also in its body. */
  const acknowledged = new Map()
  const pick = (items) => items[Math.floor(random() * items.length)]
  let serial = 0
  let stopped = false

  async function insist(method, path, body, headers) {
    for (const deadline = Date.now() + GIVE_UP_MS; Date.now() < deadline; await sleep(50)) {
      const answer = await fleet.request(pick([0, 1, 2]), method, path, body, headers)
      if (answer?.status < 300) return answer.body
      if (answer && answer.status !== 503) throw new Error(`${path} answered ${JSON.stringify(answer)}`)
      load.unanswered++
    }
    throw new Error(`${path} was not acknowledged within ${GIVE_UP_MS / 1000} s`)
  }

  async function publish(tenant, count = 1) {
    const keys = Array.from({ length: count }, () => `key-${++serial}`)
    const events = keys.map((key) => ({ tenant, type: 'order.paid', key, data: { key } }))
    const { data } = await insist('POST', '/v1/events/batch', { events })
    for (const [index, { id }] of data.entries()) acknowledged.set(id, keys[index])
  }

  async function receive() {
    const event = { id: `key-${++serial}`, type: 'invoice.paid' }
    const headers = sign({ provider: 'timestamped', secret: SECRET, body: JSON.stringify(event) })
    acknowledged.set((await insist('POST', '/in/shop', event, headers)).id, event.id)
  }

  const subscribe = (owner, path) =>
    insist('POST', '/v1/endpoints', { ...owner, key: path, url: world.url + path })
  let clients = Promise.resolve()
  const load = {
    acknowledged,
    unanswered: 0,
    /** Requests that were answered with neither an acknowledgement nor 503, or never acknowledged. */
    errors: [],
    publish,
    subscribe,
    async acknowledgedMore(count) {
      const target = acknowledged.size + count
      if (!(await until(() => acknowledged.size >= target, GIVE_UP_MS)))
        throw new Error(`The load has stalled. ${load.errors.slice(0, 1)}`)
    },
    stop() {
      stopped = true
      return clients
    },
  }

  await insist('PUT', '/v1/sources/shop', { provider: 'timestamped', secrets: [SECRET] })
  await subscribe({ source: 'shop' }, '/shop')
  for (const tenant of TENANTS) await subscribe({ tenant }, `/${tenant}`)
  clients = Promise.all(
    Array.from({ length: CLIENTS }, async () => {
      while (!stopped) {
        const sending = random() < 0.5 ? publish(pick(TENANTS), pick([1, 1, 5])) : receive()
        await sending.catch((error) => load.errors.push(error.message))
      }
    }),
  )
  return load
}
