import type { RecordWithTtl } from 'node:dns'
import { Resolver } from 'node:dns/promises'
import { LRUCache } from 'lru-cache'
import { isLocalhost, LOOPBACK_ADDRESSES } from './address-guard.js'
import { codeOf } from './failure.js'
import { singleFlight } from './single-flight.js'
import { HOSTS_PATH, hostsFile, RESOLV_CONF_PATH, searchList } from './system-names.js'

export interface NameResolver {
  resolve(name: string): Promise<string[]>
  /** Cancels the queries in flight. */
  close(): void
}

/** Stand-ins for the machine's own settings. */
export interface DnsSettings {
  servers?: string[]
  hostsPath?: string
  resolvConfPath?: string
}

const MAX_CACHE_MS = 30_000
// Some name servers never answer for one family. Many machines cannot reach IPv6, so IPv4 is worth a
// longer wait: enough for a lost query to be sent again.
const QUERY_TIMEOUT_MS = 2000
const WAIT_FOR_IPV4_MS = 3500
const WAIT_FOR_IPV6_MS = 100

/**
 * Resolves names without `dns.lookup`, which cannot be cancelled and runs on so few threads that two
 * stalled names stall all. The price is that the hosts file and search domains are applied here.
 */
export function createResolver(useSearchDomains: boolean, settings: DnsSettings = {}): NameResolver {
  const fromHostsFile = hostsFile(settings.hostsPath ?? HOSTS_PATH)
  const withSearchDomains = searchList(settings.resolvConfPath ?? RESOLV_CONF_PATH)
  // With a `ttlResolution`, the cache would start timers.
  const cache = new LRUCache<string, string[]>({ max: 5000, ttlResolution: 0 })
  const channels = new Set<Resolver>()
  let closed = false

  const lookUp = singleFlight(async (name) => {
    // A channel for each lookup can be cancelled alone, and sees the current name servers.
    const channel = new Resolver({ timeout: QUERY_TIMEOUT_MS, tries: 3 })
    if (settings.servers) channel.setServers(settings.servers)
    channels.add(channel)
    try {
      let failure: unknown
      for (const fullName of useSearchDomains ? withSearchDomains(name) : [name]) {
        try {
          const { addresses, ttlMs } = await queryBothFamilies(channel, fullName)
          if (ttlMs > 0) cache.set(name, addresses, { ttl: ttlMs })
          return addresses
        } catch (thrown) {
          failure = thrown
          // Silence does not mean that the name is absent, and the next domain may hold another host.
          if (closed || codeOf(thrown) === 'ETIMEOUT') break
        }
      }
      throw failure
    } finally {
      channels.delete(channel)
    }
  })

  return {
    async resolve(name) {
      return fromHostsFile(name) ?? (isLocalhost(name) ? LOOPBACK_ADDRESSES : cache.get(name)) ?? lookUp(name)
    },
    close() {
      closed = true
      for (const channel of channels) channel.cancel()
    },
  }
}

async function queryBothFamilies(channel: Resolver, name: string) {
  let straggler: NodeJS.Timeout | undefined
  const thenWait = (ms: number) => (records: RecordWithTtl[]) => {
    if (records.length > 0) straggler ??= setTimeout(() => channel.cancel(), ms)
    return records
  }
  const results = await Promise.allSettled([
    channel.resolve4(name, { ttl: true }).then(thenWait(WAIT_FOR_IPV6_MS)),
    channel.resolve6(name, { ttl: true }).then(thenWait(WAIT_FOR_IPV4_MS)),
  ])
  clearTimeout(straggler)

  const records = results.flatMap((result) => (result.status === 'fulfilled' ? result.value : []))
  const [ipv4] = results
  const ipv4Failure = ipv4.status === 'rejected' ? ipv4.reason : { code: 'ENODATA' }
  if (records.length === 0) throw ipv4Failure
  const mayLackIpv4 = codeOf(ipv4Failure) !== 'ENODATA'
  return {
    addresses: records.map((record) => record.address),
    ttlMs: mayLackIpv4 ? 0 : Math.min(MAX_CACHE_MS, ...records.map((record) => record.ttl * 1000)),
  }
}
