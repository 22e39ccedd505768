import { expect, test } from 'vitest'
import { onEachDatabase } from '../support/databases.js'
import { openHarness } from '../support/harness.js'
import { inTurn, openWithEndpoint } from '../support/sending.js'

onEachDatabase('work that nothing would end', (kind) => {
  test('a retry that was set while the clock was a year ahead is made once it is put back', async () => {
    const { clock, publish, advance, fateOf } = await openWithEndpoint(kind, { answer: inTurn(503, 200) })
    const id = await publish()
    await advance('365d')
    clock.advance(-365 * 86_400_000)
    await advance('1m')
    expect(await fateOf(id)).toBe('succeeded')
  })

  test('a mail expires if no process sends mail any longer, and counts as failed', async () => {
    const options = { smtpUrl: 'smtp://127.0.0.1:9', mailFrom: 'hooks@example.com' }
    const mailer = await openWithEndpoint(kind, { options })
    await mailer.drain()
    await mailer.hooks.close()
    const { hooks, advance } = await openHarness(kind, { db: mailer.db, clock: mailer.clock })
    await hooks.endpoints.disable(mailer.endpoint.id)
    await advance('7d')
    expect((await hooks.deliveries.list()).data).toMatchObject([
      { source: 'system', failedReason: 'held_expired' },
    ])
    expect((await hooks.stats()).totals).toMatchObject({ failed: 1 })
  })
})
