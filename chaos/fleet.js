import { randomBytes } from 'node:crypto'
import { spawnServer } from '../test/support/serve-process.js'

export const LEASE_MS = 2000

/** Each server signs in its own way, which is how the receiver tells who sent a request. */
const SIGNATURES = ['timestamped', 'standard', 'timestamped,standard']
export const senderOf = (headers) => ('x-signature' in headers) + 2 * ('webhook-signature' in headers) - 1

const SCHEDULE = Array(100).fill('100ms').join()

/** Three real `hookwell serve` processes on one database. */
export class Fleet {
  servers = []
  /** Servers that ended although nobody killed them. */
  crashes = []
  #key = randomBytes(24).toString('hex')

  constructor(db, cli) {
    this.db = db
    this.cli = cli
  }

  async start() {
    const starts = await Promise.allSettled(SIGNATURES.map((_, index) => this.#spawn(index)))
    for (const { status, reason } of starts) if (status === 'rejected') throw reason
  }

  async #spawn(index) {
    const flags = {
      db: this.db,
      dev: true,
      'api-key': this.#key,
      'encryption-key': this.#key,
      signatures: SIGNATURES[index],
      lease: `${LEASE_MS}ms`,
      timeout: '2m',
      'retry-schedule': SCHEDULE,
      'source-retry-schedule': SCHEDULE,
      'log-level': 'error',
    }
    const server = await spawnServer(flags, { cli: this.cli })
    this.servers[index] = server
    server.exited.then((code) => {
      if (code !== 'SIGKILL') this.crashes.push(`exit ${code}: ${server.stderr.slice(-20).join('\n')}`)
    })
  }

  async killAndReplace(index) {
    await this.servers[index].stop('SIGKILL')
    await this.#spawn(index)
  }

  signal(index, name) {
    this.servers[index].child.kill(name)
  }

  /** Undefined where no whole answer came. */
  async request(index, method, path, body, headers = { authorization: `Bearer ${this.#key}` }) {
    try {
      const response = await fetch(this.servers[index].url + path, {
        method,
        headers: { 'content-type': 'application/json', ...headers },
        body: JSON.stringify(body),
        signal: AbortSignal.timeout(2000),
      })
      return { status: response.status, body: await response.json() }
    } catch {
      return undefined
    }
  }

  stop() {
    return Promise.all(this.servers.map((server) => server.stop('SIGKILL')))
  }
}
