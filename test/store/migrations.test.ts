import { existsSync } from 'node:fs'
import { expect, test } from 'vitest'
import { deferred, openSqliteFile } from '../support/callers.js'
import { freshDatabase, onEachDatabase, runSql } from '../support/databases.js'
import { openHarness } from '../support/harness.js'
import { runNode, runProgram } from '../support/programs.js'
import { startReceiver } from '../support/receiver.js'
import { CLI } from '../support/serve-process.js'

onEachDatabase('migrations', (kind) => {
  async function expectToDeliver(db) {
    const { hooks, publish, drain } = await openHarness(kind, { db, migrate: false })
    const receiver = await startReceiver()
    await hooks.endpoints.create({ tenant: 'acme', url: receiver.url })
    const id = await publish()
    await drain()
    expect(receiver.ids()).toEqual([id])
  }

  test('ten processes can start at once on an empty database', async () => {
    const db = await freshDatabase(kind)
    // Each loads its code and then waits here, so that they really do open the database together.
    const go = deferred()
    const barrier = await startReceiver(() => go.promise)
    const program = `import { createHookwell } from 'hookwell'
      await fetch('${barrier.url}')
      const hooks = await createHookwell({ db: process.env.DB, encryptionKey: process.env.KEY || undefined })
      await hooks.publish({ tenant: 'acme', type: 'order.paid', data: {} })
      await hooks.close()`
    const env = { DB: db, KEY: kind === 'postgres' ? 'k'.repeat(32) : '' }
    const processes = Array.from({ length: 10 }, () =>
      runNode(['--input-type=module', '--eval', program], env),
    )
    await barrier.received(10)
    go.resolve(200)
    for (const { ended } of processes) expect(await ended).toMatchObject({ exit: 0, stderr: '' })
    expect(await runSql(db, 'select version from hookwell.migrations order by 1')).toEqual([
      { version: 1 },
      { version: 2 },
      { version: 3 },
    ])
    expect(await runSql(db, 'select id from hookwell.events')).toHaveLength(10)
  }, 120_000)

  test('migrate: false creates nothing and names the command, which then does the work', async () => {
    const db = await freshDatabase(kind)
    await expect(openHarness(kind, { db, migrate: false })).rejects.toMatchObject({
      code: 'migration_needed',
      message: expect.stringContaining('hookwell migrate'),
    })
    await expect(runSql(db, 'select * from hookwell.migrations')).rejects.toThrow(
      /no such table|does not exist/,
    )
    for (const _ of ['first', 'again'])
      expect(await runNode([CLI, 'migrate', '--db', db]).ended).toMatchObject({ exit: 0, stderr: '' })
    await expectToDeliver(db)
  })

  test('--sql changes nothing, and prints a script that works', async () => {
    const db = await freshDatabase(kind)
    const { exit, stdout } = await runNode([CLI, 'migrate', '--sql', '--db', db]).ended
    expect(exit).toBe(0)
    expect(existsSync(db)).toBe(false)
    if (kind === 'sqlite') openSqliteFile(db).exec(stdout)
    else await runSql(db, stdout)
    await expectToDeliver(db)
  })

  test("a newer release's additive migration is accepted, and a breaking one stops the start", async () => {
    const { db } = await openHarness(kind)
    await runSql(db, 'alter table hookwell.queue add column priority integer')
    await runSql(db, 'insert into hookwell.migrations values (100, 0)')
    await expectToDeliver(db)
    await runSql(db, 'insert into hookwell.migrations values (101, 1)')
    for (const migrate of [true, false])
      await expect(openHarness(kind, { db, migrate })).rejects.toMatchObject({ code: 'newer_schema' })
    expect(await runProgram({ db }, '').ended).toMatchObject({
      exit: 1,
      stderr: expect.stringContaining('Upgrade this program'),
    })
  })
})
