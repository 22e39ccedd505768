import { once } from 'node:events'
import { expect, onTestFinished, test, vi } from 'vitest'
import { connectClient, eventually, ORDER_PAID } from '../../support/callers.js'
import { onPostgres, runSql } from '../../support/databases.js'
import { openHarness } from '../../support/harness.js'
import { startReceiver } from '../../support/receiver.js'

const LISTENERS = `from pg_stat_activity where datname = current_database() and query = 'listen hookwell' and state = 'idle'`

onPostgres('wake-ups', () => {
  test('a hint alone brings work to another process, also after its connection was cut', async () => {
    const { hooks, db, publish } = await openHarness('postgres')
    const receiver = await startReceiver()
    await hooks.endpoints.create({ tenant: 'acme', url: receiver.url })
    // This worker's poll never comes round.
    vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] })
    onTestFinished(() => void vi.useRealTimers())
    await (await openHarness('postgres', { db })).hooks.start()
    vi.useRealTimers()

    let cut = 0
    for (const count of [1, 2]) {
      const listeners = () => runSql(db, `select pid ${LISTENERS} and pid <> ${cut}`)
      await eventually(listeners).toHaveLength(1)
      await runSql(db, `notify hookwell, 'nonsense,,-1,1e99'`)
      const id = await publish()
      await receiver.received(count)
      expect(receiver.ids().at(-1)).toBe(id)
      cut = (await listeners())[0].pid
      await runSql(db, `select pg_terminate_backend(${cut})`)
    }
  })

  test("nothing is notified inside the caller's transaction, where it would serialise commits", async () => {
    const { hooks, db, publish } = await openHarness('postgres')
    for (const tenant of ['acme', 'globex'])
      await hooks.endpoints.create({ tenant, url: 'http://127.0.0.1:1/' })
    const tx = await connectClient(db)
    await tx.query('listen hookwell')
    const notified = once(tx, 'notification')
    await tx.query('begin')
    await hooks.publish(ORDER_PAID, { tx })
    await tx.query('commit')
    await publish({ tenant: 'globex' })
    expect((await notified)[0].payload).toBe('2')
  })
})
