import { expect, test } from 'vitest'
import { receiveFromShop, SHOP } from '../support/callers.js'
import { onEachDatabase, runSql } from '../support/databases.js'
import { openHarness } from '../support/harness.js'
import { runProgram } from '../support/programs.js'

/** It works until nothing is pending. On their first attempt, the others are still running when it dies. */
const WORKER = `
  const { writeSync } = await import('node:fs')
  hooks.handle({ source: 'shop', name: 'billing' }, async ({ key }, { attempt }) => {
    if (key === 'killer') process.kill(process.pid, 'SIGKILL')
    if (attempt <= 2) await new Promise(() => {})
    writeSync(1, key + ' ')
  })
  await hooks.start()
  while ((await hooks.deliveries.list({ source: 'shop', status: 'pending' })).data.length > 0)
    await new Promise((resolve) => setTimeout(resolve, 25))
  await hooks.close()`

onEachDatabase('a handler that keeps killing its process', (kind) => {
  test('fails after three crashes alone, and those that ran beside it succeed once', async () => {
    const harness = await openHarness(kind, { clock: null })
    const { hooks, db, deliveryOf } = harness
    await hooks.sources.put('shop', SHOP)
    const ids = []
    for (const key of ['a', 'b', 'killer', 'c']) ids.push(await receiveFromShop(harness, key))

    const runs = []
    while (runs.at(-1)?.exit !== 0 && runs.length < 8) {
      runs.push(await runProgram({ db }, WORKER).ended)
      // In place of waiting for the dead process's leases to run out.
      await runSql(db, 'update hookwell.queue set lease_until = 0 where state = 1')
    }
    // Twice beside the others, since one interruption proves nothing, and then three times alone.
    expect(runs.map(({ exit }) => exit)).toEqual([...Array(5).fill('SIGKILL'), 0])
    expect(runs.map(({ stdout }) => stdout).join('')).toBe('a b c ')
    expect(await Promise.all(ids.map((id) => deliveryOf(id)))).toMatchObject([
      { status: 'succeeded' },
      { status: 'succeeded' },
      { status: 'failed', failedReason: 'exhausted', lastError: 'interrupted' },
      { status: 'succeeded' },
    ])
  }, 120_000)
})
