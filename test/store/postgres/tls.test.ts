import { execFileSync } from 'node:child_process'
import { rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { Connections } from '../../../src/store/postgres/connections.js'
import { eventually } from '../../support/callers.js'
import { freshDatabase, postgresUrl, runSql } from '../../support/databases.js'
import { openHarness } from '../../support/harness.js'
import {
  findPostgres,
  freePort,
  startPostgres,
  unprivileged,
  unprivilegedFolder,
} from '../../support/postgres-cluster.js'
import { runCli } from '../../support/processes.js'

describe.skipIf(!postgresUrl || !findPostgres())('a server that requires TLS, with a private CA', () => {
  let folder = ''
  let cluster = { port: 0, url: '', destroy: async () => {} }
  const file = (name) => join(folder, name)
  const urlWith = (query, host = 'localhost', login = 'app:pa%23ss') =>
    `postgres://${login}@${host}:${cluster.port}/postgres?${query.replace('CA', file('ca.pem'))}`

  beforeAll(async () => {
    folder = unprivilegedFolder('hookwell-tls-')
    const certify = (name, rest) =>
      execFileSync(
        'openssl',
        `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=${name} -keyout ${name}.key -out ${name}.pem ${rest}`.split(
          ' ',
        ),
        { cwd: folder, stdio: 'pipe', ...unprivileged() },
      )
    certify('ca', '-days 2')
    certify('server', '-CA ca.pem -CAkey ca.key -addext subjectAltName=DNS:localhost')
    writeFileSync(
      file('hba.conf'),
      'host all postgres 127.0.0.1/32 trust\nhostssl all app 127.0.0.1/32 scram-sha-256\n',
    )
    cluster = await startPostgres({
      ssl: 'on',
      ssl_cert_file: file('server.pem'),
      ssl_key_file: file('server.key'),
      hba_file: file('hba.conf'),
    })
    await runSql(cluster.url, "create role app login superuser password 'pa#ss'")
  }, 60_000)
  afterAll(async () => {
    await cluster.destroy()
    rmSync(folder, { recursive: true, force: true })
  })

  function connect(url) {
    const connections = new Connections(url)
    onTestFinished(() => connections.close())
    return connections
  }
  const select = (connections, text) => connections.use(10_000, (query) => query(text))
  const IS_ENCRYPTED = 'select ssl from pg_stat_ssl where pid = pg_backend_pid()'

  test.each([
    ['sslmode=require&sslrootcert=CA', 'localhost'],
    ['sslmode=verify-full&sslrootcert=CA&channel_binding=require', 'localhost'],
    ['sslrootcert=CA&target_session_attrs=read-write&pgbouncer=true&schema=public', 'localhost'],
    ['sslmode=no-verify', '127.0.0.1'],
    ['uselibpqcompat=true&sslmode=require', '127.0.0.1'],
    ['uselibpqcompat=true&sslmode=verify-ca&sslrootcert=CA', '127.0.0.1'],
  ])('?%s connects to %s', async (query, host) => {
    expect(await select(connect(urlWith(query, host)), IS_ENCRYPTED)).toEqual([{ ssl: true }])
  })

  test.each([
    ['sslmode=require', 'localhost', 'Add sslrootcert='],
    ['sslmode=prefer', 'localhost', 'Add sslrootcert='],
    ['ssl=require', 'localhost', 'Add sslrootcert='],
    ['sslrootcert=system', 'localhost', 'Add sslrootcert='],
    ['sslrootcert=system&uselibpqcompat=true&sslmode=require', 'localhost', 'Add sslrootcert='],
    ['sslmode=require&sslrootcert=CA', '127.0.0.1', 'Use the host name that is in the certificate'],
    ['sslmode=verify-ca&sslrootcert=CA', '127.0.0.1', 'uselibpqcompat=true&sslmode=verify-ca'],
    ['', 'localhost', 'add sslmode=verify-full'],
    ['ssl=false', 'localhost', 'add sslmode=verify-full'],
    ['sslaccept=strict', 'localhost', 'Add sslrootcert='],
  ])('?%s to %s is refused with "%s"', async (query, host, advice) => {
    await expect(select(connect(urlWith(query, host)), 'select')).rejects.toMatchObject({
      code: 'invalid_config',
      message: expect.stringContaining(advice),
    })
  })

  test.each(['', 'sslrootcert=CA&'])(
    '?%schannel_binding=require refuses a login with no password',
    async (tls) => {
      const login = (binding) =>
        select(connect(urlWith(`${tls}channel_binding=${binding}`, 'localhost', 'postgres')), 'select')
      await expect(login('require')).rejects.toMatchObject({
        code: 'invalid_config',
        message: expect.stringContaining('cannot be bound'),
      })
      expect(await login('prefer')).toHaveLength(1)
    },
  )

  test('sslrootcert=system trusts what Node trusts, and a failed start is one line and ends the process', async () => {
    const migrate = (url, env) => runCli(['migrate', '--db', url], { env })
    const trusted = { NODE_EXTRA_CA_CERTS: file('ca.pem') }
    expect(await migrate(urlWith('sslmode=require&sslrootcert=system'), trusted)).toMatchObject({
      code: 0,
      stderr: '',
    })
    expect(await migrate(urlWith('sslmode=require', 'localhost', 'app'), trusted)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^hookwell: db: [^\n]*asks for a password[^\n]*$/),
    })
  })

  test('a statement is cancelled over TLS', async () => {
    const sleeping = connect(urlWith('sslrootcert=CA')).use(1000, (query) => query('select pg_sleep(600)'))
    await expect(sleeping).rejects.toThrow('no answer within')
    await eventually(() =>
      runSql(cluster.url, "select from pg_stat_activity where wait_event = 'PgSleep'"),
    ).toEqual([])
  })

  test('of several hosts, one that is down or read-only is passed over, also after a failover', async () => {
    const other = new URL(await freshDatabase('postgres'))
    const name = other.pathname.slice(1)
    const setReadOnly = async (server, value) => {
      await runSql(server, `alter database ${name} set default_transaction_read_only = ${value}`)
      await runSql(
        server,
        `select pg_terminate_backend(pid, 5000) from pg_stat_activity where datname = '${name}'`,
      )
    }
    await runSql(cluster.url, `create database ${name}`)
    await setReadOnly(cluster.url, 'on')
    const hosts = [`127.0.0.1:${await freePort()}`, `127.0.0.1:${cluster.port}`, other.host]
    const connections = connect(other.href.replace(other.host, hosts.join()))
    const port = async () => (await select(connections, 'select inet_server_port() as port'))[0].port
    expect(await port()).not.toBe(cluster.port)

    await setReadOnly(cluster.url, 'off')
    await setReadOnly(postgresUrl, 'on')
    await eventually(port).toBe(cluster.port)
  })

  test('a read-only database is not ready, until it takes writes again', async () => {
    const db = await freshDatabase('postgres')
    const name = new URL(db).pathname.slice(1)
    const { api } = await (await openHarness('postgres', { db })).serve()
    for (const [readOnly, answer] of [
      ['on', { status: 503, detail: expect.stringContaining('read-only') }],
      ['off', { status: 'ok' }],
    ]) {
      await runSql(postgresUrl, `alter database ${name} set default_transaction_read_only = ${readOnly}`)
      await runSql(
        postgresUrl,
        `select pg_terminate_backend(pid) from pg_stat_activity where datname = '${name}'`,
      )
      await eventually(async () => (await api('GET', '/readyz')).body).toMatchObject(answer)
    }
  })
})
