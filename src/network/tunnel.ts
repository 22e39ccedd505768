import { once } from 'node:events'
import { type IncomingHttpHeaders, request, STATUS_CODES } from 'node:http'
import { isIP, isIPv6, type Socket } from 'node:net'
import { hostOf } from './address-guard.js'
import { alternateFamilies, type Connect, dial, portOf } from './dial.js'
import { codeOf, FailureError, type Stage } from './failure.js'
import type { ProxySettings } from './proxy.js'
import type { Handshake } from './tls-handshake.js'

/** Asks the proxy for a connection to one of the hosts, which are a destination's addresses or its name. */
export type Tunnel = (
  hosts: string[],
  port: number,
  signal: AbortSignal,
  onStage: (stage: Stage) => void,
) => Promise<Socket>

interface TunnelParts {
  resolve(name: string): Promise<string[]>
  connect: Connect
  handshake: Handshake
}

interface ProxyAnswer {
  status: number
  headers: IncomingHttpHeaders
}

const MAX_HOSTS = 4

/**
 * undici's ProxyAgent would send the proxy a name, and not the addresses that the guard has just checked.
 *
 * Tenants read these failures, so they hold only error codes and status codes. The messages of errors and
 * the proxy's own words can name the proxy.
 */
export function createTunnel(proxy: ProxySettings, parts: TunnelParts): Tunnel {
  const { url } = proxy
  const authorization = proxy.authorization()

  /** The operator chose the proxy, so its address does not go through the guard. */
  async function connectToProxy(signal: AbortSignal): Promise<Socket> {
    try {
      const host = hostOf(url)
      const addresses = isIP(host) ? [host] : await parts.resolve(host)
      const socket = await dial(addresses, portOf(url), parts.connect, signal)
      return url.protocol === 'https:' ? await parts.handshake(socket, { url }, signal) : socket
    } catch (thrown) {
      throw new FailureError(
        'network',
        `The proxy could not be reached (${codeOf(thrown) || 'no address'})`,
        true,
      )
    }
  }

  async function sendConnect(socket: Socket, target: string, signal: AbortSignal): Promise<ProxyAnswer> {
    const headers = { host: target, ...(authorization && { 'proxy-authorization': authorization }) }
    try {
      const sent = request({ method: 'CONNECT', path: target, headers, createConnection: () => socket })
      // Without this, Node adds `Connection: close`.
      sent.removeHeader('connection')
      sent.on('error', () => {}).end()
      const [response, , early] = await once(sent, 'connect', { signal })
      if (early.length > 0) socket.unshift(early)
      return { status: response.statusCode, headers: response.headers }
    } catch (thrown) {
      socket.destroy()
      throw new FailureError('network', `The proxy gave no answer to CONNECT (${codeOf(thrown)})`)
    }
  }

  return async (hosts, port, signal, onStage) => {
    let answer: ProxyAnswer = { status: 0, headers: {} }
    for (const host of alternateFamilies(hosts).slice(0, MAX_HOSTS)) {
      onStage('connecting to the proxy')
      const socket = await connectToProxy(signal)
      onStage('waiting for the proxy to connect')
      answer = await sendConnect(socket, `${isIPv6(host) ? `[${host}]` : host}:${port}`, signal)
      if (answer.status >= 200 && answer.status < 300) return socket
      socket.destroy()
      // A 5xx means that the proxy could not reach this address, and it may reach the next.
      if (answer.status < 500) break
    }
    throw refusal(answer)
  }
}

/** Smokescreen answers 407 both to a target that its rules deny and to a client that it cannot identify. */
function deniesTarget(headers: IncomingHttpHeaders): boolean {
  const reason = headers['x-smokescreen-error']
  return (
    reason !== undefined &&
    !headers['proxy-authenticate'] &&
    !/role cannot be determined/i.test(String(reason))
  )
}

function refusal({ status, headers }: ProxyAnswer): FailureError {
  if (status === 407 && deniesTarget(headers))
    return new FailureError('network', "The proxy's rules do not allow this endpoint: it answered 407")
  const answer = `${status} ${STATUS_CODES[status] ?? ''}`.trim()
  // Tinyproxy answers 401 to a wrong password.
  return status === 407 || status === 401
    ? new FailureError(
        'network',
        `The proxy wants other credentials from Hookwell: it answered ${answer}`,
        true,
      )
    : new FailureError('network', `The proxy did not connect to the endpoint: it answered ${answer}`)
}
