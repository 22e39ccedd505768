import { isIP } from 'node:net'
import ipaddr from 'ipaddr.js'
import { invalidInput } from '../errors.js'

export type Address = ipaddr.IPv4 | ipaddr.IPv6

export interface Networks {
  /** False for anything that is not an address. IPv4-mapped IPv6 counts as IPv4. */
  includes(address: string): boolean
}

/** Reads ranges such as `10.0.0.0/8` and bare addresses. */
export function parseNetworks(cidrs: readonly string[], field: string): Networks {
  const ranges = cidrs.map((cidr, index) => parseRange(cidr.trim(), `${field}.${index}`))
  return {
    includes(text) {
      const address = ranges.length > 0 ? parseAddress(text) : undefined
      if (!address) return false
      return ranges.some(([base, bits]) => base.kind() === address.kind() && address.match(base, bits))
    },
  }
}

/** Standard notation only: ipaddr.js alone would read `10.1` and the octal `010.0.0.1` too. */
export function parseAddress(text: string): Address | undefined {
  const family = isIP(text)
  if (family === 0) return undefined
  if (family === 4) return ipaddr.IPv4.parse(text)
  // ipaddr.js throws on some zone names, and takes `::1.2.3.4` for `::ffff:1.2.3.4` unless it is padded.
  return ipaddr.process(text.replace(/%.*/, '').replace(/^::(?=\d+\.)/, '0::0:'))
}

function parseRange(cidr: string, field: string): [Address, number] {
  const [, text = '', prefix] = /^([^/]+)(?:\/(\d{1,3}))?$/.exec(cidr) ?? []
  const base = parseAddress(text)
  if (!base) {
    const shown = JSON.stringify(cidr.slice(0, 100))
    throw invalidInput(field, `${shown} is not an IP address or a range such as 10.0.0.0/8`)
  }
  const width = text.includes(':') ? 128 : 32
  // In `::ffff:10.0.0.0/104`, the first 96 bits only say that IPv4 follows.
  const least = base.kind() === 'ipv4' ? width - 32 : 0
  const bits = prefix === undefined ? width : Number(prefix)
  if (bits < least || bits > width) {
    throw invalidInput(field, `the prefix length of ${cidr} must be from ${least} to ${width}`)
  }
  return [base, bits - least]
}
