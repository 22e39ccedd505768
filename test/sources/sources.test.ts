import { expect, test } from 'vitest'
import { onEachDatabase } from '../support/databases.js'
import { openHarness } from '../support/harness.js'
import { startReceiver } from '../support/receiver.js'
import { dumpDatabase, eventBody, openSource, secret } from './support.js'

test.each([
  [{ secrets: [] }, 'secrets'],
  [{ secrets: [secret, ' \n'] }, 'secrets.1'],
  [{ secrets: [undefined] }, 'secrets.0'],
  [{ provider: 'standard', secrets: ['whsec_!!not base64!!'] }, 'secrets.0'],
  [{ provider: 'discord' }, 'secrets.0'],
  [{ provider: 'strpe' }, 'provider'],
  [{ allowIps: ['10.0.0.0/33'] }, 'allowIps.0'],
  [{ allowIps: [] }, 'allowIps'],
  [{ secret }, 'secret'],
])('saving a source with %j is refused at %s', async (fields, field) => {
  const { hooks } = await openHarness('sqlite', { db: ':memory:' })
  const error = await hooks.sources
    .put('shop', { provider: 'stripe', secrets: [secret], ...fields })
    .catch((e) => e)
  expect(error).toMatchObject({ code: 'invalid_input', field })
  expect(error.message).not.toMatch(/whsec_\S{4}/)
  expect((await hooks.sources.list()).data).toEqual([])
})

test('a name and a provider are taken as people type them, and system is reserved', async () => {
  const { hooks } = await openHarness('sqlite', { db: ':memory:' })
  const input = { provider: ' Lemon Squeezy ', secrets: [secret] }
  expect(await hooks.sources.put(' Shop\n', input)).toMatchObject({
    name: 'shop',
    provider: 'lemonsqueezy',
    url: '/in/shop',
  })
  await expect(hooks.sources.put('System', input)).rejects.toMatchObject({ field: 'name' })
  await expect(hooks.sources.put('a/b', input)).rejects.toMatchObject({ field: 'name' })
  await expect(hooks.sources.delete('system')).rejects.toMatchObject({ field: 'name' })
})

test.each([
  ['deleted', (sources) => sources.delete('shop'), 404],
  [
    'given another secret',
    (sources) => sources.put('shop', { provider: 'timestamped', secrets: ['new'] }),
    401,
  ],
])('a source that is %s while a body arrives does not take that body', async (_, change, status) => {
  const { send, signed, hooks, stored } = await openSource('sqlite', { db: ':memory:', door: 'receive' })
  async function pull(stream) {
    await change(hooks.sources)
    stream.enqueue(Buffer.from(eventBody()))
    stream.close()
  }
  const reply = await send(new ReadableStream({ pull }, { highWaterMark: 0 }), signed(eventBody()))
  expect([reply.status, await stored()]).toEqual([status, []])
})

