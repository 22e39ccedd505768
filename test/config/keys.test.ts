import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { Webhook } from 'standardwebhooks'
import { expect, test } from 'vitest'
import { Keyring } from '../../src/config/keyring.js'
import { createHookwellServer } from '../../src/server/index.js'
import { dumpDatabase, openSource, secret } from '../sources/support.js'
import { freshDatabase, onEachDatabase, onPostgres } from '../support/databases.js'
import { KEYS, openHarness } from '../support/harness.js'
import { startReceiver } from '../support/receiver.js'

const OLD = KEYS.encryptionKey
const NEW = 'new-key-0123456789-0123456789-0123456789'
const noKeys = { apiKey: undefined, encryptionKey: undefined }
const wrongKey = { code: 'wrong_encryption_key' }

test('with SQLite the keys are generated once, into a 0600 file beside the database', async () => {
  const db = await freshDatabase('sqlite')
  const [first] = await Promise.all([1, 2].map(() => openHarness('sqlite', { db, ...noKeys })))
  expect(statSync(`${db}.keys`).mode & 0o777).toBe(0o600)
  expect(readdirSync(dirname(db)).filter((name) => name.includes('keys'))).toEqual(['hookwell.db.keys'])
  const [, key] = /^HOOKWELL_API_KEY=(\w{64})\nHOOKWELL_ENCRYPTION_KEY=\w{64}\n$/.exec(
    readFileSync(`${db}.keys`, 'utf8'),
  )
  await first.hooks.close()
  const { api } = await (await openHarness('sqlite', { db, ...noKeys })).serve()
  expect((await api('GET', '/v1/events', undefined, { key })).status).toBe(200)
})

test('a key file that an editor saved with a BOM and CRLF still opens the database', async () => {
  const { db, hooks } = await openHarness('sqlite', noKeys)
  const { id } = await hooks.endpoints.create({ tenant: 'acme', url: 'https://acme.example/hooks' })
  const lines = readFileSync(`${db}.keys`, 'utf8').trim().split('\n').reverse()
  writeFileSync(`${db}.keys`, `\uFEFF${lines.join('\r\n')}\r\n`)
  const reopened = await openHarness('sqlite', { db, ...noKeys })
  expect(await reopened.hooks.endpoints.get(id)).toMatchObject({ id })
})

test('a lost or damaged key file stops the start, and is not replaced', async () => {
  const { db } = await openHarness('sqlite', noKeys)
  const reopen = () => openHarness('sqlite', { db, ...noKeys })
  writeFileSync(`${db}.keys`, '')
  await expect(reopen()).rejects.toThrow(`${db}.keys needs a line HOOKWELL_ENCRYPTION_KEY=`)
  rmSync(`${db}.keys`)
  await expect(reopen()).rejects.toThrow(`${db}.keys is missing`)
  expect(statSync(`${db}.keys`, { throwIfNoEntry: false })).toBeUndefined()
})

test('a key may have only one role', async () => {
  for (const shared of [
    { readKey: KEYS.apiKey },
    { publishKey: KEYS.apiKey },
    { readKey: KEYS.publishKey },
  ]) {
    const { hooks } = await openHarness('sqlite', { db: ':memory:', ...shared })
    expect(() => createHookwellServer(hooks)).toThrow(`${Object.keys(shared)}: must differ`)
  }
})

test('a sealed value opens only in its own row', () => {
  const keyring = new Keyring([OLD])
  const sealed = keyring.encrypt({ secret }, 'one')
  expect(keyring.decrypt(sealed, 'one')).toEqual({ secret })
  expect(keyring.encrypt({ secret }, 'one')).not.toBe(sealed)
  expect(() => keyring.decrypt(sealed, 'another')).toThrow()
})

onPostgres('keys', (kind) => {
  test('the encryption key is required, and a server needs the API key too', async () => {
    const db = await freshDatabase(kind)
    await expect(openHarness(kind, { db, ...noKeys })).rejects.toThrow(
      'encryptionKey: is required with PostgreSQL',
    )
    const { hooks } = await openHarness(kind, { db, apiKey: undefined })
    expect(() => createHookwellServer(hooks)).toThrow('apiKey: is required with PostgreSQL')
  })
})

