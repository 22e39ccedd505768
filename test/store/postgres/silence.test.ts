import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import { expect, onTestFinished, test, vi } from 'vitest'
import { eventually } from '../../support/callers.js'
import { freshDatabase, onPostgres, runSql } from '../../support/databases.js'
import { openHarness } from '../../support/harness.js'

/** A way to the database on which answers can stop being read, as when a process or a network freezes. */
async function relayTo(db) {
  const { hostname, port } = new URL(db)
  const links = []
  const relay = createServer((near) => {
    const far = connect(Number(port || 5432), hostname)
    for (const socket of [near, far]) socket.on('error', () => {})
    near.pipe(far).pipe(near)
    links.push({ near, far })
  }).listen(0, '127.0.0.1')
  await once(relay, 'listening')
  onTestFinished(() => void relay.close())
  return {
    url: Object.assign(new URL(db), { host: `127.0.0.1:${relay.address().port}` }).href,
    freeze() {
      // The server's side stays open even when the client gives up.
      for (const { near, far } of links) {
        far.unpipe()
        near
          .unpipe()
          .on('data', (bytes) => far.write(bytes))
          .resume()
      }
    },
    cut() {
      for (const link of links) for (const socket of Object.values(link)) socket.destroy()
    },
  }
}

onPostgres('connections that go silent', () => {
  // One test, because the server has to wait out ten real seconds.
  // PostgreSQL can time out a blocked write only on Linux.
  test.runIf(process.platform === 'linux')(
    'are given up on, and the locks that they hold are freed',
    async () => {
      const db = await freshDatabase('postgres')
      const healthy = await openHarness('postgres', { db })
      await healthy.hooks.endpoints.create({ tenant: 'acme', url: 'http://127.0.0.1:1/' })
      // More than the sockets can buffer, so that the server is stuck in the middle of its answer.
      await Promise.all(Array.from({ length: 100 }, () => healthy.publish({ data: 'x'.repeat(250_000) })))
      const relay = await relayTo(db)
      const [publisher, claimer, recorder] = await Promise.all(
        [1, 2, 3].map(() => openHarness('postgres', { db: relay.url })),
      )
      onTestFinished(relay.cut)
      // With the clock stopped the connections count as busy, and are used without a check.
      vi.setSystemTime(Date.now())
      onTestFinished(() => vi.useRealTimers())
      for (const { engine } of [publisher, claimer, recorder]) await engine.context.store.readMeta('absent')
      relay.freeze()

      const published = publisher.publish().catch((error) => error)
      const request = {
        endpoint: 1,
        version: 1,
        cap: 100,
        ahead: 0,
        limit: 100,
        maxBytes: 1e9,
        ordered: false,
        batched: false,
        gapMs: 0,
      }
      claimer.engine.context.store
        .completeAndClaim({
          worker: 1,
          lease: 1,
          leaseMs: 1000,
          outcomes: [],
          requests: [request],
          maxBytes: 1e9,
        })
        .catch(() => {})
      recorder.engine.context.store.recoverExpiredLeases({ defaultRetries: 4 }).catch(() => {})
      const stuck = () =>
        runSql(
          db,
          `select state from pg_stat_activity where datname = current_database()
        and (wait_event = 'ClientWrite' or state = 'idle in transaction') order by state`,
        )
      await eventually(stuck).toEqual([{ state: 'active' }, { state: 'idle in transaction' }])
      await eventually(stuck).toEqual([])
      expect(await runSql(db, 'select from hookwell.endpoints for update skip locked')).toHaveLength(1)

      // Its first commit went through unheard, and it was sent again on a new connection.
      expect(await runSql(db, 'select id from hookwell.events order by id offset 100')).toEqual([
        { id: await published },
      ])
      expect(await publisher.publish()).toMatch(/^evt_/)
    },
  )
})
