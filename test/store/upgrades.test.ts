import { randomBytes } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, onTestFinished, test, vi } from 'vitest'
import { migrationSql } from '../../src/store/open.js'
import { firstSchema as firstPostgres } from '../../src/store/postgres/migrations/001/index.js'
import { firstSchema as firstSqlite } from '../../src/store/sqlite/migrations/001-first-schema.js'
import { connectClient, eventually, ORDER_PAID, openSqliteFile } from '../support/callers.js'
import { freshDatabase, onEachDatabase, onPostgres, postgresUrl, runSql } from '../support/databases.js'
import { openHarness } from '../support/harness.js'
import { runCli } from '../support/processes.js'
import { inTurn, openWithEndpoint } from '../support/sending.js'

const runScript = (kind, db, script) =>
  kind === 'sqlite' ? openSqliteFile(db).exec(script) : runSql(db, script)

/** An empty database as the first release left it. */
async function inFirstFormat(kind, empty?) {
  const db = empty ?? (await freshDatabase(kind))
  const [schema, table, { sql }] =
    kind === 'sqlite'
      ? ['', 'hookwell_migrations', firstSqlite]
      : ['create schema hookwell;', 'hookwell.migrations', firstPostgres]
  const record = `create table ${table} (version integer primary key, breaking smallint not null); insert into ${table} values (1, 0);`
  await runScript(kind, db, schema + record + sql)
  return db
}

/** What a first-release process runs to publish, to claim and to begin its maintenance. */
const FIRST_RELEASE_WRITES = {
  sqlite: [
    `insert into hookwell.events (id, owner, type, only_endpoint, body) values ('evt_1', 'tenant:a', 't', null, x'')`,
    'select position, event_id, attempts, tries, crashes from hookwell.queue',
    `insert into hookwell.meta (name, value) values ('last_retention', '1')`,
  ],
  postgres: [
    `select hookwell.insert_events('[]', '', null, null)`,
    `select endpoint, tries, crashes, body from hookwell.exchange(1, 1, 1, '[]', '{}', '[]', 50, null)`,
    `select hookwell.own_transaction('15s')`,
    `select hookwell.record_successes('[]', null)`,
  ],
}

