import { execFileSync } from 'node:child_process'
import { expect, test } from 'vitest'
import { openWithEndpoint } from '../../support/sending.js'

/** In another process, since closing a file here would drop SQLite's locks on it. */
const bytesOf = (db) => execFileSync('cat', [db, `${db}-wal`], { encoding: 'latin1', maxBuffer: 2 ** 26 })

test.each([
  ['events.delete', (hooks, ids) => Promise.all(ids.map((id) => hooks.events.delete(id)))],
  ['tenants.delete', (hooks) => hooks.tenants.delete('acme')],
])("after %s, the text is in neither SQLite's file nor its log", async (_, erase) => {
  const { hooks, db, send, publish } = await openWithEndpoint('sqlite')
  await publish({ tenant: 'other', data: 'a bystander' })
  const ids = [await send({ data: 'private words' }), await send({ data: 'private words '.repeat(5000) })]
  expect(bytesOf(db).includes('private words')).toBe(true)
  await erase(hooks, ids)
  expect(['private words', 'a bystander'].map((text) => bytesOf(db).includes(text))).toEqual([false, true])
})
