import { randomBytes } from 'node:crypto'
import { expect, onTestFinished, test } from 'vitest'
import { rawJson } from '../../../src/index.js'
import { connectClient } from '../../support/callers.js'
import { onPostgres, postgresUrl, runSql } from '../../support/databases.js'
import { openHarness } from '../../support/harness.js'
import { startReceiver } from '../../support/receiver.js'

const BASE = { tenant: 'acme', type: 'order.paid', data: '{}', occurredAt: '2026-03-01T12:00:00Z' }
const nested = (levels) => '['.repeat(levels) + ']'.repeat(levels)
const asText = { data: undefined, body: '<a>é\r\n</a>', contentType: 'application/xml' }
const inDays = (days) => new Date(Date.now() + days * 86_400_000).toISOString()
const TRACE = `00-${'a'.repeat(32)}-${'b'.repeat(16)}-01`

const ACCEPTED = [
  {},
  { data: ' {"b": 9007199254740993, "a":1.10, "b":"\\u0000\\ud800 é😀"}\n' },
  { data: 'null' },
  { data: nested(100) },
  { data: JSON.stringify(Array(300).fill({ text: '[[{\\"[' })) },
  { data: JSON.stringify('é'.repeat(4999)) },
  { tenant: '\u00a0acme\n', type: ' order."é\\😀%s\u2028x\t', subject: ' 8841 ' },
  { type: 'é'.repeat(256) },
  { type: '😀'.repeat(256) },
  { type: 'refund.made' },
  { apiVersion: ' 2027-"02" ' },
  { occurredAt: ' 2026-03-01t12:00:00.9999999+05:30\n' },
  { occurredAt: '2026-03-01 12:00:00.5z' },
  { occurredAt: '9999-12-30T23:59:59.001Z' },
  { occurredAt: '1970-01-01T00:00:00Z' },
  asText,
  { ...asText, data: 'null' },
  ...[[], ['eu'], [' us\n', 'e"u', 'us'], ['😀'.repeat(128)], null].map((channels) => ({ channels })),
  ...['2020-01-01T00:00:00Z', inDays(1), ` ${inDays(365).toLowerCase()}\n`, null].map((deliverAt) => ({
    deliverAt,
  })),
  { subject: '8841', channels: ['eu'], deliverAt: inDays(1) },
  ...[TRACE, ` ${TRACE.toUpperCase()}\n`, TRACE.replaceAll('a', '0'), 'unreadable'].map((traceparent) => ({
    traceparent,
  })),
  { ...asText, body: '', contentType: '\ttext/plain; charset=utf-8\n' },
]

const REFUSED = [
  ...[undefined, ' ', 'a\nb', 'x'.repeat(257)].flatMap((value) => [{ tenant: value }, { type: value }]),
  ...['', 'a\u0085b'].map((key) => ({ key })),
  ...['', 5].flatMap((value) => [{ subject: value }, { apiVersion: value }]),
  ...[
    'yesterday',
    '2026-03-01',
    '2026-03-01T12:00:00',
    '2026-03-01T12:00Z',
    '2026-02-30T12:00:00Z',
    '2026-03-01T24:00:00Z',
    '2026-03-01T23:59:60Z',
    '1969-12-31T23:59:59Z',
  ].map((occurredAt) => ({ occurredAt })),
  { data: undefined },
  { data: nested(101) },
  { data: JSON.stringify('é'.repeat(5000)) },
  { ...asText, body: 'x'.repeat(10_001) },
  { ...asText, data: '{}' },
  { ...asText, contentType: undefined },
  { ...asText, contentType: 'xml' },
  { ...asText, apiVersion: 'v1' },
  { contentType: 'text/plain' },
  ...['eu', {}, Array(11).fill('eu'), ['eu', ''], [5], [null], ['a\nb'], ['x'.repeat(129)]].map(
    (channels) => ({ channels }),
  ),
  ...['tomorrow', 5, inDays(367)].map((deliverAt) => ({ deliverAt })),
  { traceparent: 5 },
  { subjet: 'misspelt' },
]

async function bothWays(settings = {}) {
  const harness = await openHarness('postgres', { maxPayloadBytes: 10_000, clock: null, ...settings })
  const client = await connectClient(harness.db)
  await client.query(`set timezone = 'Asia/Kathmandu'; set datestyle = 'German, DMY'`)
  return {
    ...harness,
    client,
    byLibrary: async ({ data, ...rest }) =>
      (await harness.hooks.publish({ ...rest, data: data && rawJson(data) })).id,
    async bySql({ tenant, type, data, key, ...options }) {
      const values = [tenant, type, data, key, options]
      return (await client.query('select hookwell.publish($1, $2, $3, $4, $5) as id', values)).rows[0].id
    },
  }
}

