import express from 'express'
import { expect, test } from 'vitest'
import { createHookwellServer } from '../../src/server/index.js'
import { sign } from '../../src/signatures/index.js'
import { onEachDatabase, runSql } from '../support/databases.js'
import { KEYS, openHarness } from '../support/harness.js'
import { serveOnLoopback, startReceiver } from '../support/receiver.js'
import { dumpDatabase, eventBody, openSource } from './support.js'

async function openShops(kind, { source, ...options } = {}) {
  const shop = await openSource(kind, {
    ...options,
    source: { secrets: undefined, accounts: true, ...source },
  })
  const put = (account, secret = `secret of ${account}`) =>
    shop.hooks.sources.accounts.put('shop', account, { secrets: [secret] })
  const postAs = (account, secret = `secret of ${account}`, body = eventBody()) =>
    shop.send(body, shop.signed(body, { secret }), { name: `shop/${encodeURIComponent(account)}` })
  return { ...shop, put, postAs }
}

onEachDatabase('accounts', (kind) => {
  test('a source that is made again has none from a deletion that was cut short', async () => {
    const { hooks, db, put } = await openShops(kind)
    await put('a')
    await runSql(db, `delete from hookwell.sources where owner = 'source:shop'`)
    await hooks.sources.put('shop', { provider: 'timestamped', secrets: ['new secret'] })
    await hooks.sources.put('shop', { provider: 'timestamped', accounts: true })
    expect((await hooks.sources.accounts.list('shop')).data).toEqual([])
  })

  test('each is verified with its own secrets and has its own keys, and one handler serves all', async () => {
    const { hooks, put, postAs, post, drain, db } = await openShops(kind)
    const seen = []
    hooks.handle({ source: 'shop', name: 'all' }, (event) => seen.push([event.account, event.key]))
    const forwarded = await startReceiver()
    await hooks.endpoints.create({ source: 'shop', url: forwarded.url, filter: { account: 'a' } })
    await drain()
    await put('a')
    await put('B/é 1')

    const answers = [
      await postAs('a'),
      await postAs('a'),
      await postAs('B/é 1'),
      await postAs('a', 'secret of B/é 1'),
    ]
    expect(answers.map(({ status }) => status)).toEqual([202, 200, 202, 401])
    expect((await hooks.sources.get('shop')).lastRejection.hint).toMatch(/^Account "a": /)
    expect(await postAs('A', 'secret of a')).toMatchObject({ status: 404, body: { code: 'not_found' } })
    expect(await post()).toMatchObject({ status: 404, text: expect.stringContaining('/in/shop/<account>') })

    await drain()
    expect(seen.sort()).toEqual([
      ['B/é 1', 'e1'],
      ['a', 'e1'],
    ])
    expect(forwarded.requests.map(({ headers }) => headers['x-webhook-account'])).toEqual(['a'])
    expect((await hooks.events.list({ source: 'shop', account: 'a' })).data).toMatchObject([{ account: 'a' }])
    expect(await dumpDatabase(db)).not.toContain('secret of')
  })

  test('a change counts at once here, and soon in another instance', async () => {
    const here = await openShops(kind)
    const there = await openShops(kind, { db: here.db, clock: here.clock })
    const statuses = async ({ postAs }) => [(await postAs('a')).status, (await postAs('b')).status]
    expect(await statuses(there)).toEqual([404, 404])
    await here.put('a')
    await here.put('b')
    expect([await statuses(there), await statuses(here)]).toEqual([
      [202, 202],
      [200, 200],
    ])
    await here.put('a', 'newer')
    await here.hooks.sources.accounts.delete('shop', 'b')
    expect(await statuses(here)).toEqual([401, 404])
    await expect.poll(() => statuses(there), { timeout: 30_000 }).toEqual([401, 404])
  })

  test('the routes put, show, list and delete them, and a source takes its accounts with it', async () => {
    const { serve, hooks, postAs } = await openShops(kind)
    const { api } = await serve()
    const path = '/v1/sources/shop/accounts'
    for (const account of ['a', 'a', 'a%2F%25b', 'c'])
      expect((await api('PUT', `${path}/${account}`, { secrets: ['hidden'] })).status).toBe(200)
    expect((await api('GET', `${path}/a%2F%25b`)).body).toMatchObject({
      account: 'a/%b',
      url: '/in/shop/a%2F%25b',
      secretIds: [expect.any(String)],
    })
    const first = await api('GET', `${path}?limit=2`, undefined, { key: KEYS.readKey })
    const rest = await api('GET', `${path}?cursor=${first.body.next}`)
    expect([...first.body.data, ...rest.body.data].map(({ account }) => account).sort()).toEqual([
      'a',
      'a/%b',
      'c',
    ])
    expect(first.text).not.toContain('hidden')
    expect((await api('DELETE', `${path}/a`)).status).toBe(204)
    expect((await api('DELETE', `${path}/a`)).status).toBe(404)
    expect((await hooks.audit.list({ target: 'shop/a' })).data.map(({ action }) => action).sort()).toEqual([
      'account.created',
      'account.deleted',
    ])

    expect((await postAs('c', 'hidden')).status).toBe(202)
    await hooks.sources.delete('shop', { force: true })
    await hooks.sources.put('shop', { provider: 'timestamped', accounts: true })
    expect((await postAs('c', 'hidden')).status).toBe(404)
  })
})

