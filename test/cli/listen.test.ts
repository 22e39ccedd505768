import { once } from 'node:events'
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { json } from 'node:stream/consumers'
import pg from 'pg'
import { expect, onTestFinished, test } from 'vitest'
import { buildEvent } from '../../src/events/build-event.js'
import { createHookwellServer } from '../../src/server/index.js'
import { sourceOwner } from '../../src/values/owner.js'
import { onEachDatabase, onPostgres } from '../support/databases.js'
import { hang, serveOnLoopback, startReceiver } from '../support/receiver.js'
import { openLaptop, openServer } from './support.js'

const eventsFor = ({ engine }, count) =>
  Array.from({ length: count }, (_, n) =>
    buildEvent(engine.context, sourceOwner('shop'), { type: 'tick', data: n }),
  )

async function store(laptop, count) {
  const events = eventsFor(laptop, count)
  await laptop.engine.context.writer.write(events)
  return events.map(({ id }) => id)
}

const stateFile = (cwd) =>
  join(
    cwd,
    '.hookwell',
    readdirSync(join(cwd, '.hookwell')).find((name) => name.endsWith('.json')),
  )

onEachDatabase('listen', (kind) => {
  test('starts from now, and after a stop catches up on several pages with the same secret', async () => {
    const laptop = await openLaptop(kind)
    await store(laptop, 1)
    const first = await laptop.listen()
    const live = await store(laptop, 2)
    await first.forwarded(2)
    expect(await first.stop('SIGINT')).toBe(0)

    const missed = await store(laptop, 230)
    const second = await laptop.listen()
    await second.forwarded(230)
    expect(laptop.app.ids()).toEqual([...live, ...missed])
    expect(second.secret).toBe(first.secret)
  })

  test('a position is refused if it is ahead, as after a restore, and kept if its event is deleted', async () => {
    const laptop = await openLaptop(kind)
    const read = (cursor) => laptop.engine.context.store.readFeed(sourceOwner('shop'), cursor, 10)
    const [id] = await store(laptop, 1)
    const { cursor } = await read()
    await laptop.hooks.events.delete(id, { force: true })
    expect((await read(cursor)).ids).toEqual([])
    const ahead = kind === 'sqlite' ? '2' : '4000000000:4000000000:'
    await expect(read(ahead)).rejects.toThrow('cursor: is not a cursor from this database')
  })

  test('killed in the middle of a page, repeats only the event that had no answer', async () => {
    const laptop = await openLaptop(kind)
    const { app } = laptop
    app.answer = () => (app.requests.length === 3 ? hang() : 200)
    const first = await laptop.listen()
    const ids = await store(laptop, 5)
    await app.received(3)
    await first.stop('SIGKILL')

    await (await laptop.listen()).forwarded(3)
    expect(app.ids()).toEqual([...ids.slice(0, 3), ...ids.slice(2)])
  })
})

onPostgres('listen', () => {
  test('misses nothing over restarts when publishers commit out of order', async () => {
    const laptop = await openLaptop('postgres')
    async function holdOpen(count) {
      const tx = new pg.Client(laptop.db).on('error', () => {})
      await tx.connect()
      onTestFinished(() => tx.end())
      await tx.query('begin')
      const events = eventsFor(laptop, count)
      await laptop.engine.context.store.insertEventsIn(tx, events)
      return { ids: events.map(({ id }) => id), commit: () => tx.query('commit') }
    }

    const slowest = await holdOpen(1)
    const first = await laptop.listen()
    const slow = await holdOpen(120)
    const quick = await store(laptop, 3)
    await first.forwarded(3)
    await first.stop('SIGTERM')
    expect(laptop.app.ids()).toEqual(quick)

    const later = await store(laptop, 3)
    await slow.commit()
    // The earliest transaction of all commits between two pages.
    laptop.app.answer = async () => {
      if (laptop.app.requests.length === 50) await slowest.commit()
      return 200
    }
    await (await laptop.listen()).forwarded(124)
    const all = [...slowest.ids, ...slow.ids, ...quick, ...later]
    expect(new Set(laptop.app.ids())).toEqual(new Set(all))
  })
})

test('waits for an app that is down or starting, and reports an error answer without repeating it', async () => {
  const laptop = await openLaptop()
  const statuses = [503, 500, 200]
  const seen = []
  const app = createServer(async (request, response) => {
    seen.push((await json(request)).id)
    response.writeHead(statuses.shift()).end()
  })
  onTestFinished(() => void app.close())
  // It keeps its port and drops every connection, as an app that is restarting does.
  const drop = (socket) => socket.destroy()
  await once(app.on('connection', drop).listen(0, '127.0.0.1'), 'listening')

  const listener = await laptop.listen([], { to: `127.0.0.1:${app.address().port}` })
  const [a, b] = await store(laptop, 2)
  await listener.printed(/^Waiting\. Cannot reach/)
  app.off('connection', drop)
  const lines = await listener.forwarded(2)
  expect(lines.map((line) => JSON.parse(line))).toMatchObject([
    { id: a, status: 500 },
    { id: b, status: 200 },
  ])
  expect(seen).toEqual([a, a, b])
})

