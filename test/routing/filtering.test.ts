import { expect, test } from 'vitest'
import { sign } from '../../src/signatures/index.js'
import { createTestHookwell } from '../../src/testing/index.js'
import { connectClient, openSqliteFile, SHOP } from '../support/callers.js'
import { onEachDatabase, runSql } from '../support/databases.js'
import { openRouting, publishAll, script } from '../support/routing.js'
import { inTurn, refusal } from '../support/sending.js'

const EU = { 'data.region': 'eu' }
const from = (regions) => regions.split(' ').map((region) => ({ data: { region } }))

onEachDatabase('filters and channels', (kind) => {
  test('a rejected event is no failure and no success, and each attempt uses the filter as it is then', async () => {
    const { hooks, endpoint, receiver, send, advance, deliveryOf, fatesOf, now } = await openRouting(kind, {
      filter: EU,
      answer: 503,
    })
    const since = now()
    const [eu, us] = [await send(from('eu')[0]), await send(from('us')[0])]
    const text = await send({ data: undefined, body: 'region=eu', contentType: 'text/plain' })
    expect(await deliveryOf(us)).toMatchObject({ status: 'filtered', attempts: [], failedReason: null })
    expect((await hooks.endpoints.get(endpoint.id)).failingSince).not.toBeNull()
    expect(await hooks.stats()).toMatchObject({
      backlog: 1,
      deadLetters: 0,
      totals: { attempts: 1, succeeded: 0 },
    })
    expect((await hooks.deliveries.list({ status: 'filtered' })).data).toMatchObject([
      { eventId: text },
      { eventId: us },
    ])
    expect((await hooks.deliveries.list({ status: 'succeeded' })).data).toEqual([])

    receiver.answer = 200
    await hooks.endpoints.update(endpoint.id, { filter: { 'data.region': 'us' } })
    await advance('2m')
    expect(await deliveryOf(eu)).toMatchObject({ status: 'filtered', attempts: [{ statusCode: 503 }] })
    expect(await hooks.endpoints.replay(endpoint.id, { since })).toEqual({ queued: 0 })
    await hooks.endpoints.replay(endpoint.id, { since, include: 'missing' })
    const { id: trial } = await hooks.endpoints.test(endpoint.id)
    await advance('1s')
    expect(await fatesOf([eu, us, text, trial])).toEqual(['filtered', 'succeeded', 'filtered', 'succeeded'])
  })

  test('a batch leaves out what is rejected, even its leader, and on a retry too', async () => {
    const fields = {
      filter: { 'data.region': { $ne: 'us' } },
      batch: { size: 5, wait: '0s' },
      answer: inTurn(503, 503, 200),
    }
    const { hooks, endpoint, receiver, publishAll, drain, advance, fatesOf, deliveryOf } = await openRouting(
      kind,
      fields,
    )
    const ids = await publishAll(from('us uk us eu eu'))
    await drain()
    expect(await fatesOf(ids)).toEqual(['filtered', 'pending', 'filtered', 'pending', 'pending'])
    await hooks.endpoints.update(endpoint.id, { filter: EU })
    await advance('2m')
    await advance('6m')
    const members = receiver.requests.map((request) => request.json().map(({ id }) => ids.indexOf(id)))
    expect(members).toEqual([
      [1, 3, 4],
      [3, 4],
      [3, 4],
    ])
    expect(await fatesOf(ids)).toEqual(['filtered', 'filtered', 'filtered', 'succeeded', 'succeeded'])
    expect(await deliveryOf(ids[0])).toMatchObject({ batchId: null, attemptCount: 0 })
    expect(await deliveryOf(ids[4])).toMatchObject({ batchId: receiver.ids()[0], attemptCount: 3 })

    const none = await publishAll(from('us us'))
    await drain()
    expect([await fatesOf(none), receiver.requests.length]).toEqual([['filtered', 'filtered'], 3])
  })

  test.each([{}, { ordered: true }, { orderBy: 'subject' }])(
    'rejected events hold up no rate and no order: %j',
    async (fields) => {
      const { receiver, publishAll, drain, advance } = await openRouting(kind, {
        filter: EU,
        rateLimit: 0.1,
        ...fields,
      })
      const ids = await publishAll(
        from('us us us eu us us eu eu').map((event) => ({ ...event, subject: 'a' })),
      )
      await drain()
      expect(receiver.ids()).toEqual([ids[3]])
      await advance('10s')
      expect(receiver.ids()).toEqual([ids[3], ids[6]])
    },
  )

  test('channels choose the recipients, and a transaction of the caller carries every option', async () => {
    const { hooks, db, endpoint, addEndpoint, drain, advance, fateOf, inHours, serve, now } =
      await openRouting(kind, { channels: ['eu', 'uk'], orderBy: 'subject' })
    const since = now()
    const all = await addEndpoint()
    const { api } = await serve()
    const tx = kind === 'sqlite' ? openSqliteFile(db) : await connectClient(db)
    const ways = [
      async (event) => (await api('POST', '/v1/events', event)).body,
      (event) =>
        kind === 'sqlite'
          ? tx.transaction(() => hooks.publishSync(event, { tx })).immediate()
          : hooks.publish(event, { tx }),
    ]
    for (const publish of ways) {
      const event = { tenant: 'acme', type: 'order.paid', data: {}, subject: 'a', deliverAt: inHours(1) }
      const ids = []
      for (const channels of [['us', ' uk '], ['us'], ['EU'], undefined])
        ids.push((await publish({ ...event, channels })).id)
      expect(await hooks.events.get(ids[0])).toMatchObject({
        channels: ['us', 'uk'],
        deliverAt: event.deliverAt,
      })
      await drain()
      expect(await fateOf(ids[0], endpoint.id)).toBe('pending')
      await advance('1h')
      const fates = (to) => Promise.all(ids.map((id) => fateOf(id, to.id)))
      expect(await fates(endpoint)).toEqual(['succeeded', undefined, undefined, undefined])
      expect(await fates(all)).toEqual(Array(4).fill('succeeded'))
    }
    expect(await hooks.endpoints.replay(endpoint.id, { since, include: 'missing' })).toEqual({ queued: 0 })
  })

  test("a handler's filter reads the received JSON and headers", async () => {
    const { hooks, clock, drain, fatesOf } = await openRouting(kind)
    await hooks.sources.put('shop', SHOP)
    const handled = []
    const filter = { 'data.total': { $gte: 100 }, 'headers.content-type': { $startsWith: 'application/' } }
    hooks.handle({ source: 'shop', name: 'large', filter }, (event) => void handled.push(event.key))
    await drain()
    const ids = []
    for (const total of [99, 100]) {
      const body = JSON.stringify({ id: `order-${total}`, type: 'order.paid', total })
      const signature = sign({
        provider: SHOP.provider,
        secret: SHOP.secrets[0],
        body,
        now: new Date(clock.now()),
      })
      const headers = { 'content-type': 'application/json', ...signature }
      ids.push(
        (
          await (
            await hooks.receive('shop', new Request('http://localhost/', { method: 'POST', headers, body }))
          ).json()
        ).id,
      )
    }
    await drain()
    expect([handled, await fatesOf(ids)]).toEqual([['order-100'], ['filtered', 'succeeded']])
  })
})

