import { expect, test, vi } from 'vitest'
import { sign } from '../../src/signatures/index.js'
import { MAX_WAITING } from '../../src/sources/source-cache.js'
import { changesSince } from '../../src/sources/sql/source-changes.js'
import { onEachDatabase } from '../support/databases.js'
import { openHarness } from '../support/harness.js'

const headers = sign({ provider: 'github', secret: 's', body: '{}', type: 'push' })
const post = async (hooks, source, account) =>
  (await hooks.receive(source, { method: 'POST', url: '/', headers, body: '{}' }, { account })).status
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index))

onEachDatabase('looking sources and accounts up', (kind) => {
  test('thousands of unknown names cost a few reads, and real ones among them are received', async () => {
    const { hooks, engine } = await openHarness(kind)
    await hooks.sources.put('one', { provider: 'github', secrets: ['s'] })
    await hooks.sources.put('many', { provider: 'github', accounts: true })
    await hooks.sources.accounts.put('many', 'real', { secrets: ['s'] })
    const reads = ['sourcesByOwner', 'accountsByPath'].map((name) => vi.spyOn(engine.context.store, name))

    const flood = times(3000, (n) =>
      n % 2 ? post(hooks, `unknown-${n}`) : post(hooks, 'many', `unknown-${n}`),
    )
    expect(await Promise.all([post(hooks, 'one'), post(hooks, 'many', 'real')])).toEqual([202, 202])
    expect(new Set(await Promise.all(flood))).toEqual(new Set([404]))
    for (const read of reads) expect(read.mock.calls.length).toBeLessThan(10)
  })

  test('known accounts are not read again as time passes, apart from one that has changed', async () => {
    const { hooks, engine, db } = await openHarness(kind)
    const other = (await openHarness(kind, { db })).hooks
    await other.sources.put('many', { provider: 'github', accounts: true })
    for (const account of ['a', 'b', 'c'])
      await other.sources.accounts.put('many', account, { secrets: ['s'] })
    const postAll = () => Promise.all(['a', 'b', 'c'].map((account) => post(hooks, 'many', account)))
    expect(await postAll()).toEqual([202, 202, 202])

    const read = vi.spyOn(engine.context.store, 'accountsByPath')
    await other.sources.accounts.put('many', 'b', { secrets: ['newer'] })
    await expect.poll(postAll, { timeout: 30_000 }).toEqual([200, 401, 200])
    expect(read.mock.calls.flat(2).filter((path) => path !== 'source:many/b')).toEqual([])
  })
})

test('when too many wait for the database the rest get 503, and a known source does not wait', async () => {
  const { hooks, engine } = await openHarness('sqlite', { db: ':memory:' })
  hooks.source('one', { provider: 'github', secrets: ['s'] })
  await post(hooks, 'one')
  let answer = (_rows) => {}
  vi.spyOn(engine.context.store, 'sourcesByOwner').mockReturnValue(
    new Promise((resolve) => {
      answer = resolve
    }),
  )
  const waiting = times(MAX_WAITING, (n) => post(hooks, `unknown-${n}`))
  expect([await post(hooks, 'one-more'), await post(hooks, 'one')]).toEqual([503, 200])
  answer([])
  expect(new Set(await Promise.all(waiting))).toEqual(new Set([404]))
})

test.each([
  [7, []],
  [6, ['b']],
  [5, ['a', 'b']],
  [4, 'everything'],
  [8, 'everything'],
])('a process that saw version %i of 7 reads %j again', (seen, accounts) => {
  expect(changesSince(seen, '{"version":7,"accounts":["a","b"]}')).toEqual({ version: 7, accounts })
})
