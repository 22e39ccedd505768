import { createSocket } from 'node:dgram'
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import ipaddr from 'ipaddr.js'
import { expect, onTestFinished, test, vi } from 'vitest'
import { createResolver } from '../../src/network/resolver.js'
import { clientFor, fakeClock, fakeConnector, policy, tempFile, until } from './support.js'

const KUBERNETES = 'search shop.svc.test svc.test # a comment\noptions timeout:1 ndots:5\n'

/** A name server on loopback. `zone` maps `name A` and `name AAAA` to an address, `silent` or `fail`. */
async function nameServer(zone, { hosts = '', resolvConf = '', ttl = 0 } = {}) {
  const asked = []
  const socket = createSocket('udp4', (query, from) => {
    const labels = []
    let at = 12
    for (; query[at] > 0; at += query[at] + 1)
      labels.push(query.toString('latin1', at + 1, at + 1 + query[at]))
    const name = labels.join('.').toLowerCase()
    const type = query.readUInt16BE(at + 1)
    if (type === 1) asked.push(name)
    const entry = zone[`${name} ${type === 1 ? 'A' : 'AAAA'}`]
    if (entry === 'silent') return

    const data = entry && entry !== 'fail' ? ipaddr.parse(entry).toByteArray() : undefined
    const exists = `${name} A` in zone || `${name} AAAA` in zone
    const responseCode = entry === 'fail' ? 2 : exists ? 0 : 3
    const header = [query[0], query[1], 0x81, 0x80 | responseCode, 0, 1, 0, data ? 1 : 0, 0, 0, 0, 0]
    const record = data ? [0xc0, 12, 0, type, 0, 1, 0, 0, 0, ttl, 0, data.length, ...data] : []
    socket.send(Buffer.from([...header, ...query.subarray(12, at + 5), ...record]), from.port, from.address)
  })
  await once(socket.bind(0, '127.0.0.1'), 'listening')
  const dns = {
    servers: [`127.0.0.1:${socket.address().port}`],
    hostsPath: tempFile(hosts),
    resolvConfPath: tempFile(resolvConf),
  }
  const resolver = createResolver(true, dns)
  onTestFinished(() => {
    resolver.close()
    socket.close()
  })
  return { ...resolver, asked, dns }
}

test('finds both families, or either', async () => {
  const { resolve } = await nameServer({
    'a.test A': '10.0.0.1',
    'a.test AAAA': 'fd00::1',
    'b.test AAAA': 'fd00::2',
  })
  expect(await resolve('a.test')).toEqual(['10.0.0.1', 'fd00::1'])
  expect(await resolve('b.test.')).toEqual(['fd00::2'])
})

test('stalled names hold up no other, and close cancels them', async () => {
  const names = Array.from({ length: 20 }, (_, index) => `stalled${index}.test`)
  const zone = Object.fromEntries(names.map((name) => [`${name} A`, 'silent']))
  const { resolve, close, asked } = await nameServer(
    { ...zone, 'a.test A': '10.0.0.1' },
    { resolvConf: 'search x.test' },
  )
  const stalled = Promise.allSettled(names.map(resolve))
  expect(await resolve('a.test')).toEqual(['10.0.0.1'])
  close()
  expect((await stalled).map((result) => result.reason.code)).toEqual(names.map(() => 'ECANCELLED'))
  expect(asked.filter((name) => name.endsWith('.x.test'))).toEqual([])
})

test('a server that ignores IPv6 queries does not stall the name', async () => {
  fakeClock()
  const { resolve } = await nameServer({ 'a.test A': '10.0.0.1', 'a.test AAAA': 'silent' })
  const addresses = resolve('a.test')
  await until(() => vi.getTimerCount() === 1)
  vi.advanceTimersByTime(100)
  expect(await addresses).toEqual(['10.0.0.1'])
})

test.each([
  [0, 2],
  [60, 1],
])(
  'lookups at one time share a query, and with a TTL of %i a later one makes it %i',
  async (ttl, queries) => {
    const { resolve, asked } = await nameServer({ 'a.test A': '10.0.0.1' }, { ttl })
    await Promise.all([resolve('a.test'), resolve('a.test')])
    await resolve('a.test')
    expect(asked).toHaveLength(queries)
  },
)

test('the hosts file and localhost need no DNS, and edits are noticed', async () => {
  fakeClock()
  const hosts = '# 10.0.0.9 billing\r\n10.0.0.1\tdb  Billing # web\r\nfd00::1 billing\njunk billing'
  const { resolve, asked, dns } = await nameServer({}, { hosts })
  expect(await resolve('billing')).toEqual(['10.0.0.1', 'fd00::1'])
  expect(await resolve('app.localhost')).toEqual(['127.0.0.1', '::1'])
  writeFileSync(dns.hostsPath, '10.0.0.2 billing')
  vi.advanceTimersByTime(5000)
  expect(await resolve('billing.')).toEqual(['10.0.0.2'])
  expect(asked).toEqual([])
})

test.each([
  [KUBERNETES, 'api.pay', ['api.pay.shop.svc.test', 'api.pay.svc.test', 'api.pay']],
  [KUBERNETES, 'api.pay.', ['api.pay']],
  ['search corp.test\noptions ndots:0', 'api', ['api', 'api.corp.test']],
  ['domain corp.test', 'api', ['api.corp.test', 'api']],
  ['search corp.test', 'api.pay', ['api.pay', 'api.pay.corp.test']],
  ['search .', 'api', ['api']],
])('with %j, %s is sought as %j', async (resolvConf, name, expected) => {
  const { resolve, asked } = await nameServer({}, { resolvConf })
  await expect(resolve(name)).rejects.toMatchObject({ code: 'ENOTFOUND' })
  expect(asked).toEqual(expected)
})

test("search domains serve the operator's client, past a failing one, and not a tenant's", async () => {
  const zone = { 'api.shop.svc.test A': 'fail', 'api.svc.test A': '10.0.0.1' }
  const { dns } = await nameServer(zone, { resolvConf: KUBERNETES })
  const { connect, dialled } = fakeConnector()
  const post = (trust) => clientFor({ resolve: undefined, dns, connect }, policy(trust)).post('https://api/')
  expect(await post('tenant')).toEqual({ error: 'dns', detail: 'api has no address in DNS' })
  await post('operator')
  expect(dialled).toEqual(['10.0.0.1 443'])
})

test('closing a client interrupts a request that is waiting for DNS', async () => {
  const { dns, asked } = await nameServer({ 'a.test A': 'silent' })
  const { post, close } = clientFor({ resolve: undefined, dns, connect: fakeConnector().connect })
  const answer = post('https://a.test/')
  await until(() => asked.length > 0)
  await close()
  expect(await answer).toMatchObject({ error: 'interrupted' })
})
