import { expect, onTestFinished, test, vi } from 'vitest'
import { databaseFault } from '../../src/store/faults.js'
import { openHarness } from '../support/harness.js'

test.each(['SQLITE_FULL', '53100'])(
  'after %s, a process with no traffic is not ready for 30 s',
  async (code) => {
    const { engine, publish, serve } = await openHarness('sqlite', { db: ':memory:' })
    const { api } = await serve()
    const health = async () => (await api('GET', '/api/v1/health')).status
    let now = performance.now()
    const time = vi.spyOn(performance, 'now').mockImplementation(() => now)
    onTestFinished(() => time.mockRestore())
    vi.spyOn(engine.context.store, 'insertEvents').mockRejectedValueOnce(databaseFault({ code }))

    await expect(publish({ data: 'x'.repeat(1000) })).rejects.toMatchObject({ code: 'unavailable' })
    await publish({ data: 'small enough to fit' })
    now += 29_000
    expect((await api('GET', '/readyz')).body).toMatchObject({
      status: 503,
      detail: expect.stringContaining('disk is full'),
    })
    now += 2000
    expect(await health()).toBe(204)
  },
)
