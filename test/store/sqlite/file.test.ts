import Sqlite from 'better-sqlite3'
import { expect, onTestFinished, test, vi } from 'vitest'
import { MAX_WAITERS } from '../../../src/store/faults.js'
import { connect } from '../../../src/store/sqlite/connection.js'
import { openSqliteFile } from '../../support/callers.js'
import { freshDatabase } from '../../support/databases.js'
import { openHarness } from '../../support/harness.js'

test("the application's own tables and version numbers are left as they were", async () => {
  const db = await freshDatabase('sqlite')
  const own = openSqliteFile(db)
  own.exec(`pragma user_version = 41; pragma application_id = 7;
    create table events (id); create table migrations (id); insert into events values ('mine')`)
  const state = () => [
    own.pragma('user_version'),
    own.pragma('application_id'),
    own.prepare('select * from events').all(),
    own
      .prepare(`select * from sqlite_schema where name not glob 'hookwell_*' and name not glob 'sqlite_*'`)
      .all(),
  ]
  const before = state()
  const { hooks, publish, advance } = await openHarness('sqlite', { db })
  await publish()
  await advance('31d')
  await hooks.close()
  expect(state()).toEqual(before)
})

test('every commit is synced, on a new file and on one that is already in WAL mode', async () => {
  const path = await freshDatabase('sqlite')
  // The setting belongs to the connection, so the test needs the very one that the store opens.
  const prepare = vi.spyOn(Sqlite.prototype, 'prepare')
  onTestFinished(() => prepare.mockRestore())
  for (const _ of ['new', 'existing']) {
    const connection = connect({ path, migrate: true })
    connection.run({ name: 'writeMeta', args: ['name', 'value'], now: undefined, calledAt: Date.now() })
    const db = prepare.mock.contexts.at(-1)
    expect([db.pragma('journal_mode'), db.pragma('synchronous')]).toEqual([
      [{ journal_mode: 'wal' }],
      [{ synchronous: 2 }],
    ])
    connection.close()
  }
})

test('calls past the limit on waiters are refused, until the queue has room again', async () => {
  const { store } = (await openHarness('sqlite')).engine.context
  const waiting = Array.from({ length: MAX_WAITERS }, () => store.readMeta('absent'))
  await expect(store.readMeta('absent')).rejects.toMatchObject({ code: 'unavailable' })
  await Promise.all(waiting)
  expect(await store.readMeta('absent')).toBeUndefined()
})
