import { once } from 'node:events'
import { isIP, type Socket } from 'node:net'
import { connect as connectTls, createSecureContext, type SecureContext } from 'node:tls'
import { LRUCache } from 'lru-cache'
import { type AddressPolicy, hostOf, isAllowedAddress, isLocalhost } from './address-guard.js'
import { type Connect, dial } from './dial.js'
import { dnsFailure, FailureError, tlsFailure } from './failure.js'

export type Stage = 'looking up the name' | 'connecting' | 'in the TLS handshake' | 'waiting for an answer'

/** Opens a socket to a URL's origin. Aborting destroys whatever has been opened so far. */
export type Connector = (url: URL, signal: AbortSignal, onStage: (stage: Stage) => void) => Promise<Socket>

export interface ConnectorParts {
  resolve(name: string): Promise<string[]>
  connect: Connect
  /** Trusted in place of the usual certificate authorities. */
  ca?: string | Buffer
}

/** Every outbound socket comes from here, and goes to an address that has just passed the policy. */
export function createConnector(policy: AddressPolicy, parts: ConnectorParts): Connector {
  const sessions = new LRUCache<string, Buffer>({ maxSize: 2 ** 22, sizeCalculation: (s) => s.length || 1 })
  let secureContext: SecureContext | undefined

  async function resolve(name: string): Promise<string[]> {
    try {
      const addresses = await parts.resolve(name)
      if (addresses.length === 0) throw { code: 'ENODATA' }
      return addresses
    } catch (thrown) {
      throw dnsFailure(name, thrown)
    }
  }

  async function secure(tcp: Socket, url: URL, signal: AbortSignal): Promise<Socket> {
    // Neither SNI nor certificates have a name's trailing dot, and SNI may not hold an address.
    const host = hostOf(url).replace(/\.$/, '')
    const { origin } = url
    let socket: Socket | undefined
    try {
      secureContext ??= createSecureContext({ ca: parts.ca })
      socket = connectTls({
        socket: tcp,
        host,
        servername: isIP(host) ? undefined : host,
        secureContext,
        session: sessions.get(origin),
        ALPNProtocols: ['http/1.1'],
      })
      socket.on('session', (session: Buffer) => sessions.set(origin, session))
      // An error with no listener would end the process, and undici adds its own only later.
      socket.on('error', () => {})
      await once(socket, 'secureConnect', { signal })
      return socket
    } catch (thrown) {
      sessions.delete(origin)
      socket?.destroy()
      tcp.destroy()
      throw tlsFailure(thrown)
    }
  }

  return async (url, signal, onStage) => {
    const host = hostOf(url)
    onStage('looking up the name')
    const addresses = checkAddresses(host, isIP(host) ? [host] : await resolve(host), policy)
    const isHttps = url.protocol === 'https:'
    onStage('connecting')
    const tcp = await dial(addresses, Number(url.port || (isHttps ? 443 : 80)), parts.connect, signal)
    if (!isHttps) return tcp
    onStage('in the TLS handshake')
    return secure(tcp, url, signal)
  }
}

function checkAddresses(host: string, addresses: string[], policy: AddressPolicy): string[] {
  const allowed = addresses.filter((address) => isAllowedAddress(address, policy))
  // One blocked address blocks the name. But whoever allows 127.0.0.1 means `localhost` to work, ::1 or not.
  if (allowed.length === addresses.length || (allowed.length > 0 && isLocalhost(host))) return allowed

  const verb = isIP(host) ? 'is' : 'resolves to'
  const kind =
    policy.trust === 'tenant'
      ? 'an address that is not public'
      : 'a link-local, cloud metadata, unspecified or multicast address'
  throw new FailureError('blocked_address', `${host} ${verb} ${kind}, so nothing was sent`)
}