onEachDatabase('upgrading', (kind) => {
  test('--sql --pending prints what a first-release database lacks, which stops that release from writing', async () => {
    const db = await inFirstFormat(kind)
    for (const statement of FIRST_RELEASE_WRITES[kind]) await runSql(db, statement)
    const { code, stdout } = await runCli(['migrate', '--sql', '--pending', '--db', db])
    expect(code).toBe(0)
    await expect(openHarness(kind, { db, migrate: false })).rejects.toMatchObject({
      code: 'migration_needed',
    })

    await runScript(kind, db, stdout)
    expect(await migrationSql(db, { pending: true })).toBe('')
    expect(await (await openHarness(kind, { db, migrate: false })).publish()).toMatch(/^evt_/)
    for (const statement of FIRST_RELEASE_WRITES[kind]) {
      await expect(runSql(db, statement)).rejects.toThrow(
        kind === 'sqlite' ? /no (such )?column/ : /does not exist/,
      )
    }
  })

  test("a column that a newer release added keeps its value through a delivery's whole life", async () => {
    const answer = inTurn(503, 503, 503)
    const { hooks, db, endpoint, publish, drain, advance, deliveryOf } = await openWithEndpoint(kind, {
      answer,
      batch: { size: 2 },
    })
    await runSql(db, 'alter table hookwell.queue add column priority integer')
    const [first] = [await publish(), await publish()]
    await publish({ deliverAt: new Date(Date.now() + 60_000) })
    await runSql(db, 'update hookwell.queue set priority = 7')
    await drain()
    await advance('2m')
    await hooks.deliveries.redeliver((await deliveryOf(first)).id)
    await hooks.endpoints.disable(endpoint.id)
    await hooks.endpoints.enable(endpoint.id)
    await drain()
    expect((await deliveryOf(first)).attemptCount).toBe(3)
    expect(await runSql(db, 'select priority from hookwell.queue')).toEqual(Array(3).fill({ priority: 7 }))
  })

  test('a running process stops writing and claiming at a breaking migration, and says why', async () => {
    const { hooks, engine, db, receiver, publish, drain, logs, serve } = await openWithEndpoint(kind)
    const { api } = await serve()
    await drain()
    await publish()
    await runSql(db, 'insert into hookwell.migrations values (100, 1)')

    const refusal = { code: 'newer_schema', message: expect.stringContaining('Upgrade this program') }
    await expect(publish()).rejects.toMatchObject(refusal)
    await expect(hooks.eventTypes.put('order.paid')).rejects.toMatchObject(refusal)
    if (kind === 'sqlite') {
      const tx = openSqliteFile(db)
      expect(tx.transaction(() => hooks.publishSync(ORDER_PAID, { tx }))).toThrow('Upgrade this program')
    } else
      await expect(hooks.publish(ORDER_PAID, { tx: await connectClient(db) })).rejects.toThrow(
        'Upgrade this program',
      )
    expect((await api('POST', '/v1/events', ORDER_PAID)).status).toBe(503)
    expect((await api('GET', '/readyz')).status).toBe(503)

    await expect(engine.worker.start()).rejects.toMatchObject(refusal)
    // As if it had started before the migration.
    vi.spyOn(engine.context.store, 'declareLifetimes').mockResolvedValue([])
    await engine.worker.start()
    const stopped = { message: 'could not record or claim deliveries', cause: refusal.message }
    await expect.poll(() => logs, { timeout: 30_000 }).toContainEqual(expect.objectContaining(stopped))
    expect(receiver.requests).toEqual([])
    expect(await runSql(db, 'select state from hookwell.queue')).toEqual([{ state: 0 }])
  })

  test('a missing column is an internal error with its stack, and no outage', async () => {
    const reported = []
    const { hooks, db, logs, serve } = await openHarness(kind, { onError: (...args) => reported.push(args) })
    await runSql(db, 'alter table hookwell.events rename column subject to topic')
    await expect(hooks.events.list()).rejects.toMatchObject({
      code: 'internal',
      message: expect.stringContaining('subject'),
    })
    expect((await (await serve()).api('GET', '/v1/events')).body).toMatchObject({
      status: 500,
      code: 'internal',
    })
    expect(logs).toMatchObject([{ level: 'error', stack: expect.stringMatching(/subject[\s\S]*\n +at /) }])
    expect(reported).toMatchObject([[{ code: 'internal' }, { during: 'answer a request' }]])
  })
})

test("on SQLite a start waits for another process's migration, past the usual 5 s", async () => {
  const db = await inFirstFormat('sqlite')
  const script = await migrationSql(db, { pending: true })
  const other = openSqliteFile(db)
  other.pragma('journal_mode = WAL')
  other.exec(script.replace(/commit;\n$/, ''))
  const [{ publish }] = await Promise.all([
    openHarness('sqlite', { db }),
    sleep(6000).then(() => other.exec('commit')),
  ])
  expect(await publish()).toMatch(/^evt_/)
})

