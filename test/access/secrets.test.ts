import { existsSync, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { callOf, openServer, operationsOf } from '../server/support.js'
import { createAuthority, serverTls, startTlsReceiver } from '../support/certificates.js'
import { onEachDatabase, runSql } from '../support/databases.js'
import { KEYS, openHarness } from '../support/harness.js'
import { startOAuthServer } from '../support/oauth-server.js'

const marker = (field) => `MARKER-${field}-0123456789-0123456789`

/** Every byte that is stored: SQLite's files, or each row of each PostgreSQL table. */
async function everythingStored(db) {
  if (!db.startsWith('postgres'))
    return [db, `${db}-wal`]
      .filter(existsSync)
      .map((path) => readFileSync(path, 'latin1'))
      .join()
  const tables = await runSql(db, "select tablename from pg_tables where schemaname = 'hookwell'")
  const dump = []
  for (const { tablename } of tables) dump.push(...(await runSql(db, `select * from hookwell.${tablename}`)))
  return dump.map((row) => Object.values(row).join()).join()
}

onEachDatabase('secrets', (kind) => {
  test('none is in a reply, a log line, an audit entry, an error or the database, and all survive a change of key', async () => {
    const errors = []
    const server = await openServer(kind, { logLevel: 'info', onError: (error) => errors.push(error.stack) })
    const { hooks, api, logs, db, clock, drain, publish } = server
    const authority = createAuthority()
    const tls = { ca: authority.ca, ...authority.client() }
    const oauth = await startOAuthServer({ clientSecret: marker('clientSecret'), tls: serverTls(authority) })
    // It quotes the token, as some servers do when they refuse one.
    const answer = ({ headers }) => ({ status: 503, body: headers.authorization.replace(/^Basic.*/, '') })
    const bank = await startTlsReceiver(authority, { clientCa: authority.ca, answer })

    const common = {
      tenant: 'acme',
      url: bank.url,
      tls,
      headers: { 'x-key': marker('header') },
      secret: marker('secret'),
    }
    const inputs = [
      { ...common, oauth: oauth.settings, signatures: ['ed25519'] },
      { ...common, oauth: { ...oauth.settings, clientSecret: marker('wrongClientSecret') } },
      { ...common, url: bank.url.replace('//', `//user:${marker('password')}@`) },
    ]
    const replies = []
    const call = async (...args) => replies[replies.push(await api(...args)) - 1]
    const endpoints = []
    for (const input of inputs) {
      const { secret, ...rest } = (await api('POST', '/v1/endpoints', input)).body
      expect(secret).toBe(input.secret)
      endpoints.push(rest.id)
      replies.push({ text: JSON.stringify(rest) })
    }
    const [endpoint] = endpoints
    await hooks.endpoints.rotateSecret(endpoint, { secret: marker('rotated') })
    expect((await api('POST', `/v1/endpoints/${endpoint}/reveal-secret`)).body).toEqual({
      secret: marker('rotated'),
    })
    await call('PUT', '/v1/sources/shop', {
      provider: 'meta',
      secrets: [marker('source')],
      verifyToken: marker('verifyToken'),
    })
    await call('PUT', '/v1/sources/stores', {
      provider: 'token',
      token: { header: 'x-token' },
      accounts: true,
      secrets: [marker('shared')],
    })
    await call('PUT', '/v1/sources/stores/accounts/one', { secrets: [marker('account')] })
    await call('PATCH', '/v1/sources/shop', { secrets: [marker('newSource')] })
    await call('PUT', '/v1/sources/plain', {
      provider: 'token',
      token: { header: 'x-token' },
      secrets: [marker('token')],
    })
    expect((await call('POST', '/in/plain', {}, { headers: { 'x-token': marker('token') } })).status).toBe(
      202,
    )
    expect(
      (await call('POST', '/in/plain', {}, { headers: { 'x-token': marker('wrongToken') } })).status,
    ).toBe(401)
    const svixLink = async (client) =>
      (
        await client(
          'POST',
          '/api/v1/auth/app-portal-access/acme',
          {},
          { headers: { 'idempotency-key': 'k' } },
        )
      ).body.token
    const made = [
      (await hooks.apiKeys.create({ name: 'key', role: 'admin' })).key,
      (await hooks.portalLinks.create({ tenant: 'acme' })).token,
      (await hooks.endpoints.create({ tenant: 'acme', kind: 'pull' })).secret,
      await svixLink(api),
    ]
    for (const key of [...made, `hwk_${marker('unknown')}`])
      await call('GET', '/v1/events', undefined, { key })

    for (const [field, mistake] of [
      ['tls.key', { tls: { ...tls, key: marker('notPem') } }],
      ['tls.key', { tls: { ...tls, cert: authority.client().cert } }],
      ['tls.cert', { tls: { cert: tls.cert + tls.key } }],
      [
        'oauth.tokenUrl',
        { oauth: { ...oauth.settings, tokenUrl: `https://id:${marker('inTokenUrl')}@127.0.0.1/` } },
      ],
      ['oauth.clientSecret', { oauth: { ...oauth.settings, clientSecret: `${marker('twoLines')}\nx` } }],
      ['headers.x-key', { headers: { 'x-key': `${marker('badHeader')}\nx` } }],
      ['url', { url: `ftp://user:${marker('badUrl')}@127.0.0.1/` }],
    ])
      expect((await call('PATCH', `/v1/endpoints/${endpoint}`, mistake)).body).toMatchObject({
        status: 400,
        field,
      })
    for (const proxy of [
      `socks5://user:${marker('proxy')}@127.0.0.1`,
      `http://user:${marker('proxy')}/x@127.0.0.1`,
    ]) {
      const refusal = await openHarness('sqlite', { db: ':memory:', proxy }).catch((error) => error)
      expect(refusal).toMatchObject({ code: 'invalid_config', field: 'proxy' })
      errors.push(refusal.stack)
    }

    const event = await publish()
    await drain()
    expect(bank.requests).toHaveLength(2)
    const reads = Object.keys((await operationsOf(api)).operations).filter((name) => name.startsWith('GET'))
    for (const each of endpoints) {
      const ids = { event, endpoint: each, delivery: (await server.deliveryOf(event, each)).id }
      for (const name of reads) await call(...callOf(name, ids))
      await call('POST', `/v1/endpoints/${each}/preview`, { event })
      expect(
        (await call('POST', `/v1/endpoints/${each}/test`, { force: true })).body.attempt.error,
      ).not.toBeNull()
    }
    for (const path of [
      '/v1/sources/stores/accounts',
      '/metrics',
      '/contract',
      '/internal/session',
      '/internal/feed?source=plain',
    ])
      await call('GET', path)

    const secrets = [
      'MARKER',
      tls.key.split('\n')[2],
      ...made,
      ...oauth.tokens,
      ...Object.values(KEYS),
      btoa(`user:${marker('password')}`),
    ]
    const places = {
      replies: replies.map(({ text }) => text).join(),
      logs: JSON.stringify(logs),
      errors: errors.join(),
      database: await everythingStored(db),
    }
    expect(places.database).toContain('endpoint.secret_revealed')
    for (const [place, content] of Object.entries(places))
      expect(
        secrets.filter((secret) => content.includes(secret)),
        place,
      ).toEqual([])

    await hooks.close()
    const newKey = marker('newEncryptionKey')
    await (await openHarness(kind, { db, clock, encryptionKey: [newKey, KEYS.encryptionKey] })).hooks.close()
    const after = await openHarness(kind, { db, clock, encryptionKey: newKey })
    bank.answer = ({ headers }) => (oauth.accepts(headers.authorization) && headers['x-key'] ? 200 : 401)
    await after.advance('2m')
    expect((await after.deliveryOf(event, endpoint)).status).toBe('succeeded')
    const signed = { method: 'POST', headers: { 'x-token': marker('account') }, body: '{}' }
    expect(
      (await after.hooks.receive('stores', new Request(bank.url, signed), { account: 'one' })).status,
    ).toBe(202)
    expect([made[3], await svixLink((await after.serve()).api)]).toEqual([
      expect.stringMatching(/^ptk_/),
      made[3],
    ])
    expect((await after.hooks.pull(made[2])).data).toMatchObject([{ id: event }])
  })
})
