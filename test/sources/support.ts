import { sign } from '../../src/signatures/index.js'
import { configFor, secret } from '../signatures/requests.js'
import { runSql } from '../support/databases.js'
import { openHarness } from '../support/harness.js'
import { serveOnLoopback } from '../support/receiver.js'

export { secret }

export const eventBody = (id = 'e1', type = 'order.paid') => JSON.stringify({ id, type })

/**
 * A harness with the source `shop`. `door` is `listener`, for real HTTP, or `receive`, for a Fetch request.
 */
export async function openSource(
  kind,
  { door = 'listener', provider = 'timestamped', source, ...options } = {},
) {
  const harness = await openHarness(kind, options)
  const { hooks, clock } = harness
  const config = { ...configFor(provider), ...source }
  await hooks.sources.put('shop', config)
  const origin = door === 'listener' ? await serveOnLoopback(hooks.listener) : 'https://hooks.example.com'

  async function send(body, headers = {}, { method = 'POST', name = 'shop', query = '' } = {}) {
    const request = new Request(`${origin}/in/${name}${query}`, { method, headers, body, duplex: 'half' })
    const response = await (door === 'listener'
      ? fetch(request)
      : hooks.receive(name, request, { ip: '127.0.0.1' }))
    const text = await response.text()
    const isJson = text !== '' && response.headers.get('content-type')?.includes('json')
    return {
      status: response.status,
      headers: response.headers,
      text,
      body: isJson ? JSON.parse(text) : undefined,
    }
  }
  const signed = (body, { skew = 0, ...fields } = {}) =>
    sign({
      provider,
      secret: configFor(provider).secrets[0],
      signature: config.signature,
      token: config.token,
      body,
      url: `${origin}/in/shop`,
      now: new Date(clock.now() + skew * 1000),
      ...fields,
    })

  return {
    ...harness,
    origin,
    send,
    signed,
    post: (body = eventBody(), { headers, ...fields } = {}) =>
      send(body, { ...signed(body, fields), ...headers }),
    /** Oldest first. */
    stored: async () => (await hooks.events.list({ source: 'shop', limit: 250 })).data.reverse(),
  }
}

/** Every row of every table, as text. */
export async function dumpDatabase(db) {
  const tables = await runSql(
    db,
    db.startsWith('postgres')
      ? "select 'hookwell.' || tablename as name from pg_tables where schemaname = 'hookwell'"
      : "select name from sqlite_master where type = 'table'",
  )
  const values = []
  for (const { name } of tables)
    values.push(...(await runSql(db, `select * from ${name}`)).flatMap(Object.values))
  return values.join('\n')
}
