import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import pg from 'pg'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { ORDER_PAID, receiveFromShop, SHOP } from '../../support/callers.js'
import { onPostgres, runSql } from '../../support/databases.js'
import { openHarness } from '../../support/harness.js'
import { emptyPostgres } from '../../support/reused-databases.js'

/** What a link does from the moment that it is spoilt. The client hears nothing until it next writes. */
const FAULTS = {
  reset: ({ near }) => near.on('data', () => near.resetAndDestroy()),
  silent: ({ near }) => near.resume(),
  'reset after the commit'({ near, far }) {
    near.on('data', (bytes) => far.write(bytes))
    far.on('data', (bytes) => bytes.includes('Z\0\0\0\x05') && near.resetAndDestroy()).resume()
  },
}

async function relayTo(db) {
  const { hostname, port } = new URL(db)
  const [sound, sockets] = [[], []]
  const relay = createServer({ allowHalfOpen: true }, (near) => {
    const far = connect(Number(port || 5432), hostname)
    for (const socket of [near, far]) sockets.push(socket.on('error', () => {}))
    near.pipe(far).pipe(near)
    sound.push({ near, far })
  }).listen(0, '127.0.0.1')
  await once(relay, 'listening')
  onTestFinished(() => {
    relay.close()
    for (const socket of sockets) socket.destroy()
  })
  return {
    url: Object.assign(new URL(db), { host: `127.0.0.1:${relay.address().port}` }).href,
    connections: () => sockets.length / 2,
    spoil(fault) {
      for (const link of sound.splice(0)) {
        link.near.unpipe()
        link.far.unpipe()
        FAULTS[fault](link)
        link.near.resume()
      }
    },
  }
}

const WAYS = {
  'a URL': (url) => url,
  "the application's pool"(connectionString) {
    const pool = new pg.Pool({ connectionString }).on('error', () => {})
    onTestFinished(() => pool.end())
    return pool
  },
}

/** As when a frozen function wakes: the wall clock has moved, and no timer has run. */
function wakeLater() {
  vi.setSystemTime(Date.now() + 60_000)
  onTestFinished(() => vi.useRealTimers())
}

onPostgres('idle connections', () => {
  describe.each(Object.keys(WAYS))('of %s', (way) => {
    async function withFullPool() {
      const db = await emptyPostgres()
      const relay = await relayTo(db)
      const harness = await openHarness('postgres', { db: WAYS[way](relay.url) })
      await harness.hooks.sources.put('shop', SHOP)
      await harness.hooks.endpoints.create({ tenant: 'acme', url: 'http://127.0.0.1:1/' })
      await Promise.all(Array.from({ length: 10 }, () => harness.engine.context.store.readMeta('absent')))
      expect(relay.connections()).toBe(10)
      const count = async (table) => (await runSql(db, `select from hookwell.${table}`)).length
      return { ...harness, relay, count }
    }

    test.each([
      ['reset', 'a moment ago'],
      ['reset', 'during a freeze'],
      ['silent', 'a moment ago'],
      ['silent', 'during a freeze'],
    ])('that went %s %s cost no request', async (fault, when) => {
      const harness = await withFullPool()
      harness.relay.spoil(fault)
      if (when === 'during a freeze') wakeLater()
      for (const key of ['a', 'b', 'c']) await receiveFromShop(harness, key)
      expect(await harness.count('events')).toBe(3)
    })

    test.each(['reset', 'reset after the commit'])(
      'that are %s store each event once, and tell duplicates truly',
      async (fault) => {
        const { hooks, relay, publish, count } = await withFullPool()
        const earlier = await publish({ key: 'old' })
        async function publishKeys(...keys) {
          relay.spoil(fault)
          return (await hooks.publishBatch({ events: keys.map((key) => ({ ...ORDER_PAID, key })) })).data
        }
        expect(await publishKeys(undefined)).toMatchObject([{ duplicate: false }])
        expect(await publishKeys('only')).toMatchObject([{ duplicate: false }])
        const mixed = await publishKeys('new', 'new', 'old', undefined)
        expect(mixed).toMatchObject([
          { duplicate: false },
          { duplicate: true, id: mixed[0].id },
          { duplicate: true, id: earlier },
          { duplicate: false },
        ])
        expect([await count('events'), await count('queue')]).toEqual([5, 5])
      },
    )

    test('that are sound are kept, and a busy one is not checked', async () => {
      const { relay, engine } = await withFullPool()
      const query = vi.spyOn(pg.Client.prototype, 'query')
      onTestFinished(() => query.mockRestore())
      wakeLater()
      for (const _ of [1, 2, 3]) await engine.context.store.readMeta('absent')
      expect(query.mock.calls.filter(([text]) => text === 'select')).toHaveLength(1)
      expect(relay.connections()).toBe(10)
    })
  })
})
