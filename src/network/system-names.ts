import { readFileSync } from 'node:fs'
import { isIP } from 'node:net'

export const HOSTS_PATH =
  process.platform === 'win32'
    ? `${process.env.SystemRoot ?? 'C:\\Windows'}\\System32\\drivers\\etc\\hosts`
    : '/etc/hosts'
export const RESOLV_CONF_PATH = '/etc/resolv.conf'

const REREAD_MS = 5000

/** Returns a function that gives a name's addresses in the hosts file. */
export function hostsFile(path: string): (name: string) => string[] | undefined {
  const current = followFile(path, (lines) => {
    const hosts = new Map<string, string[]>()
    for (const [address = '', ...names] of lines) {
      if (!isIP(address)) continue
      for (const name of names.map(normalName)) hosts.set(name, [...(hosts.get(name) ?? []), address])
    }
    return hosts
  })
  return (name) => current().get(normalName(name))
}

/** Returns a function that gives the full names to try for a name, in the order of resolv.conf(5). */
export function searchList(path: string): (name: string) => string[] {
  const current = followFile(path, (lines) => {
    const domains = lines.findLast(([word]) => word === 'search' || word === 'domain')?.slice(1) ?? []
    const options = lines.filter(([word]) => word === 'options').flat()
    const ndots = options.findLast((option) => /^ndots:\d+$/.test(option))?.split(':')[1]
    return { domains: domains.map(normalName).filter(Boolean), ndots: Number(ndots ?? 1) }
  })
  return (name) => {
    if (name.endsWith('.')) return [name]
    const { domains, ndots } = current()
    const searched = domains.map((domain) => `${name}.${domain}`)
    return name.split('.').length > ndots ? [name, ...searched] : [...searched, name]
  }
}

function normalName(name: string): string {
  return name.toLowerCase().replace(/\.$/, '')
}

/** Containers rewrite these files while we run. They are read on demand, so that nothing needs closing. */
function followFile<T>(path: string, parse: (lines: string[][]) => T): () => T {
  let last: { text: string; value: T; readAt: number } | undefined
  return () => {
    if (last && performance.now() - last.readAt < REREAD_MS) return last.value
    const text = readIfPresent(path) ?? last?.text ?? ''
    const value = last?.text === text ? last.value : parse(text.split('\n').map(wordsOf))
    last = { text, value, readAt: performance.now() }
    return value
  }
}

function wordsOf(line: string): string[] {
  return line.replace(/[#;].*/, '').match(/\S+/g) ?? []
}

function readIfPresent(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8')
  } catch {
    return undefined
  }
}