onEachDatabase('sources', (kind) => {
  test('a new secret counts at once here, and soon in another instance', async () => {
    const here = await openSource(kind)
    const there = await openSource(kind, { db: here.db, clock: here.clock })
    await here.post()
    await there.post()
    await here.hooks.sources.put('shop', { provider: 'timestamped', secrets: ['the newer one'] })
    expect((await here.post()).status).toBe(401)
    expect((await here.post(eventBody(), { secret: 'the newer one' })).status).toBe(200)
    await expect.poll(async () => (await there.post()).status, { timeout: 30_000 }).toBe(401)
    expect(await dumpDatabase(here.db)).not.toContain('the newer one')
  })

  test('rejections are logged and counted by reason, and the latest is shown with a hint', async () => {
    const { post, send, hooks, logs, clock } = await openSource(kind)
    expect((await hooks.sources.get('shop')).lastRejection).toBeNull()
    await post()
    await post()
    await send('{}')
    await send('{}')
    await post(eventBody(), { skew: -900 })
    expect((await hooks.sources.get('shop')).lastRejection).toEqual({
      at: new Date(clock.now()).toISOString(),
      code: 'timestamp_out_of_range',
      hint: expect.stringContaining('900 s behind'),
    })
    expect((await hooks.stats({ source: 'shop' })).totals.inbound).toEqual({
      accepted: 1,
      duplicate: 1,
      rejected: { signature_missing: 2, timestamp_out_of_range: 1 },
    })
    expect(logs).toContainEqual(
      expect.objectContaining({ level: 'warn', source: 'shop', code: 'signature_missing' }),
    )
  })

  test('a source with unfinished work is deleted only with force, and its history stays', async () => {
    const { post, hooks, drain, deliveryOf } = await openSource(kind)
    const { id } = (await post()).body
    await expect(hooks.sources.delete('shop')).rejects.toMatchObject({ code: 'unfinished_work' })
    await hooks.endpoints.create({ source: 'shop', url: (await startReceiver(500)).url })
    await drain()
    await expect(hooks.sources.delete('shop')).rejects.toMatchObject({ code: 'unfinished_work' })

    await hooks.sources.delete('shop', { force: true })
    expect((await post(eventBody('e2'))).status).toBe(404)
    expect(await deliveryOf(id)).toMatchObject({ status: 'failed', failedReason: 'endpoint_deleted' })
    expect((await hooks.endpoints.list({ source: 'shop' })).data).toEqual([])
    await expect(hooks.sources.delete('shop')).rejects.toMatchObject({ code: 'not_found' })
  })

  test('a source whose work is done needs no force', async () => {
    const { post, hooks, drain, stored } = await openSource(kind)
    await hooks.endpoints.create({ source: 'shop', url: (await startReceiver()).url })
    await post()
    await drain()
    await hooks.sources.delete('shop')
    expect((await hooks.sources.list()).data).toEqual([])
    expect(await stored()).toHaveLength(1)
  })
})

test('removing a secret by an id that matches none is refused, so that a leaked one is not left working', async () => {
  const { hooks } = await openHarness('sqlite')
  const { secretIds } = await hooks.sources.put('shop', { provider: 'stripe', secrets: ['leaked', 'kept'] })
  await expect(hooks.sources.update('shop', { removeSecrets: ['mistyped'] })).rejects.toMatchObject({
    field: 'removeSecrets',
  })
  expect(await hooks.sources.update('shop', { removeSecrets: [secretIds[0]] })).toMatchObject({
    secretIds: [secretIds[1]],
  })
})

test("a new provider inherits none of the old one's secrets, which may be public", async () => {
  const { hooks } = await openHarness('sqlite')
  const putNotion = () => hooks.sources.put('shop', { provider: 'notion', secrets: ['pending'] })
  const update = (changes) => hooks.sources.update('shop', { provider: 'github', ...changes })
  const { secretIds } = await putNotion()
  await expect(update({ addSecrets: ['new'] })).rejects.toMatchObject({
    field: 'provider',
    message: expect.stringContaining('removeSecrets'),
  })
  expect(await update({ provider: ' Notion ' })).toMatchObject({ provider: 'notion', secretIds })
  expect(await update({ addSecrets: ['pending'] })).toMatchObject({ provider: 'github', secretIds })
  for (const changes of [{ secrets: ['new'] }, { addSecrets: ['new'], removeSecrets: secretIds }]) {
    await putNotion()
    expect((await update(changes)).secretIds).toEqual([expect.not.stringContaining(secretIds[0])])
  }

  await hooks.sources.put('shop', { provider: 'notion', accounts: true })
  await hooks.sources.accounts.put('shop', 'a', { secrets: ['pending'] })
  await expect(update({})).rejects.toThrow('while the source has accounts')
  await hooks.sources.accounts.delete('shop', 'a')
  expect(await update({})).toMatchObject({ provider: 'github' })
})
