import { expect, test } from 'vitest'
import { openWatched, RIGHT, WRONG } from '../alerts/support.js'
import { onEachDatabase, runSql } from '../support/databases.js'
import { startReceiver } from '../support/receiver.js'

const SHOP = { provider: 'token', token: { header: 'X-Token' }, idField: 'id', keepRejected: true }

onEachDatabase('erasing takes kept rejections', (kind) => {
  async function open(more = {}, options = {}) {
    const watched = await openWatched(kind, options)
    const { hooks, db, clock } = watched
    await hooks.sources.put('shop', { ...SHOP, secrets: [RIGHT], ...more })
    async function send(token, body, account) {
      clock.advance('1s')
      const headers = { 'x-token': token, 'content-type': 'application/json' }
      const text = typeof body === 'string' ? body : JSON.stringify(body)
      expect(await watched.send('shop', text, headers, account)).toBe(token === RIGHT ? 202 : 401)
    }
    const events = async () => (await hooks.events.list({ source: 'shop' })).data
    return {
      ...watched,
      events,
      refuse: (body, account) => send(WRONG, body, account),
      async accept(body) {
        await send(RIGHT, body)
        return (await events())[0].id
      },
      kept: async () => (await runSql(db, 'select id from hookwell.rejections')).length,
    }
  }

  test.each(['eraseBody', 'delete'])('%s takes the copies by key, and leaves the others', async (call) => {
    const { hooks, refuse, accept, kept, events } = await open({ itemsField: 'all' })
    await refuse({ all: [{ id: 1, try: 1 }] })
    await refuse({ all: [{ id: 3 }, { id: 1 }] })
    await refuse({ all: [{ id: 2 }] })
    for (const odd of ['', 'not JSON', '{"all":[]}', '{"all":[null,1]}']) await refuse(odd)
    const id = await accept({ all: [{ id: 1, try: 2 }] })
    await hooks.events[call](id, { force: true })
    expect(await kept()).toBe(5)
    await hooks.sources.update('shop', { secrets: [WRONG] })
    await hooks.sources.rejected.recheck('shop')
    const keys = (await events()).filter((event) => event.id !== id).map(({ key }) => key)
    expect(keys).toContain('2')
    expect(keys).not.toContain('1')
  })

  test('an event with no key is known by its bytes, even in a copy that has expired', async () => {
    const { hooks, refuse, accept, kept, clock } = await open({ dedupe: false, idField: undefined })
    for (const name of ['Ada', 'Bob']) await refuse({ name })
    clock.advance('8d')
    await hooks.events.eraseBody(await accept({ name: 'Ada' }))
    expect(await kept()).toBe(1)
  })

  test('a recheck does not bring back an event that came another way, and that retention has deleted', async () => {
    const { hooks, refuse, accept, events, advance } = await open({}, { retention: '1h' })
    await hooks.endpoints.create({ source: 'shop', url: (await startReceiver()).url })
    for (const id of [1, 2]) await refuse({ id })
    await accept({ id: 1 })
    for (const wait of ['1s', '2h']) await advance(wait)
    expect(await events()).toEqual([])
    await hooks.sources.update('shop', { secrets: [WRONG] })
    expect(await hooks.sources.rejected.recheck('shop')).toEqual({ accepted: 2, remaining: 0 })
    expect(await events()).toMatchObject([{ key: '2' }])
  })

  test("a request that came after its key's event was deleted is a new event, as a live one would be", async () => {
    const { hooks, refuse, accept, events } = await open()
    await refuse({ id: 2 })
    await hooks.events.delete(await accept({ id: 1 }), { force: true })
    await refuse({ id: 1, again: true })
    await hooks.sources.update('shop', { secrets: [WRONG] })
    expect(await hooks.sources.rejected.recheck('shop')).toEqual({ accepted: 2, remaining: 0 })
    expect((await events()).map(({ key }) => key).sort()).toEqual(['1', '2'])
  })

  test.each([
    ['1s', 0],
    ['3d', 1],
  ])('with a hash for a key, a deleted event that came %s later leaves %i to recover', async (gap, left) => {
    const { hooks, clock, refuse, accept, events, advance } = await open(
      { idField: undefined },
      { retention: '1h' },
    )
    await hooks.endpoints.create({ source: 'shop', url: (await startReceiver()).url })
    await refuse({ name: 'Ada' })
    clock.advance(gap)
    await accept({ name: 'Ada' })
    for (const wait of ['1s', '2h']) await advance(wait)
    expect(await events()).toEqual([])
    await hooks.sources.update('shop', { secrets: [WRONG] })
    await hooks.sources.rejected.recheck('shop')
    expect(await events()).toHaveLength(left)
  })

  test('a deletion that is refused takes nothing', async () => {
    const { hooks, refuse, accept, kept } = await open()
    await hooks.endpoints.create({ source: 'shop', url: (await startReceiver()).url })
    await refuse({ id: 1 })
    await expect(hooks.events.delete(await accept({ id: 1 }))).rejects.toMatchObject({
      code: 'unfinished_work',
    })
    expect(await kept()).toBe(1)
  })

  test.each([
    ['subject', 'subjectField'],
    ['account', 'accountField'],
  ])("a person's go by %s, up to the count, though they never became events", async (by, field) => {
    const { hooks, refuse, accept, kept } = await open({ [field]: 'user' })
    await refuse({ id: 1, user: 'ada' })
    await refuse({ id: 2, user: 'bob' })
    // This one is known only as a copy of a stored event.
    await refuse({ id: 3 })
    await accept({ id: 3, user: 'ada' })
    const person = { source: 'shop', [by]: 'ada' }
    const { asOf } = await hooks.events.erase({ ...person, dryRun: true })
    await refuse({ id: 4, user: 'ada' })
    expect(await kept()).toBe(4)
    await hooks.events.erase({ ...person, asOf })
    expect(await kept()).toBe(2)
    await hooks.events.erase(person)
    expect(await kept()).toBe(1)
  })

  test("an account's go by the URL that they came to", async () => {
    const { hooks, refuse, kept } = await open({ accounts: true })
    for (const account of ['ada', 'bob']) {
      await hooks.sources.accounts.put('shop', account, { secrets: [RIGHT] })
      await refuse({ id: 1 }, account)
    }
    await hooks.events.erase({ source: 'shop', account: 'ada' })
    expect(await kept()).toBe(1)
    expect((await hooks.sources.rejected.list('shop')).data).toMatchObject([{ account: 'bob' }])
  })

  test("a process that lacks the source's own verify erases them too", async () => {
    const { hooks, send, db, clock } = await openWatched(kind)
    hooks.source('own', {
      provider: { verify: () => ({ ok: false }) },
      subjectField: 'user',
      keepRejected: true,
    })
    for (const user of ['ada', 'bob']) await send('own', JSON.stringify({ user }), {})
    const other = await openWatched(kind, { db, clock })
    await other.hooks.events.erase({ source: 'own', subject: 'ada' })
    expect((await hooks.sources.rejected.list('own')).data).toHaveLength(1)
  })
})