test('bad settings are refused when they are saved, naming the place', async () => {
  const { hooks, endpoint, addEndpoint } = await openRouting('sqlite', { batch: { size: 2 } })
  const pull = { kind: 'pull', url: undefined }
  for (const [fields, place] of [
    [{ filter: { 'data.a': { $regex: 'x' } } }, /^filter.*\$regex/],
    [{ filter: { type: undefined } }, /^filter.type: must be JSON/],
    [{ filter: { type: /^order/ } }, /^filter.type: must be JSON/],
    [{ filter: /^order/ }, /^filter: must be an object/],
    [{ filter: new Map([['type', 'a']]) }, /^filter: must be an object/],
    [{ filter: { region: 'eu' } }, /^filter.*region/],
    [{ transform: 'function handler(webhook) {\n  return (\n}' }, /^transform.*line 3/],
    [{ transform: 'const other = 1' }, /^transform.*handler/],
    [{ channels: Array(11).fill('eu') }, /^channels/],
    [{ orderBy: 'subject', ordered: true }, /^orderBy/],
    [{ ...pull, batch: { size: 2 } }, /^batch/],
    [{ ...pull, transform: script('') }, /^transform/],
  ])
    await expect(addEndpoint(fields)).rejects.toThrow(place)
  for (const fields of [{ orderBy: 'subject' }, { transform: script('') }])
    await expect(hooks.endpoints.update(endpoint.id, fields)).rejects.toMatchObject(
      refusal(Object.keys(fields)[0]),
    )
})

