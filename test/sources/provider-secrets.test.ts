import { expect, test, vi } from 'vitest'
import { sign } from '../../src/signatures/index.js'
import { configFor, mailgunSignature } from '../signatures/requests.js'
import { onEachDatabase, runSql } from '../support/databases.js'
import { KEYS, openHarness } from '../support/harness.js'
import { dumpDatabase } from './support.js'

const json = JSON.stringify
const post = (hooks, body, { name = 'shop', headers = {}, account } = {}) =>
  hooks.receive(name, { method: 'POST', url: '/', headers, body }, { account })

onEachDatabase("an account's secrets", (kind) => {
  const [publicKey] = configFor('discord').secrets
  const github = { provider: 'github', accounts: true }
  const asGitHub = (hooks, secret) =>
    post(hooks, '{}', { headers: sign({ provider: 'github', secret, body: '{}' }), account: 'a' })

  async function openDiscord(hooks) {
    await hooks.sources.put('shop', { provider: 'discord', accounts: true })
    await hooks.sources.accounts.put('shop', 'a', { secrets: [publicKey] })
  }

  test('keep put and update from changing the provider', async () => {
    const { hooks } = await openHarness(kind)
    await openDiscord(hooks)
    for (const change of [
      () => hooks.sources.put('shop', github),
      () => hooks.sources.put('shop', { provider: 'github', secrets: ['s'] }),
      () => hooks.sources.update('shop', github),
    ])
      await expect(change()).rejects.toThrow('provider: cannot change while the source has accounts')
    expect((await asGitHub(hooks, publicKey)).status).toBe(401)
  })

  test('verify nothing under a provider that code declares, in any process, until they are set again', async () => {
    const first = await openHarness(kind)
    await openDiscord(first.hooks)
    const { hooks } = await openHarness(kind, { db: first.db })
    hooks.source('shop', github)
    const refusal = await asGitHub(hooks, publicKey)
    expect([refusal.status, await refusal.text()]).toEqual([401, expect.stringContaining('another provider')])
    expect((await asGitHub((await openHarness(kind, { db: first.db })).hooks, publicKey)).status).toBe(401)
    expect(await hooks.sources.accounts.get('shop', 'a')).toMatchObject({ secretIds: [] })

    await hooks.sources.accounts.put('shop', 'a', { secrets: [publicKey] })
    expect((await asGitHub(hooks, publicKey)).status).toBe(202)
  })

  test('that are set for a new provider are not taken by a process that still declares the old one', async () => {
    const { hooks, db, drain } = await openHarness(kind)
    hooks.source('shop', github)
    await drain()
    await openDiscord((await openHarness(kind, { db })).hooks)
    expect((await asGitHub(hooks, publicKey)).status).toBe(401)
  })
})

onEachDatabase("Notion's verification token", (kind) => {
  const NONE = { token: null, receivedAt: null }
  const handshake = async (hooks, token, account) =>
    (await post(hooks, json({ verification_token: token }), { account })).status
  async function openNotion() {
    const harness = await openHarness(kind)
    await harness.hooks.sources.put('shop', { provider: 'notion', secrets: ['pending'], accounts: true })
    return harness
  }

  test('is in no log and no table as text, and an admin can read it until it becomes the secret', async () => {
    const { hooks, logs, db, clock, serve } = await openNotion()
    const { api } = await serve()
    const reveal = (key) => api('POST', '/v1/sources/shop/reveal-token', undefined, { key })
    expect((await reveal()).body).toEqual(NONE)
    expect([await handshake(hooks, 'secret_old'), await handshake(hooks, 'secret_abc123')]).toEqual([
      200, 200,
    ])
    await hooks.sources.update('shop', { description: 'Pages' })

    expect((await reveal(KEYS.readKey)).status).toBe(403)
    expect((await reveal()).body).toEqual({
      token: 'secret_abc123',
      receivedAt: new Date(clock.now()).toJSON(),
    })
    const entries = (await hooks.audit.list()).data.filter(({ action }) => action === 'source.token_revealed')
    expect(entries).toMatchObject([{ target: 'shop', actor: { kind: 'api_key' } }])
    expect(json(logs)).toContain('revealToken')
    expect(json([logs, await hooks.sources.get('shop'), await dumpDatabase(db)])).not.toMatch(
      /secret_(old|abc)/,
    )

    await hooks.sources.update('shop', { secrets: ['secret_abc123'] })
    expect(await handshake(hooks, 'secret_forged')).toBe(401)
    expect(await hooks.sources.revealToken('shop')).toEqual(NONE)
  })

  test('belongs to its account, survives a new encryption key, and lasts a day', async () => {
    const { hooks, db, clock } = await openNotion()
    await hooks.sources.accounts.put('shop', 'a', { secrets: ['pending'] })
    await handshake(hooks, 'secret_a', 'a')
    await handshake(hooks, 'secret_own')
    const newKey = `new-${KEYS.encryptionKey}`
    await openHarness(kind, { db, encryptionKey: `${newKey},${KEYS.encryptionKey}` })
    const { sources } = (await openHarness(kind, { db, clock, encryptionKey: newKey })).hooks
    expect((await sources.revealToken('shop', { account: 'a' })).token).toBe('secret_a')
    expect((await sources.revealToken('shop')).token).toBe('secret_own')
    clock.advance('1d')
    expect(await sources.revealToken('shop')).toEqual(NONE)

    await sources.accounts.delete('shop', 'a')
    expect(await runSql(db, 'select account from hookwell.verification_tokens')).toEqual([{ account: '' }])
    await sources.delete('shop')
    expect(await runSql(db, 'select account from hookwell.verification_tokens')).toEqual([])
  })

  test('is written by one request of a flood at a time', async () => {
    const { hooks } = await openNotion()
    await handshake(hooks, 'secret_first')
    const statuses = await Promise.all(Array.from({ length: 20 }, (_, n) => handshake(hooks, `secret_${n}`)))
    expect(statuses).toEqual([200, ...Array(19).fill(503)])
  })
})

