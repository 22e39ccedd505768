import { expect, test } from 'vitest'
import { onEachDatabase, runSql } from '../support/databases.js'
import { startReceiver } from '../support/receiver.js'
import { eventBody, openSource, secret } from './support.js'

onEachDatabase('inbound events', (kind) => {
  test('a batch becomes one event for each item, with its own bytes', async () => {
    const { post, hooks } = await openSource(kind)
    const items = [
      Buffer.from('{"id":"a", "type":"x","n":9007199254740993,"s":"],[\\"\u2028東京"}'),
      Buffer.from('{ "type":"y",\n"id":"b","bad":"\xff\x85","deep":[[1.10],{}]}', 'latin1'),
    ]
    const reply = await post(
      Buffer.concat([Buffer.from('\n[ '), items[0], Buffer.from(' ,\r\n'), items[1], Buffer.from(']')]),
    )
    expect(reply.status).toBe(202)
    expect(await Promise.all(reply.body.data.map(({ id }) => hooks.events.body(id)))).toEqual(items)

    const mixed = await post(`[${eventBody('b')},${eventBody('c')},${eventBody('c')}]`)
    expect([mixed.status, ...mixed.body.data.map((item) => item.duplicate)]).toEqual([202, true, false, true])
    expect(mixed.body.data[2].id).toBe(mixed.body.data[1].id)
    expect((await post(`[${eventBody('a')},${eventBody('c')}]`)).status).toBe(200)
  })

  test('a batch is one commit: if its last item cannot be stored, none is', async () => {
    const { post, stored, db } = await openSource(kind)
    await runSql(
      db,
      kind === 'postgres'
        ? "alter table hookwell.events add check (type <> 'poison')"
        : "create trigger refuse before insert on hookwell.events when new.type = 'poison' begin select raise(abort, 'no'); end",
    )
    const items = Array.from({ length: 2500 }, (_, n) => eventBody(`e${n}`))
    expect((await post(`[${items},${eventBody('last', 'poison')}]`)).status).toBe(503)
    expect(await stored()).toEqual([])
  })

  test('without an id the body is the key, unless dedupe is off', async () => {
    const { post, stored, hooks } = await openSource(kind, { provider: 'lemonsqueezy' })
    await post('{}')
    await post('{}')
    await hooks.sources.put('shop', { provider: 'lemonsqueezy', secrets: [secret], dedupe: false })
    await post('{}')
    await post('{}')
    const hash = expect.stringMatching(/^sha256:[0-9a-f]{64}$/)
    expect((await stored()).map((event) => event.key)).toEqual([hash, null, null])
  })

  test('a key belongs to its source, and lives as long as its event', async () => {
    const { post, send, signed, hooks, advance } = await openSource(kind)
    await hooks.sources.put('other', { provider: 'timestamped', secrets: [secret] })
    await hooks.endpoints.create({ source: 'shop', url: (await startReceiver()).url })
    await post()
    expect((await send(eventBody(), signed(eventBody()), { name: 'other' })).status).toBe(202)
    await advance('1s')
    await advance('29d')
    expect((await post()).status).toBe(200)
    await advance('2d')
    expect((await post()).status).toBe(202)
  })

  test('NUL, lone surrogates and 10 kB in ids and types are stored, told apart and forwarded', async () => {
    const { post, hooks, drain, stored } = await openSource(kind)
    const receiver = await startReceiver()
    await hooks.endpoints.create({ source: 'shop', url: receiver.url })
    const long = 'é'.repeat(10_000)
    const odd = [
      'a\0',
      'a\0\0',
      '\ud800',
      '\ud801',
      '\ufffd',
      `${long}1`,
      `${long}2`,
      `x${'😀'.repeat(200)}`,
      "a\r\n'; --",
      '__proto__',
    ]
    const postAll = async () =>
      (await Promise.all(odd.map((text) => post(eventBody(text, text))))).map((reply) => reply.status)
    expect(await postAll()).toEqual(odd.map(() => 202))
    expect(await postAll()).toEqual(odd.map(() => 200))
    await drain()
    expect(receiver.requests.map((request) => request.json().id).sort()).toEqual(odd.toSorted())
    expect((await stored()).map((event) => event.type)).toEqual(
      expect.arrayContaining(['a\ufffd', 'é'.repeat(256)]),
    )
  })

  test('empty, form, XML and binary bodies keep their bytes and their content type', async () => {
    const { post, hooks, drain } = await openSource(kind, { provider: 'github' })
    const receiver = await startReceiver()
    await hooks.endpoints.create({ source: 'shop', url: receiver.url })
    const bodies = {
      'text/plain': Buffer.alloc(0),
      'application/x-www-form-urlencoded': Buffer.from('a=1+2&b=%zz'),
      'application/xml; charset=ISO-8859-1': Buffer.from('<a>Zoë</a>\r\n', 'latin1'),
      'image/png': Buffer.from(Array.from({ length: 256 }, (_, byte) => byte)),
    }
    for (const [contentType, body] of Object.entries(bodies)) {
      const { id } = (await post(body, { headers: { 'content-type': contentType } })).body
      expect(await hooks.events.get(id)).toMatchObject({ contentType, size: body.length, type: 'unknown' })
      await drain()
      expect(receiver.requests.at(-1)).toMatchObject({ body, headers: { 'content-type': contentType } })
    }
  })
})
