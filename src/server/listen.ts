import { once } from 'node:events'
import { createServer, type RequestListener } from 'node:http'
import type { AddressInfo } from 'node:net'
import { HookwellError } from '../errors.js'

const MAX_CONNECTIONS = 10_000
const DRAIN_MS = 10_000

const LIMITS = {
  // Longer than load balancers' own idle timeouts, or they would reuse a socket as we close it.
  keepAliveTimeout: 75_000,
  headersTimeout: 10_000,
  requestTimeout: 40_000,
  connectionsCheckingInterval: 1000,
}

const LISTEN_FAULTS: Record<string, string> = {
  EADDRINUSE: 'is already in use; stop what is using it, or choose another with --port',
  EACCES: 'needs more privileges; choose a port above 1023 with --port',
  EADDRNOTAVAIL: "is not one of this machine's addresses; check --host",
  ENOTFOUND: 'is not a name that this machine knows; check --host',
}

export interface Listening {
  url: string
  /** Stops accepting, and lets the requests in flight finish. */
  close(): Promise<void>
}

export async function listen(listener: RequestListener, host: string, port: number): Promise<Listening> {
  let draining = false
  const server = createServer(LIMITS, (request, response) => {
    if (draining) response.setHeader('connection', 'close')
    listener(request, response)
  })
  // A sender that closes its half of the connection after the request still gets its answer.
  Object.assign(server, { httpAllowHalfOpen: true, maxConnections: MAX_CONNECTIONS })

  try {
    await once(server.listen({ host, port, backlog: 4096 }), 'listening')
  } catch (error) {
    const fault = LISTEN_FAULTS[(error as NodeJS.ErrnoException).code ?? '']
    throw fault ? new HookwellError('invalid_config', `${host}:${port} ${fault}`) : error
  }

  return {
    url: `http://${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async close() {
      draining = true
      const sweep = setInterval(() => server.closeIdleConnections(), 50)
      const deadline = setTimeout(() => server.closeAllConnections(), DRAIN_MS)
      await once(server.close(), 'close')
      clearInterval(sweep)
      clearTimeout(deadline)
    },
  }
}