const IN_MEMORY = { db: ':memory:' }

test("a source's own secrets serve only the URL without an account", async () => {
  const { post, put, postAs } = await openShops('sqlite', { ...IN_MEMORY, source: { secrets: ['own'] } })
  await put('a')
  expect([(await post(eventBody(), { secret: 'own' })).status, (await postAs('a', 'own')).status]).toEqual([
    202, 401,
  ])
})

test('an account that cannot work is refused with the reason', async () => {
  const { hooks } = await openHarness('sqlite', IN_MEMORY)
  await hooks.sources.put('plain', { provider: 'github', secrets: ['s'] })
  await hooks.sources.put('many', { provider: 'discord', accounts: true })
  const put = (source, account, secrets) =>
    hooks.sources.accounts.put(source, account, { secrets }).catch((e) => e)
  expect(await put('plain', 'a', ['s'])).toMatchObject({ code: 'conflict' })
  expect(await put('none', 'a', ['s'])).toMatchObject({ code: 'not_found' })
  expect(await put('many', 'a', ['not a public key'])).toMatchObject({ field: 'secrets.0' })
  expect(await put('many', 'a', [])).toMatchObject({ field: 'secrets' })
  expect(await put('many', 'a\nb', ['s'])).toMatchObject({ field: 'account' })
  await expect(hooks.sources.update('many', { accounts: false })).rejects.toMatchObject({ field: 'secrets' })
})

test('a mounted listener takes a longer path only for a source with accounts', async () => {
  const { hooks } = await openShops('sqlite', IN_MEMORY)
  await hooks.sources.put('plain', { provider: 'github', secrets: ['s'] })
  const url = await serveOnLoopback(
    express()
      .use(hooks.listener)
      .use((_, response) => response.sendStatus(418)),
  )
  const paths = ['/in/plain/a', '/in/none/a', '/in/shop/a/b', '/in/shop/a']
  const answers = await Promise.all(paths.map((path) => fetch(url + path, { method: 'POST' })))
  expect(answers.map(({ status }) => status)).toEqual([418, 418, 418, 404])
})

test("a provider that signs the URL signs the account's public one, through every door", async () => {
  const { hooks, serve } = await openHarness('sqlite', {
    ...IN_MEMORY,
    publicUrl: 'https://example.com/hooks',
  })
  await hooks.sources.put('pay', { provider: 'square', accounts: true })
  const { url } = await hooks.sources.accounts.put('pay', 'a b', { secrets: ['s'] })
  expect(url).toBe('https://example.com/hooks/in/pay/a%20b')
  const init = {
    method: 'POST',
    body: '{}',
    headers: sign({ provider: 'square', secret: 's', url, body: '{}' }),
  }
  const local = `${(await serve()).url}/in/pay/a%20b`
  const answers = [
    await fetch(local, init),
    await createHookwellServer(hooks).fetch(new Request(local, init)),
    await hooks.receive('pay', new Request(local, init), { account: 'a b' }),
    await hooks.receive('pay', { ...init, url: '/in/pay/a%20b' }, { account: 'a b' }),
  ]
  expect(answers.map(({ ok }) => ok)).toEqual([true, true, true, true])
  expect((await hooks.events.list({ source: 'pay' })).data).toMatchObject([{ account: 'a b' }])
})