test('waits while offline, and takes no login page for a feed, a body or a deletion', async () => {
  const laptop = await openLaptop()
  const real = createHookwellServer(laptop.hooks).listener
  const page = (status) => (response) => response.writeHead(status).end('<h1>Log in</h1>')
  const faults = { feed: [], body: [] }
  const url = await serveOnLoopback((request, response) => {
    const fault = faults[/feed|body/.exec(request.url)?.[0]]?.shift()
    return fault ? fault(response) : real(request, response)
  })
  const listener = await laptop.listen([], { url })
  faults.feed.push((response) => response.destroy(), page(200))
  faults.body.push(page(200), page(404))
  const [id] = await store(laptop, 1)
  await listener.forwarded(1)
  expect(faults.body).toEqual([])
  expect(laptop.app.requests.map((request) => request.json().id)).toEqual([id])
})

test('skips an event that was deleted before its turn', async () => {
  const laptop = await openLaptop()
  const events = eventsFor(laptop, 3)
  const [a, b, c] = events.map(({ id }) => id)
  laptop.app.answer = async (request) => {
    if (request.json().id === a) await laptop.hooks.events.delete(b)
    return 200
  }
  const listener = await laptop.listen()
  await laptop.engine.context.writer.write(events)
  await listener.forwarded(2)
  expect(laptop.app.ids()).toEqual([a, c])
  await listener.printed(new RegExp(`Skipped ${b}`))
})

test("--types filters, and the server's own deliveries stay as they were", async () => {
  const laptop = await openLaptop()
  const production = await startReceiver()
  await laptop.hooks.endpoints.create({ source: 'shop', url: production.url })
  const listener = await laptop.listen(['--types', ' invoice.*, charge.failed,'])
  for (const type of ['charge.succeeded', 'invoice.paid', 'charge.failed'])
    await laptop.receive({ id: type, type })
  await listener.forwarded(2)
  expect(laptop.app.requests.map((request) => request.json().type)).toEqual(['invoice.paid', 'charge.failed'])
  const { data } = await laptop.hooks.deliveries.list()
  expect(data).toMatchObject(Array(3).fill({ status: 'pending', attemptCount: 0 }))
})

test('--event posts one old event, leaves the position alone, and exits by the answer', async () => {
  const laptop = await openLaptop()
  const [id] = await store(laptop, 1)
  const listener = await laptop.listen()
  await listener.stop()
  const saved = readFileSync(stateFile(laptop.cwd), 'utf8')

  const posted = await laptop.runListen(['--event', ` ${id} `])
  expect(posted).toMatchObject({ code: 0, stdout: expect.stringContaining(listener.secret) })
  laptop.app.answer = { status: 503, body: 'not now' }
  expect(await laptop.runListen(['--event', id])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('not now'),
  })
  const foreign = await laptop.runListen(['--event', await laptop.publish()])
  expect(foreign).toMatchObject({ code: 1, stderr: expect.stringContaining('did not come from') })
  expect(laptop.app.ids()).toEqual([id, id])
  expect(readFileSync(stateFile(laptop.cwd), 'utf8')).toBe(saved)
})

test('its state is private, ignored by git, its own for each target, and never silently reset', async () => {
  const laptop = await openLaptop()
  const first = await laptop.listen()
  await first.stop()
  const path = stateFile(laptop.cwd)
  expect(statSync(path).mode & 0o777).toBe(0o600)
  expect(readFileSync(join(laptop.cwd, '.hookwell/.gitignore'), 'utf8')).toBe('*\n')
  const other = await laptop.listen([], { to: `${laptop.app.url}/other` })
  await other.stop()
  expect(other.secret).not.toBe(first.secret)

  const saved = JSON.parse(readFileSync(path, 'utf8'))
  for (const text of ['{', JSON.stringify({ ...saved, cursor: 'from:another:database' })]) {
    writeFileSync(path, text)
    expect(await laptop.runListen([])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('to start from now'),
    })
  }

  writeFileSync(
    path,
    JSON.stringify({ ...saved, cursor: '999', sourceCreatedAt: '2020-01-01T00:00:00.000Z' }),
  )
  const anew = await laptop.listen()
  await anew.printed(/created anew/)
  const ids = await store(laptop, 1)
  await anew.forwarded(1)
  expect(laptop.app.ids()).toEqual(ids)
})

test.each([
  [['--source', 'nope'], 'There is no source'],
  [['--read-key', 'wrong'], 'not valid'],
  [['--types', 'in*ce'], '--types: a wildcard'],
  [['--forward-to', 'ftp://localhost'], '--forward-to: must be a URL'],
])('%j ends it at once with the cause', async (args, cause) => {
  const laptop = await openLaptop()
  expect(await laptop.runListen(args)).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) })
})

test.each(['github', 'paddle'])(
  '--event says when an app takes a %s copy as a duplicate',
  async (provider) => {
    const laptop = await openLaptop('sqlite', { provider })
    await laptop.receive({ event_id: 'e1' }, { type: 'push' })
    const [{ id }] = (await laptop.hooks.events.list({ source: 'shop' })).data
    const app = await openServer('sqlite', { clock: null })
    const run = (...args) => laptop.runListen(['--event', id, ...args], { to: `${app.url}/in/shop` })
    const [, secret] = /stays the same: (\S+)/.exec((await run()).stdout)
    await app.hooks.sources.put('shop', { provider, secrets: [secret] })

    expect(await run()).toMatchObject({ code: 0, stdout: expect.not.stringContaining('duplicate') })
    expect((await run()).stdout).toContain('took this as a duplicate, so no handler ran')
    expect((await run('--json')).stdout).toContain('"duplicate":true')
  },
)
