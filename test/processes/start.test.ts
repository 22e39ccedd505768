import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { networkInterfaces } from 'node:os'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { freshDatabase, onPostgres, temporaryFolder } from '../support/databases.js'
import { openHarness } from '../support/harness.js'
import { runCli, startCli } from '../support/processes.js'
import { serveOnLoopback, startReceiver } from '../support/receiver.js'
import { startServer } from './support.js'

/** The one line with which the server refused to start. */
async function refusal(flags, options) {
  const { message } = await startServer(flags, options).catch((error) => error)
  expect(message).toMatch(/^hookwell serve ended with 1: hookwell: [^\n]+$/)
  return message
}

test('a corrupt file is named, and left as it was', async () => {
  const { db, hooks } = await openHarness('sqlite')
  await hooks.close()
  for (const from of [0, 100]) {
    const damaged = `${db}.${from}`
    const bytes = readFileSync(db).fill('damage', from)
    writeFileSync(damaged, bytes)
    expect(await refusal({ db: damaged })).toMatch(
      new RegExp(`hookwell.db.${from}: .*(not a database|malformed)`),
    )
    expect(readFileSync(damaged).equals(bytes)).toBe(true)
  }
})

test('a missing folder is named', async () => {
  const db = join(temporaryFolder(), 'absent', 'hookwell.db')
  expect(await refusal({ db })).toMatch(/absent.hookwell\.db: .*does not exist/)
})

test('a wrong encryption key is explained, and not printed', async () => {
  const { db } = await openHarness('sqlite')
  const message = await refusal({ db, 'encryption-key': 'hunter2'.repeat(5) })
  expect(message).toContain('The encryption key is not the one that this database uses')
  expect(message).not.toContain('hunter2')
})

test('a port in use is named, with the way out', async () => {
  const { port } = new URL(await serveOnLoopback(() => {}))
  expect(await refusal({ port })).toMatch(new RegExp(`127.0.0.1:${port} is already in use.*--port`))
})

test('a bad address is refused before any file is made, and --dev keeps to loopback', async () => {
  const folder = temporaryFolder()
  const db = join(folder, 'hookwell.db')
  expect(await refusal({ db, port: 'http' })).toContain('--port (HOOKWELL_PORT): ')
  const env = { HOOKWELL_HOST: '0.0.0.0' }
  expect(await refusal({ db, dev: true }, { env })).toContain(
    '--host (HOOKWELL_HOST): must be a loopback address',
  )
  expect(readdirSync(folder)).toEqual([])
})

test.each([
  ['postgres://u:pa#hunter2@127.0.0.1/app', 'percent-encode'],
  ['host=127.0.0.1 user=u password=hunter2', 'write postgres://'],
])('the database %s is refused in one line, and no file is made', async (db, advice) => {
  const cwd = temporaryFolder()
  const message = await refusal({ db }, { cwd })
  expect(message).toMatch(new RegExp(`--db \\(HOOKWELL_DB\\): .*${advice}`))
  expect(message).not.toContain('hunter2')
  expect(readdirSync(cwd)).toEqual([])
})

test.each(
  ['serve', 'migrate'].flatMap((command) => [
    [[command, '--db='], {}],
    [[command], { HOOKWELL_DB: '' }],
    [[command], { HOOKWELL_DB_FILE: '' }],
  ]),
)('%j with %j is refused, and no file is made', async (args, env) => {
  const cwd = temporaryFolder()
  expect(await runCli(args, { cwd, env })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('--db (HOOKWELL_DB): is given but has no value'),
  })
  expect(readdirSync(cwd)).toEqual([])
})

test("a Kubernetes Service's HOOKWELL_PORT and HTTPS_PROXY are each ignored with a note", async () => {
  const env = {
    HOOKWELL_PORT: 'tcp://10.0.0.1:1234',
    HOOKWELL_SERVICE_PORT: '1234',
    HTTPS_PROXY: 'http://u:hunter2@127.0.0.1:1',
  }
  // The notes come before the port is opened, so they are there even if the default port is taken.
  const server = startCli(['serve', '--db=:memory:'], { env })
  expect(JSON.parse((await server.printed(/ignored HOOKWELL_PORT/))[0])).toMatchObject({ port: 8787 })
  expect((await server.printed(/HTTPS_PROXY is ignored/))[0]).not.toContain('hunter2')
})

const hasIpv6 = Object.values(networkInterfaces())
  .flat()
  .some(({ address }) => address === '::1')

test.skipIf(!hasIpv6)('an IPv6 host may be given in brackets', async () => {
  const { api, url } = await startServer({ host: '[::1]', dev: true })
  expect(url).toContain('http://[::1]:')
  expect((await api('GET', '/healthz')).status).toBe(200)
})

test('with migrate off, an empty database is left to hookwell migrate', async () => {
  expect(await refusal({ migrate: false })).toContain('hookwell migrate')
})

onPostgres('starting', (kind) => {
  test('a missing key is named by its flag', async () => {
    const db = await freshDatabase(kind)
    expect(await refusal({ db, 'api-key': '' })).toContain(
      '--api-key (HOOKWELL_API_KEY): is required with PostgreSQL',
    )
  })
})

test('an api process only stores, a worker delivers, and they share the generated keys', async () => {
  const flags = {
    db: await freshDatabase('sqlite'),
    'encryption-key': '',
    'allow-http': true,
    'allow-networks': '127.0.0.1',
  }
  const { api, url } = await startServer({ ...flags, roles: 'api' })
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:/)
  const receiver = await startReceiver()
  await api('POST', '/v1/endpoints', { tenant: 'acme', url: receiver.url })
  const { id } = (await api('POST', '/v1/events', { tenant: 'acme', type: 't', data: 1 })).body
  expect((await api('GET', '/readyz')).status).toBe(200)

  const worker = await startServer({ ...flags, roles: 'worker' })
  await receiver.received(1)
  expect(receiver.ids()).toEqual([id])
  await expect
    .poll(async () => (await worker.api('GET', '/metrics')).text, { timeout: 30_000 })
    .toContain('hookwell_attempts_total{')
  expect((await api('GET', '/metrics')).text).not.toContain('hookwell_attempts_total{')
})
