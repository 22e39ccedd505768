import { expect, test } from 'vitest'
import { freshDatabase } from '../../support/databases.js'
import { openHarness } from '../../support/harness.js'

test('a reloaded module is warned of the instance that it left running, unless it closes it first', async () => {
  const db = await freshDatabase('sqlite')
  async function load() {
    const { hooks, logs } = await openHarness('sqlite', { db })
    hooks.source('shop', { provider: 'github', secrets: ['s'] })
    hooks.handle({ source: 'shop', name: 'orders' }, () => {})
    await hooks.start()
    return { close: hooks.close, warnings: logs.filter(({ level }) => level === 'warn') }
  }
  const [first, second] = [await load(), await load()]
  expect(first.warnings).toEqual([])
  expect(second.warnings).toMatchObject([
    { handlers: ['shop/orders'], message: expect.stringContaining('close()') },
  ])
  await Promise.all([first.close(), second.close()])
  expect((await load()).warnings).toEqual([])
})
