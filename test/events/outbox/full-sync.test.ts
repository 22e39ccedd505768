import { expect, onTestFinished, test } from 'vitest'
import { ORDER_PAID, openSqliteFile } from '../../support/callers.js'
import { openHarness } from '../../support/harness.js'

test.each([
  ['darwin', 'OFF', 1],
  ['darwin', 'ON', 0],
  ['linux', 'OFF', 0],
])('on %s, a connection with fullfsync %s gets %i warnings', async (platform, fullfsync, count) => {
  const { hooks, db, logs } = await openHarness('sqlite')
  const tx = openSqliteFile(db)
  tx.pragma(`fullfsync = ${fullfsync}`)
  const real = Object.getOwnPropertyDescriptor(process, 'platform')
  onTestFinished(() => void Object.defineProperty(process, 'platform', real))
  Object.defineProperty(process, 'platform', { value: platform })
  const publish = tx.transaction(() => hooks.publishSync(ORDER_PAID, { tx }))
  publish.immediate()
  publish.immediate()
  expect(logs.filter(({ message }) => message.includes('fullfsync = ON'))).toHaveLength(count)
})
