import { expect, test, vi } from 'vitest'
import { sign } from '../../src/signatures/index.js'
import { CALLS_AT_ONCE } from '../../src/sources/secrets-function.js'
import { onEachDatabase } from '../support/databases.js'
import { openHarness } from '../support/harness.js'

const IN_MEMORY = { db: ':memory:' }

async function post(hooks, secret, account) {
  const headers = sign({ provider: 'github', secret, body: '{}', type: 'push' })
  return (await hooks.receive('code', { method: 'POST', url: '/', headers, body: '{}' }, { account })).status
}

onEachDatabase('a source in code', (kind) => {
  test('is stored at the start, and each process keeps its own secrets', async () => {
    const newer = await openHarness(kind)
    const [older, server] = [
      await openHarness(kind, { db: newer.db }),
      await openHarness(kind, { db: newer.db }),
    ]
    newer.hooks.source('code', { provider: 'github', secrets: ['new'] })
    const handled = []
    newer.hooks.handle({ source: 'code', name: 'all' }, ({ type }) => handled.push(type))
    expect((await server.hooks.sources.list()).data).toEqual([])
    await newer.drain()
    expect(await server.hooks.sources.get('code')).toMatchObject({ inCode: true })
    expect(await post(server.hooks, 'new')).toBe(202)

    // This one never starts.
    older.hooks.source('code', { provider: 'github', secrets: ['old'] })
    expect([await post(older.hooks, 'old'), await post(older.hooks, 'new')]).toEqual([202, 401])
    await server.hooks.sources.put('code', { provider: 'github', secrets: ['old'] })
    expect([await post(newer.hooks, 'new'), await post(newer.hooks, 'old')]).toEqual([202, 401])
    await newer.drain()
    expect(handled).toEqual(['push', 'push', 'push'])
  })

  test('cannot be changed through its own process, and another can only replace or delete it', async () => {
    const own = await openHarness(kind)
    const { sources } = (await openHarness(kind, { db: own.db })).hooks
    const input = { provider: 'github', secrets: ['s'] }
    own.hooks.source('code', input)
    await own.drain()
    for (const change of [
      () => own.hooks.sources.put('code', input),
      () => own.hooks.sources.update('code', { dedupe: false }),
      () => own.hooks.sources.delete('code'),
      () => sources.update('code', { dedupe: false }),
    ])
      await expect(change()).rejects.toMatchObject({ code: 'conflict' })
    expect(await sources.put('code', input)).toMatchObject({ inCode: false })
    await sources.delete('code')
    expect(await post(own.hooks, 's')).toBe(503)
    expect((await own.hooks.events.list({ source: 'code' })).data).toEqual([])
  })

  test('with a provider of its own is answered 503 by a process that lacks the code', async () => {
    const own = await openHarness(kind)
    const other = await openHarness(kind, { db: own.db })
    const verify = async ({ account, secrets }) => ({ ok: true, key: 'k', type: `${account} ${secrets}` })
    own.hooks.source('code', { provider: { verify }, accounts: true })
    await own.hooks.sources.accounts.put('code', 'a', { secrets: [' s\n'] })
    expect([await post(own.hooks, 's', 'a'), await post(own.hooks, 's', 'b')]).toEqual([202, 404])
    expect((await own.hooks.events.list({ source: 'code' })).data).toMatchObject([{ type: 'a s', key: 'k' }])
    expect(await other.hooks.sources.get('code')).toMatchObject({ provider: 'custom', inCode: true })
    expect(await post(other.hooks, 's', 'a')).toBe(503)
    expect(other.logs).toMatchObject([{ cause: expect.stringContaining('hooks.source()') }])
  })
})

test('a declaration that cannot work is refused where it is written', async () => {
  const { hooks, drain } = await openHarness('sqlite', IN_MEMORY)
  expect(() => hooks.source('a', { provider: 'github', secrets: [undefined] })).toThrow(
    'secrets.0: is missing',
  )
  expect(() => hooks.source('a', { provider: 'github' })).toThrow('secrets: is required')
  expect(() => hooks.source('a', { provider: {} })).toThrow('verify function')
  await expect(hooks.sources.put('a', { provider: 'github', secrets: () => [] })).rejects.toThrow(
    'hooks.source()',
  )
  hooks.source('a', { provider: { verify: () => ({ ok: false }) } })
  expect(() => hooks.source(' A', { provider: 'github', secrets: ['s'] })).toThrow('already declared')
  await drain()
  expect(() => hooks.source('b', { provider: 'github', secrets: ['s'] })).toThrow('before start()')
})

test('a secrets function is asked once for each request, and its errors reach onError', async () => {
  const onError = vi.fn()
  const { hooks, logs } = await openHarness('sqlite', { ...IN_MEMORY, onError })
  const secrets = vi.fn(async (account) => ({ a: ['s'], b: [] })[account])
  hooks.source('code', { provider: 'github', secrets })
  const statuses = async (...accounts) => Promise.all(accounts.map((account) => post(hooks, 's', account)))
  expect(await statuses('a', 'b', 'c', undefined, 'a\0')).toEqual([202, 404, 404, 404, 404])
  expect(secrets.mock.calls).toEqual([['a'], ['b'], ['c']])
  secrets.mockResolvedValueOnce(['newer'])
  expect(await statuses('a')).toEqual([401])

  const bug = new TypeError('no such column')
  secrets.mockRejectedValueOnce(bug)
  expect(await statuses('a')).toEqual([503])
  expect(onError).toHaveBeenCalledWith(bug, { during: 'store an inbound request' })
  expect(logs.at(-1).stack).toContain('declared.test.ts')
  await expect(hooks.sources.accounts.put('code', 'a', { secrets: ['s'] })).rejects.toThrow(
    'secrets function',
  )
})

test('made-up accounts get a few calls at a time, for 5 s, and a known account passes them', async () => {
  const { hooks } = await openHarness('sqlite', IN_MEMORY)
  let hanging = 0
  hooks.source('code', {
    provider: 'github',
    secrets: (account) => (account === 'real' ? ['s'] : new Promise(() => hanging++)),
  })
  await post(hooks, 's', 'real')
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] })
  try {
    const flood = Array.from({ length: 1100 }, (_, index) => post(hooks, 's', `made up ${index}`))
    expect(await flood.at(-1)).toBe(503)
    expect([await post(hooks, 's', 'real'), hanging]).toEqual([202, CALLS_AT_ONCE])
    await vi.advanceTimersByTimeAsync(10_001)
    expect(new Set(await Promise.all(flood))).toEqual(new Set([503]))
  } finally {
    vi.useRealTimers()
  }
})