onPostgres('hookwell.publish', () => {
  test.each([undefined, '2026-01'])('stores what the library stores (apiVersion: %s)', async (apiVersion) => {
    const { hooks, client, byLibrary, bySql } = await bothWays({ apiVersion })
    for (const types of [undefined, ['order.*'], ['refund.made', 'order']])
      await hooks.endpoints.create({ tenant: 'acme', url: 'http://127.0.0.1:1/', types })
    for (const fields of [{ channels: ['eu', 'e"u'] }, { channels: ['us'] }, { orderBy: 'subject' }])
      await hooks.endpoints.create({ tenant: 'acme', url: 'http://127.0.0.1:1/', ...fields })
    async function stored(id) {
      const { rows } = await client.query(
        `select *, metadata::jsonb as metadata, array(
          select concat_ws(' ', endpoint, state, order_key, case when state = 4 then due_at end)
          from hookwell.queue where event_id = id order by endpoint) as deliveries
        from hookwell.events where id = $1`,
        [id],
      )
      expect(id).toMatch(/^evt_[0-9a-f]{32}$/)
      return { ...rows[0], id: '', body: rows[0].body.toString('latin1').replace(id, '') }
    }
    for (const fields of ACCEPTED) {
      const event = { ...BASE, ...fields }
      expect(await stored(await bySql(event))).toEqual(await stored(await byLibrary(event)))
    }
  })

  test('follows each setting as it was last given, whoever opens the database without it', async () => {
    const { hooks, db, client, bySql } = await bothWays({
      catalogue: 'strict',
      maxPayloadBytes: 2048,
      apiVersion: 'v1',
    })
    await hooks.eventTypes.put(BASE.type, {})
    const outcome = (fields) =>
      bySql({ ...BASE, ...fields }).then(
        () => 'taken',
        () => 'refused',
      )
    async function afterOpening(settings) {
      await (await openHarness('postgres', { db, ...settings })).hooks.close()
      const { rows } = await client.query('select body from hookwell.events where id = $1', [
        await bySql(BASE),
      ])
      const large = JSON.stringify('x'.repeat(5000))
      return [
        JSON.parse(rows[0].body).api_version,
        await outcome({ type: 'order.piad' }),
        await outcome({ data: large }),
      ]
    }
    expect(await afterOpening({})).toEqual(['v1', 'refused', 'refused'])
    expect(await afterOpening({ apiVersion: undefined, catalogue: undefined })).toEqual([
      'v1',
      'refused',
      'refused',
    ])
    expect(await afterOpening({ catalogue: 'off' })).toEqual(['v1', 'taken', 'refused'])
    expect(await afterOpening({ apiVersion: null })).toEqual([undefined, 'taken', 'refused'])
    expect(await afterOpening({ maxPayloadBytes: 262_144 })).toEqual([undefined, 'taken', 'taken'])

    await Promise.all(
      [{ apiVersion: 'v2' }, { catalogue: 'strict' }].map((given) =>
        openHarness('postgres', { db, ...given }),
      ),
    )
    expect(await afterOpening({})).toEqual(['v2', 'refused', 'taken'])
  })

  test('refuses what the library refuses, and names the same field', async () => {
    const { hooks, byLibrary, bySql } = await bothWays()
    for (const fields of REFUSED) {
      const event = { ...BASE, ...fields }
      const { code, field } = await byLibrary(event).catch((error) => error)
      await expect(bySql(event), JSON.stringify(fields).slice(0, 80)).rejects.toMatchObject({
        code: { invalid_input: '22023', too_large: '54000' }[code],
        message: expect.stringMatching(`^${field}: `),
      })
    }
    expect((await hooks.events.list()).data).toEqual([])
  })

  test('shares its keys with the library, exactly as they are written', async () => {
    const { byLibrary, bySql } = await bothWays()
    const first = await bySql({ ...BASE, key: 'k' })
    expect(await byLibrary({ ...BASE, key: 'k' })).toBe(first)
    const second = await byLibrary({ ...BASE, key: ' k' })
    expect(second).not.toBe(first)
    expect(await bySql({ ...BASE, key: ' k' })).toBe(second)
  })

  test("delivers a committed transaction's events in order, and none of a rolled-back one", async () => {
    const { hooks, client, drain } = await bothWays()
    const receiver = await startReceiver()
    await hooks.endpoints.create({ tenant: 'acme', url: receiver.url, ordered: true })
    const five = `select hookwell.publish('acme', 'order.paid', to_json(n)) from generate_series(1, 5) as n`
    await client.query(`begin; ${five}; rollback; begin; ${five}; commit`)
    await drain()
    const sent = receiver.requests.map((request) => request.json())
    expect(sent.map(({ data }) => data)).toEqual([1, 2, 3, 4, 5])
    expect(sent[0].created).toBe((await hooks.events.get(sent[0].id)).createdAt)
  })

  test('needs two grants, which open no table', async () => {
    const role = `app_${randomBytes(6).toString('hex')}`
    await runSql(postgresUrl, `create role ${role}`)
    onTestFinished(() => runSql(postgresUrl, `drop role ${role}`))
    const { hooks, client, db, bySql } = await bothWays()
    onTestFinished(() => runSql(db, `drop owned by ${role}`))
    await client.query(`grant usage on schema hookwell to ${role}; set role ${role}`)
    await expect(bySql(BASE)).rejects.toMatchObject({ code: '42501' })
    await runSql(db, `grant execute on function hookwell.publish to ${role}`)
    expect(await hooks.events.get(await bySql(BASE))).toMatchObject({ tenant: 'acme' })
    await expect(client.query('select from hookwell.events')).rejects.toMatchObject({ code: '42501' })
  })
})