test('a stored filter that could not be saved today still delivers, and blocks no other change', async () => {
  const { hooks, db, endpoint, send, fatesOf } = await openRouting('sqlite', { filter: { 'data.KEY': 1 } })
  await runSql(db, `update hookwell.endpoints set settings = replace(settings, 'KEY', 'a[0:2]')`)
  const updated = await hooks.endpoints.update(endpoint.id, { description: 'Orders' })
  expect(updated.filter).toEqual({ 'data.a[0:2]': 1 })
  const ids = [await send({ data: { 'a[0:2]': 1 } }), await send({ data: { a: [1] } })]
  expect(await fatesOf(ids)).toEqual(['succeeded', 'filtered'])
})

test('hookwell/testing filters, transforms, orders, waits, pulls and recovers', async ({
  onTestFinished,
}) => {
  const hooks = await createTestHookwell()
  onTestFinished(() => hooks.close())
  const transform = script(`webhook.method = 'PUT'; webhook.payload = webhook.payload.data`)
  const retry = { schedule: ['1m'] }
  await hooks.endpoints.create({
    tenant: 'acme',
    url: 'https://acme.example/',
    filter: EU,
    transform,
    orderBy: 'subject',
    retry,
  })
  const { secret } = await hooks.endpoints.create({ tenant: 'acme', kind: 'pull', channels: ['late'] })
  const deliverAt = new Date(Date.now() + 3_600_000).toISOString()
  const [late] = await publishAll(hooks, [
    { data: { region: 'eu', n: 3 }, deliverAt, channels: ['late'] },
    ...[1, 2].map((n) => ({ subject: 'a', data: { region: 'eu', n } })),
    ...from('us'),
  ])
  expect(hooks.published()[0]).toMatchObject({ deliverAt, channels: ['late'] })
  hooks.answerWith(503)
  await hooks.advance('30m')
  expect(await hooks.pull(secret)).toEqual({ data: [] })
  await hooks.advance('35m')
  hooks.answerWith(200)
  const task = await hooks.deliveries.redeliverAll({ status: 'failed', enable: true })
  await hooks.drain()
  expect(await hooks.tasks.get(task.id)).toMatchObject({ status: 'finished', done: 3 })
  const sent = hooks.sent().map((request) => request.method + request.json().n)
  expect(sent.slice(0, 6)).toEqual(['PUT1', 'PUT1', 'PUT2', 'PUT2', 'PUT3', 'PUT3'])
  expect(sent.slice(6).filter((name) => name !== 'PUT3')).toEqual(['PUT1', 'PUT2'])
  expect((await hooks.pull(secret)).data).toMatchObject([{ id: late, attempt: 1 }])
  await hooks.advance('2m')
  expect((await hooks.pull(secret)).data).toMatchObject([{ id: late, attempt: 2 }])
})