onEachDatabase('the encryption key', (kind) => {
  test('each step of a rotation goes on from the last value, through every table', async () => {
    const { hooks, engine } = await openSource(kind, { source: { accounts: true, secrets: undefined } })
    const { id } = await hooks.endpoints.create({ tenant: 'acme', url: 'http://127.0.0.1:9/hook' })
    for (const account of ['b', 'a']) await hooks.sources.accounts.put('shop', account, { secrets: [secret] })
    const next = async (after?) =>
      (await engine.context.store.encryptedUnderOtherKeys('another key', after))[0]
    const keys = []
    for (let value = await next(); value && keys.length < 10; value = await next(value))
      keys.push(value.key.join('/'))
    expect(keys).toEqual([id, 'source:shop', 'source:shop/a', 'source:shop/b'])
  })

  test('a wrong one stops the start, even before any secret is stored', async () => {
    const { db } = await openHarness(kind)
    await expect(openHarness(kind, { db, encryptionKey: NEW })).rejects.toMatchObject(wrongKey)
  })

  test('it is changed by one start with the new and the old, and no secret is ever readable', async () => {
    const before = await openSource(kind)
    const { db, clock } = before
    const receiver = await startReceiver()
    const url = receiver.url.replace('//', '//me:hunter2@')
    const endpoint = await before.hooks.endpoints.create({
      source: 'shop',
      url,
      headers: { 'x-key': 'hunter3' },
    })
    const { token } = await before.hooks.portalLinks.create({ tenant: 'acme' })
    await before.hooks.close()
    await (await openHarness(kind, { db, clock, encryptionKey: `${NEW},${OLD}` })).hooks.close()
    await expect(openHarness(kind, { db, encryptionKey: OLD })).rejects.toMatchObject(wrongKey)

    const after = await openHarness(kind, { db, clock, encryptionKey: NEW })
    const body = '{"id":"a","type":"b"}'
    const request = new Request(receiver.url, { method: 'POST', body, headers: before.signed(body) })
    expect((await after.hooks.receive('shop', request)).status).toBe(202)
    await after.drain()
    const [{ headers }] = receiver.requests
    expect(headers).toMatchObject({ 'x-key': 'hunter3', authorization: `Basic ${btoa('me:hunter2')}` })
    expect(new Webhook(endpoint.secret).verify(body, headers)).toMatchObject({ id: 'a' })
    const dump = await dumpDatabase(db)
    for (const text of [secret, endpoint.secret, token, 'hunter2', 'hunter3', OLD, NEW])
      expect(dump).not.toContain(text)
  })

  test('in a rolling change, what a straggler sealed stops a start without the old key', async () => {
    const straggler = await openHarness(kind, { encryptionKey: [OLD, NEW] })
    const { db } = straggler
    const ahead = await openHarness(kind, { db, encryptionKey: [NEW, OLD] })
    const { id } = await ahead.hooks.endpoints.create({ tenant: 'acme', url: 'http://127.0.0.1:9/' })
    await straggler.hooks.endpoints.rotateSecret(id)
    await expect(openHarness(kind, { db, encryptionKey: NEW })).rejects.toMatchObject(wrongKey)
    await openHarness(kind, { db, encryptionKey: [NEW, OLD] })
    const { hooks } = await openHarness(kind, { db, encryptionKey: NEW })
    expect(await hooks.endpoints.rotateSecret(id)).toHaveProperty('secret')
  })

  test('a process that meets a key it lacks fails no delivery, and asks senders to try again', async () => {
    const behind = await openSource(kind)
    const { db, clock } = behind
    const receiver = await startReceiver()
    await behind.hooks.endpoints.create({ tenant: 'acme', url: receiver.url, retry: { schedule: [] } })
    const ahead = await openHarness(kind, { db, clock, encryptionKey: [NEW, OLD] })
    const id = await behind.publish()
    await behind.drain()
    await behind.advance('1d')
    expect(await behind.deliveryOf(id)).toMatchObject({ status: 'pending', attempts: [] })
    expect(behind.logs).toContainEqual(
      expect.objectContaining({ level: 'error', cause: expect.stringContaining('encryption key') }),
    )
    expect((await behind.post()).status).toBe(503)
    await ahead.drain()
    expect(receiver.ids()).toEqual([id])
  })
})
