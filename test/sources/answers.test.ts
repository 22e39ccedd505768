import { describe, expect, test, vi } from 'vitest'
import { onEachDatabase, runSql } from '../support/databases.js'
import { hang } from '../support/receiver.js'
import { eventBody, openSource } from './support.js'

const MIB = 1024 * 1024
const problem = (status, code) => ({ status, body: { status, code } })

/** Holds every commit until `release` is called. */
function holdCommits({ context: { store } }) {
  const insertEvents = store.insertEvents.bind(store)
  let release = () => {}
  const released = new Promise((resolve) => (release = resolve))
  const spy = vi
    .spyOn(store, 'insertEvents')
    .mockImplementation((...args) => released.then(() => insertEvents(...args)))
  return { release, reached: () => vi.waitFor(() => expect(spy).toHaveBeenCalled(), 30_000) }
}

describe.each(['listener', 'receive'])('through %s', (door) => {
  onEachDatabase('what is stored', (kind) => {
    test('a new event is 202 after its commit, and a repeat with a new timestamp is 200', async () => {
      const { post, send, engine, hooks, clock, db } = await openSource(kind, { door })
      await hooks.endpoints.create({ source: 'shop', url: 'http://127.0.0.1:9/', types: ['order.*'] })
      const commits = holdCommits(engine)
      const answered = vi.fn((reply) => reply)
      const pending = post().then(answered)
      await commits.reached()
      await send('{}')
      expect(answered).not.toHaveBeenCalled()
      commits.release()
      const first = await pending
      expect(first).toMatchObject({ status: 202, body: { duplicate: false } })
      expect(await runSql(db, 'select id from hookwell.events')).toEqual([{ id: first.body.id }])

      clock.advance('1h')
      expect(await post()).toMatchObject({ status: 200, body: { id: first.body.id, duplicate: true } })
      expect((await post(eventBody('e2', 'nobody.listens'))).status).toBe(202)
      expect((await hooks.deliveries.list()).data).toMatchObject([{ eventId: first.body.id }])
    })

    test('of concurrent duplicates to two instances, one is new', async () => {
      const one = await openSource(kind, { door })
      const other = await openSource(kind, { door, db: one.db, clock: one.clock })
      await one.hooks.endpoints.create({ source: 'shop', url: 'http://127.0.0.1:9/' })
      const replies = await Promise.all(Array.from({ length: 30 }, (_, n) => (n % 2 ? one : other).post()))
      expect(replies.map((reply) => reply.status).sort()).toEqual([...Array(29).fill(200), 202])
      expect(new Set(replies.map((reply) => reply.body.id)).size).toBe(1)
      expect((await one.hooks.deliveries.list()).data).toHaveLength(1)
    })

    test('a fault of the database is 503, and the retry is new', async () => {
      const { post, db } = await openSource(kind, { door })
      const rename = (from, to) =>
        runSql(db, `alter table hookwell.${from} rename to ${kind === 'sqlite' ? 'hookwell.' : ''}${to}`)
      await rename('events', 'away')
      const refused = await post()
      expect(refused).toMatchObject(problem(503, 'unavailable'))
      expect(refused.headers.get('retry-after')).toBe('30')
      await rename('away', 'events')
      expect((await post()).status).toBe(202)
    })
  })

  const open = (options) => openSource('sqlite', { door, ...options })

  test('a full write buffer is 503, and the retry is new', async () => {
    const { post, engine, hooks } = await open({ maxPayloadBytes: 16 * MIB })
    const commits = holdCommits(engine)
    const filler = { tenant: 'acme', type: 'big', body: 'x'.repeat(16 * MIB), contentType: 'text/plain' }
    const writes = Array.from({ length: 4 }, () => hooks.publish(filler))
    const refused = await post()
    commits.release()
    expect(refused).toMatchObject(problem(503, 'unavailable'))
    expect(refused.headers.get('retry-after')).toBe('30')
    await Promise.all(writes)
    expect((await post()).status).toBe(202)
  })

  test('the answer does not wait for a handler', async () => {
    const { post, hooks } = await open()
    const running = new Promise((resolve) =>
      hooks.handle({ source: 'shop', name: 'slow' }, () => {
        resolve()
        return hang()
      }),
    )
    await hooks.start()
    expect((await post()).status).toBe(202)
    await running
    expect((await post(eventBody('e2'))).status).toBe(202)
  })

  test('a missing, malformed or wrong signature is 401, and nothing is stored', async () => {
    const { send, post, signed, stored } = await open()
    const absent = await send(eventBody())
    expect(absent).toMatchObject(problem(401, 'signature_missing'))
    expect(absent.headers.get('content-type')).toBe('application/problem+json')
    for (const header of ['', 'nonsense', 't=abc,v1=00', 't=1']) {
      expect(await send(eventBody(), { 'x-signature': header })).toMatchObject(
        problem(401, 'signature_missing'),
      )
    }
    expect(await post(eventBody(), { secret: 'another' })).toMatchObject(problem(401, 'signature_mismatch'))
    expect(await send(`${eventBody()} `, signed(eventBody()))).toMatchObject(
      problem(401, 'signature_mismatch'),
    )
    expect(await stored()).toEqual([])
  })

  test('a timestamp may be 300 s off either way, and not 301', async () => {
    const { post } = await open()
    for (const skew of [-300, 300]) expect((await post(eventBody(`e${skew}`), { skew })).status).toBe(202)
    for (const skew of [-301, 301]) {
      expect(await post(eventBody(), { skew })).toMatchObject(problem(401, 'timestamp_out_of_range'))
    }
  })

  test('an authentic timestamped body without an id and a type is 400', async () => {
    const { post, stored } = await open()
    for (const body of ['', 'text', 'null', '[]', '{"id":"a"}', '{"type":"a"}', `[${eventBody()},{}]`]) {
      expect(await post(body), body).toMatchObject(problem(400, 'invalid_event'))
    }
    expect(await stored()).toEqual([])
  })

  test('another method is 405 with Allow', async () => {
    const { send } = await open()
    for (const method of ['GET', 'PUT', 'DELETE', 'OPTIONS']) {
      const reply = await send(undefined, {}, { method })
      expect(reply).toMatchObject(problem(405, 'method_not_allowed'))
      expect(reply.headers.get('allow')).toBe('POST')
    }
  })

  test('1 MiB passes, and a byte more is 413 whether declared or streamed, signed or not', async () => {
    const { post, send, signed } = await open()
    expect((await post(eventBody().padEnd(MIB))).status).toBe(202)
    const over = eventBody().padEnd(MIB + 1)
    const declared = { 'content-length': String(over.length) }
    expect(await send(over, declared)).toMatchObject(problem(413, 'too_large'))
    expect(await send(new Blob([over]).stream())).toMatchObject(problem(413, 'too_large'))
    expect(await send(new Blob([over]).stream(), signed(over))).toMatchObject(problem(413, 'too_large'))
  })

  test("the cap is the provider's own maximum, or the source's maxBytes", async () => {
    expect((await (await open({ provider: 'github' })).post('x'.repeat(3 * MIB))).status).toBe(202)
    const { post } = await open({ provider: 'github', source: { maxBytes: 10 } })
    expect([(await post('x'.repeat(10))).status, (await post('x'.repeat(11))).status]).toEqual([202, 413])
  })

  test('a body that comes in pieces of any size keeps its bytes', async () => {
    const { send, signed, hooks } = await open({ provider: 'github' })
    const pieces = [1, 1, 3, 70_000, 1, 200_000, 5].map((size, n) => Buffer.alloc(size, n))
    const whole = Buffer.concat(pieces)
    const reply = await send(new Blob(pieces).stream(), signed(whole))
    expect(whole.equals(await hooks.events.body(reply.body.id))).toBe(true)
  })

  test('an unknown source is 404, and so is system', async () => {
    const { send, signed } = await open()
    for (const name of ['nobody', 'system', '%00', '%zz', 'x'.repeat(3000)]) {
      expect(await send(eventBody(), signed(eventBody()), { name })).toMatchObject(problem(404, 'not_found'))
    }
    expect((await send(eventBody(), signed(eventBody()), { name: 'SHOP' })).status).toBe(202)
  })

  test('an address outside allowIps is 403', async () => {
    const outside = await open({ source: { allowIps: ['192.0.2.0/24'] } })
    expect(await outside.post()).toMatchObject(problem(403, 'ip_not_allowed'))
    const inside = await open({ source: { allowIps: ['192.0.2.0/24', ' 127.0.0.1 '] } })
    expect((await inside.post()).status).toBe(202)
    expect((await inside.send(eventBody())).status).toBe(401)
  })
})