onPostgres('upgrading', () => {
  test('roles keep their rights, get the same on the new tables, and are told of one that they lack', async () => {
    const [app, publisher] = ['app', 'publisher'].map((name) => `${name}_${randomBytes(6).toString('hex')}`)
    await runSql(postgresUrl, `create role ${app} login; create role ${publisher}`)
    onTestFinished(() => runSql(postgresUrl, `drop role ${app}, ${publisher}`))
    const db = await inFirstFormat('postgres')
    await runSql(
      db,
      `grant usage on schema hookwell to ${app}, ${publisher};
      grant select, insert, update, delete on all tables in schema hookwell to ${app};
      grant execute on function hookwell.publish to ${publisher}`,
    )
    await runSql(db, await migrationSql(db, { pending: true }))

    const options = { db: Object.assign(new URL(db), { username: app }).href, migrate: false }
    const { hooks, receiver, publish, advance } = await openWithEndpoint('postgres', { options })
    await runSql(db, `set role ${publisher}; select hookwell.publish('acme', 'order.paid', '1')`)
    await expect(
      runSql(db, `set role ${app}; select hookwell.publish('acme', 'order.paid', '1')`),
    ).rejects.toMatchObject({ code: '42501' })
    await publish({ deliverAt: new Date(Date.now() + 60_000) })
    await advance('2m')
    expect(receiver.requests).toHaveLength(2)

    await runSql(db, `revoke insert on hookwell.audit from ${app}`)
    await expect(hooks.eventTypes.put('order.paid')).rejects.toMatchObject({
      code: 'internal',
      message: 'The database role lacks a privilege: permission denied for table audit',
    })
    expect((await hooks.eventTypes.list()).data).toEqual([])
  })

  async function createRoles(...names) {
    const roles = names.map((name) => `${name}_${randomBytes(6).toString('hex')}`)
    for (const role of roles) await runSql(postgresUrl, `create role ${role} login`)
    onTestFinished(() => runSql(postgresUrl, `drop role ${roles}`))
    return roles
  }

  test('a role that only published or only read goes on doing so, and cannot add a key', async () => {
    const [publisher, backup] = await createRoles('publisher', 'backup')
    const db = await inFirstFormat('postgres')
    await runSql(
      db,
      `grant usage on schema hookwell to ${publisher}, ${backup};
      grant select on all tables in schema hookwell to ${backup};
      grant select on hookwell.endpoints to ${publisher};
      grant select, insert on hookwell.events, hookwell.queue, hookwell.unrouted to ${publisher}`,
    )
    const { hooks, receiver, drain } = await openWithEndpoint('postgres', { options: { db } })
    const tx = await connectClient(db)
    await tx.query(`set role ${publisher}`)
    const { id } = await hooks.publish(ORDER_PAID, { tx })
    await drain()
    expect(receiver.ids()).toEqual([id])

    const rightsToKeys = `select grantee::text, privilege_type::text from information_schema.table_privileges
      where table_name = 'api_keys' and grantee <> current_user`
    expect(await runSql(db, rightsToKeys)).toEqual([{ grantee: backup, privilege_type: 'SELECT' }])
  })

  test("what an administrator's migration makes belongs to the tables' owner", async () => {
    const [owner] = await createRoles('owner')
    const admin = await freshDatabase('postgres')
    await runSql(admin, `grant create on database ${new URL(admin).pathname.slice(1)} to ${owner}`)
    const db = await inFirstFormat('postgres', Object.assign(new URL(admin), { username: owner }).href)
    await runSql(admin, await migrationSql(admin, { pending: true }))

    const owners = `select relowner::regrole::text as owner from pg_class where relnamespace = 'hookwell'::regnamespace
      union select proowner::regrole::text from pg_proc where pronamespace = 'hookwell'::regnamespace`
    expect(await runSql(admin, owners)).toEqual([{ owner }])
    const { receiver, send } = await openWithEndpoint('postgres', { options: { db, migrate: false } })
    const id = await send()
    expect(receiver.ids()).toEqual([id])
  })

  test('a migration that waits for an open transaction lets other publishers through', async () => {
    const db = await inFirstFormat('postgres')
    const publish = `select hookwell.publish('acme', 'order.paid', '1')`
    const tx = await connectClient(db)
    await tx.query(`begin; ${publish}`)
    const opening = openHarness('postgres', { db })
    const waiting = `select from pg_stat_activity where datname = current_database() and wait_event in ('relation', 'PgSleep')`
    await eventually(() => runSql(db, waiting)).toHaveLength(1)
    await runSql(db, `set lock_timeout = '10s'; ${publish}`)
    await tx.query('commit')
    expect((await (await opening).hooks.events.list()).data).toHaveLength(2)
  })
})
