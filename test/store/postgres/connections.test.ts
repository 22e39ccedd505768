import { once } from 'node:events'
import { createServer } from 'node:net'
import pg from 'pg'
import { expect, onTestFinished, test, vi } from 'vitest'
import { MAX_BACKGROUND_WAITERS, MAX_WAITERS } from '../../../src/store/faults.js'
import { Connections } from '../../../src/store/postgres/connections.js'
import { eventually } from '../../support/callers.js'
import { freshDatabase, onPostgres, postgresUrl, runSql } from '../../support/databases.js'
import { pgbouncer, throughPgBouncer } from '../../support/pgbouncer.js'

const BACKGROUND = { background: true }

function connect(db) {
  const connections = new Connections(db)
  onTestFinished(() => connections.close())
  return connections
}

function poolOf(max, connectionString = postgresUrl) {
  const pool = new pg.Pool({ connectionString, max })
  onTestFinished(() => pool.on('error', () => {}).end())
  return pool
}

/** Work that keeps its connection until `release`. */
function holder() {
  const held = { started: 0, release: () => {} }
  const released = new Promise((resolve) => Object.assign(held, { release: resolve }))
  onTestFinished(() => held.release())
  return Object.assign(held, {
    work() {
      held.started++
      return released
    },
  })
}

test('a session that is ended just as it opens is an outage, and does not end the process', async () => {
  const message = (type, body) => `${type}\0\0\0${String.fromCharCode(body.length + 4)}${body}`
  const [loggedIn, ready] = [message('R', '\0\0\0\0'), message('Z', 'I')]
  const terminated = message('E', 'SFATAL\0C57P01\0Mterminating connection\0\0')
  const server = createServer((socket) =>
    socket.once('data', () => socket.end(loggedIn + ready + terminated)),
  )
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close())
  const url = `postgres://user@127.0.0.1:${server.address().port}/db`
  for (const db of [url, poolOf(1, url)])
    await expect(connect(db).use(5000, (query) => query('select 1'))).rejects.toMatchObject({
      code: 'unavailable',
    })
})

async function urlOfServer(onSocket) {
  const server = createServer((socket) => onSocket(socket.on('error', () => {})))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close())
  return `postgres://user:hunter2@127.0.0.1:${server.address().port}/db`
}

test.each([
  ['a plain password', '\0\0\0\x03'],
  ['an MD5 hash', '\0\0\0\x05salt'],
  ['SCRAM with no binding', '\0\0\0\x0aSCRAM-SHA-256\0\0'],
])('with channel_binding=require, a server that asks for %s is sent nothing', async (_, request) => {
  const answers = []
  const url = await urlOfServer((socket) =>
    socket.once('data', () => {
      const heard = []
      socket.on('data', (bytes) => heard.push(bytes))
      answers.push(once(socket, 'close').then(() => heard))
      socket.write(`R\0\0\0${String.fromCharCode(request.length + 4)}${request}`)
    }),
  )
  const connections = connect(`${url}?channel_binding=require`)
  await expect(connections.use(10_000, async () => {})).rejects.toThrow('cannot be bound')
  await expect(connections.createClient().connect()).rejects.toThrow('cannot be bound')
  expect(await Promise.all(answers)).toEqual([[], []])
})

test.each([
  ['?connect_timeout=1', 1000],
  ['?connect_timeout=8', 8000],
  ['?connect_timeout=0', 600_000],
  ['', 5000],
])('with "%s", a port that never answers is given %i ms', async (query, ms) => {
  const url = await urlOfServer((socket) => socket.resume())
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
  onTestFinished(() => vi.useRealTimers())
  const gaveUp = vi.fn()
  const trying = connect(url + query)
    .use(3_600_000, async () => {})
    .catch(gaveUp)
  await vi.advanceTimersByTimeAsync(ms - 1)
  for (const _ of [1, 2]) await new Promise(setImmediate)
  expect(gaveUp).not.toHaveBeenCalled()
  await vi.advanceTimersByTimeAsync(1)
  await trying
  expect(gaveUp.mock.calls[0][0].message).toContain('timeout')
})

onPostgres('connections', () => {
  const WAYS = {
    'a URL': (db) => db,
    "the user's pool": (db) => poolOf(1, db),
    ...(pgbouncer && { PgBouncer: (db) => throughPgBouncer(db, 1) }),
  }

  test.each(Object.keys(WAYS))('through %s, a statement is cancelled at its deadline', async (way) => {
    const db = await freshDatabase('postgres')
    await runSql(db, 'create table marks ()')
    const connections = connect(await WAYS[way](db))
    await connections.use(10_000, (query) => query('select'))
    let ending = {}
    const abandoned = connections.use(500, async (query) => {
      ending = await query('select pg_sleep(600)').catch((error) => error)
      await query('insert into marks default values')
    })
    await expect(abandoned).rejects.toMatchObject({ code: 'unavailable' })
    await eventually(() =>
      runSql(
        db,
        "select from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'",
      ),
    ).toEqual([])
    expect(await connections.use(10_000, (query) => query('select from marks'))).toEqual([])
    expect(ending).toBeInstanceOf(Error)
  })

  test.each([
    [20, 3],
    [10, 3],
    [6, 2],
    [2, 1],
  ])('of a pool of %i, reports hold %i', async (size, share) => {
    const pool = poolOf(size)
    const connections = connect(pool)
    const reports = holder()
    const all = Array.from({ length: 30 }, () => connections.use(30_000, reports.work, BACKGROUND))
    await eventually(() => reports.started).toBe(share)
    expect(await connections.use(10_000, (query) => query('select 1 as one'))).toEqual([{ one: 1 }])
    await expect(connections.use(1, reports.work, BACKGROUND)).rejects.toThrow('no answer within')
    expect([reports.started, pool.totalCount]).toEqual([share, share + 1])
    reports.release()
    await Promise.all(all)
    expect(reports.started).toBe(30)
  })

  test.each([
    [MAX_WAITERS, {}],
    [MAX_BACKGROUND_WAITERS, BACKGROUND],
  ])('past %i waiters with %j, a caller is refused at once', async (limit, options) => {
    const connections = connect(poolOf(1))
    const held = holder()
    const use = () => connections.use(60_000, held.work, options)
    const first = use()
    await eventually(() => held.started).toBe(1)
    const waiting = Array.from({ length: limit }, use)
    await expect(use()).rejects.toMatchObject({
      code: 'unavailable',
      message: expect.stringContaining('too many requests are waiting'),
    })
    held.release()
    await Promise.all([first, ...waiting])
    await use()
    expect(held.started).toBe(limit + 2)
  })
})

test("a user's pool that throws on connecting leaves no timer behind", async () => {
  vi.useFakeTimers()
  onTestFinished(() => vi.useRealTimers())
  const connections = connect(new pg.Pool({ connectionString: 'postgres://u:pa#ss@127.0.0.1/app' }))
  await expect(connections.use(600_000, async () => {})).rejects.toThrow('Invalid URL')
  expect(vi.getTimerCount()).toBe(0)
})