onEachDatabase("Mailgun's signature", (kind) => {
  async function openTwo(settings) {
    const first = await openHarness(kind)
    const { db, clock } = first
    await first.hooks.sources.put('shop', { ...configFor('mailgun'), ...settings })
    const second = await openHarness(kind, { db, clock })
    const signatureOf = (token) => mailgunSignature(token, Math.floor(clock.now() / 1000))
    const send = async ({ hooks }, signature, data, name) =>
      (await post(hooks, json({ signature, 'event-data': { id: 'e1', timestamp: 1, ...data } }), { name }))
        .status
    const count = async (source = 'shop') => (await first.hooks.events.list({ source })).data.length
    return { first, second, signatureOf, send, count }
  }

  test('vouches for one event in every process and source, and for its retries', async () => {
    const { first, second, signatureOf, send, count } = await openTwo()
    const signature = signatureOf('token')
    expect(await send(first, signature)).toBe(200)
    for (const instance of [first, second]) {
      expect(await send(instance, signature, { id: 'other' })).toBe(401)
      expect(await send(instance, signature)).toBe(200)
    }
    expect(await count()).toBe(1)

    await first.hooks.sources.put('twin', configFor('mailgun'))
    expect(await send(second, signature, { event: 'changed' }, 'twin')).toBe(401)
    expect([await send(second, signature, {}, 'twin'), await count('twin')]).toEqual([200, 1])
  })

  test('vouches for one of many events that come together', async () => {
    const { first, second, signatureOf, send, count } = await openTwo()
    const statuses = await Promise.all(
      Array.from({ length: 12 }, (_, n) =>
        send(n % 2 ? first : second, signatureOf('token'), { id: `e${n}` }),
      ),
    )
    expect([statuses.sort(), await count()]).toEqual([[200, ...Array(11).fill(401)], 1])
  })

  test('vouches for no other body where duplicates are kept', async () => {
    const { first, second, signatureOf, send } = await openTwo({ dedupe: false })
    expect(await send(first, signatureOf('token'))).toBe(200)
    expect(await send(second, signatureOf('token'), { event: 'changed' })).toBe(401)
  })

  test('still serves the retry of an event that could not be stored, and is forgotten after a week', async () => {
    const { first, second, signatureOf, send, count } = await openTwo()
    vi.spyOn(first.engine.context.writer, 'write').mockRejectedValueOnce(new Error('The disk is full'))
    const signature = signatureOf('token')
    expect([await send(first, signature), await send(second, signature), await count()]).toEqual([
      503, 200, 1,
    ])
    first.clock.advance('8d')
    await send(first, signatureOf('later'), { id: 'e2' })
    expect(await runSql(first.db, 'select hash from hookwell.nonces')).toHaveLength(1)
  })
})
