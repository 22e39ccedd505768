import { expect, test } from 'vitest'
import { onEachDatabase } from '../support/databases.js'
import { openHarness } from '../support/harness.js'

onEachDatabase('a setting that deletes', (kind) => {
  async function open() {
    const { hooks, db, clock, publish } = await openHarness(kind)
    const id = await publish()
    const running = new Set()
    return {
      isKept: async () => (await hooks.events.list()).data.some((event) => event.id === id),
      async start(retention) {
        const app = await openHarness(kind, { db, clock, retention })
        await app.drain()
        running.add(app)
        return {
          logs: app.logs,
          stop: () => running.delete(app) && app.hooks.close(),
          die: () => running.delete(app),
        }
      },
      async pass(time) {
        clock.advance(time)
        for (const app of running) await app.engine.worker.declare()
        for (const app of running) await app.drain()
      },
    }
  }

  test('a shorter value applies at once to a process that is alone, and to those that join it', async () => {
    const { start, pass, isKept } = await open()
    await start('1h')
    await start()
    await pass('61m')
    expect(await isKept()).toBe(false)
  })

  test.each(['stop', 'die'])('it lapses when its process has come to %s', async (end) => {
    const { start, pass, isKept } = await open()
    await (await start('1h'))[end]()
    await start()
    await pass('29d')
    expect(await isKept()).toBe(true)
    await pass('2d')
    expect(await isKept()).toBe(false)
  })

  test('beside another process it waits a day, which a rolling deploy does not begin again', async () => {
    const { start, pass, isKept } = await open()
    await start()
    const first = await start('1s')
    expect(first.logs).toMatchObject([{ setting: 'retention', inForce: '30d' }])
    await pass('23h')
    expect(await isKept()).toBe(true)
    await start('1s')
    await first.stop()
    await pass('1h')
    expect(await isKept()).toBe(false)
  })

  test('a longer value stays, also after a shorter one has come and gone', async () => {
    const { start, pass, isKept } = await open()
    await (await start('90d')).stop()
    await (await start('7d')).stop()
    await start()
    await pass('89d')
    expect(await isKept()).toBe(true)
    await pass('2d')
    expect(await isKept()).toBe(false)
  })

  test('a longer value counts for a day after its process, which may only be restarting', async () => {
    const { start, pass, isKept } = await open()
    const longer = await start('90d')
    await start('1h')
    await pass('2d')
    await longer.stop()
    await pass('23h')
    expect(await isKept()).toBe(true)
    await pass('1h')
    expect(await isKept()).toBe(false)
  })
})
