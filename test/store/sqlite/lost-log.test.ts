import { copyFileSync, existsSync, renameSync, rmSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { expect, onTestFinished, test, vi } from 'vitest'
import { connect } from '../../../src/store/sqlite/connection.js'
import { ORDER_PAID, openSqliteFile } from '../../support/callers.js'
import { freshDatabase, runSql, temporaryFolder } from '../../support/databases.js'
import { openHarness } from '../../support/harness.js'
import { runProgram } from '../../support/programs.js'

/** The path of a second copy of SQLite, such as another version of better-sqlite3 would bring. */
function secondBinary() {
  const copy = join(temporaryFolder(), 'copy.node')
  copyFileSync(
    createRequire(import.meta.url).resolve('better-sqlite3/build/Release/better_sqlite3.node'),
    copy,
  )
  return copy
}

function visitWithSecondCopy(path) {
  const visitor = new Sqlite(path, { nativeBinding: secondBinary() })
  visitor.pragma('user_version')
  visitor.close()
  expect(existsSync(`${path}-wal`)).toBe(false)
}

const storedIds = async (db) =>
  (await runSql(db, 'select id from hookwell.events order by id')).map(({ id }) => id)

test.each([
  [
    'a second copy of SQLite',
    "new Sqlite(db, { nativeBinding }).exec('select 1 from hookwell_events').close()",
  ],
  ['hand', "rmSync(db + '-wal')"],
  ['hand, with its index', "rmSync(db + '-wal'); rmSync(db + '-shm')"],
])('after the log is deleted by %s, publishing goes on and a kill loses nothing', async (_, deleteLog) => {
  const db = await freshDatabase('sqlite')
  const { ended } = runProgram(
    { db },
    `const { default: Sqlite } = await import('better-sqlite3')
    const { rmSync, writeSync } = await import('node:fs')
    const [db, nativeBinding] = ${JSON.stringify([db, secondBinary()])}
    const publish = async () => writeSync(1, (await hooks.publish(${JSON.stringify(ORDER_PAID)})).id + ' ')
    await publish()
    await hooks.events.list()
    ${deleteLog}
    await Promise.all([publish(), hooks.events.list(), publish()])
    process.kill(process.pid, 'SIGKILL')`,
  )
  const { stdout, ...ending } = await ended
  expect(ending).toEqual({ exit: 'SIGKILL', stderr: '' })
  expect(await storedIds(db)).toEqual(stdout.trim().split(' '))
  expect(await storedIds(db)).toHaveLength(3)
  expect(await runSql(db, 'pragma integrity_check')).toEqual([{ integrity_check: 'ok' }])
})

test('a list that comes first reopens the file too, and the log says why', async () => {
  const { hooks, db, publish, logs } = await openHarness('sqlite')
  const first = await publish()
  visitWithSecondCopy(db)
  expect((await hooks.events.list()).data).toMatchObject([{ id: first }])
  const second = await publish()
  expect((await hooks.events.list()).data).toMatchObject([{ id: second }, { id: first }])
  expect(logs).toEqual([{ level: 'warn', message: expect.stringContaining('a second copy of SQLite') }])
})

test("every door refuses while the application's connection holds the deleted log, and works once it is closed", async () => {
  const { hooks, db, publish } = await openHarness('sqlite')
  const publishOn = (tx) => tx.transaction(() => hooks.publishSync(ORDER_PAID, { tx })).immediate().id
  const stale = openSqliteFile(db)
  const acknowledged = [publishOn(stale)]
  visitWithSecondCopy(db)
  expect(() => publishOn(stale)).toThrow('write-ahead log was deleted')
  await expect(publish()).rejects.toMatchObject({ code: 'unavailable' })
  await expect(openHarness('sqlite', { db })).rejects.toThrow('write-ahead log was deleted')

  stale.close()
  acknowledged.push(await publish(), publishOn(openSqliteFile(db)))
  expect(await storedIds(db)).toEqual(acknowledged)
})

test('a commit during which the log is deleted is in the database file before it is acknowledged', async () => {
  const path = await freshDatabase('sqlite')
  const prepare = vi.spyOn(Sqlite.prototype, 'prepare')
  onTestFinished(() => prepare.mockRestore())
  const connection = connect({ path, migrate: true })
  onTestFinished(connection.close)
  const write = (value) => connection.run({ name: 'writeMeta', args: ['name', value], calledAt: Date.now() })
  write('first')
  prepare.mock.contexts
    .at(-1)
    .function('delete_log', () => rmSync(`${path}-wal`))
    .exec('create temp trigger midway after update on hookwell_meta begin select delete_log(); end')
  write('second')
  copyFileSync(path, `${path}.copy`)
  expect(await runSql(`${path}.copy`, "select value from hookwell.meta where key = 'name'")).toEqual([
    { value: 'second' },
  ])
})

test.each(['goes on', 'closes'])(
  'what another process has put in a new log is kept when the first one %s',
  async (next) => {
    const { hooks, db, publish } = await openHarness('sqlite', { clock: null })
    const acknowledged = [await publish()]
    visitWithSecondCopy(db)
    const other = runProgram(
      { db },
      `const { writeSync } = await import('node:fs')
      writeSync(1, (await hooks.publish(${JSON.stringify(ORDER_PAID)})).id)
      process.kill(process.pid, 'SIGKILL')`,
    )
    acknowledged.push((await other.ended).stdout)
    if (next === 'goes on') acknowledged.push(await publish())
    await hooks.close()
    expect(await storedIds(db)).toEqual(acknowledged)
  },
)

test.each([
  ['deleted', (db) => rmSync(db)],
  ['replaced', (db) => [copyFileSync(db, `${db}.copy`), renameSync(`${db}.copy`, db)]],
])('nothing is acknowledged into a database file that was %s', async (_, spoil) => {
  const { hooks, db, publish } = await openHarness('sqlite')
  const tx = openSqliteFile(db)
  spoil(db)
  await expect(publish()).rejects.toMatchObject({
    code: 'unavailable',
    message: expect.stringContaining('deleted or replaced'),
  })
  expect(tx.transaction(() => hooks.publishSync(ORDER_PAID, { tx }))).toThrow('deleted or replaced')
})

test('a transaction from a second copy of SQLite is refused', async () => {
  const { hooks, db } = await openHarness('sqlite')
  const tx = new Sqlite(db, { nativeBinding: secondBinary() })
  onTestFinished(() => void tx.close())
  tx.pragma('synchronous = FULL')
  expect(tx.transaction(() => hooks.publishSync(ORDER_PAID, { tx }))).toThrow('second copy of better-sqlite3')
})
