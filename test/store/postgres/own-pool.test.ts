import pg from 'pg'
import { expect, onTestFinished, test } from 'vitest'
import { eventually, ORDER_PAID } from '../../support/callers.js'
import { freshDatabase, onPostgres, runSql } from '../../support/databases.js'
import { openHarness } from '../../support/harness.js'
import { startReceiver } from '../../support/receiver.js'

async function ownPool(options = {}) {
  const url = await freshDatabase('postgres')
  const pool = new pg.Pool({ connectionString: url, ...options })
  onTestFinished(() => pool.on('error', () => {}).end())
  return { url, pool }
}

onPostgres("the application's own pool", () => {
  test('one connection is enough, and it comes back as it was', async () => {
    const { pool } = await ownPool({ max: 1, options: '-c search_path=app' })
    await pool.query('create schema app; create table events (id integer); do $$ begin end $$')
    const state = async () => ({
      settings: (await pool.query('select name, setting from pg_settings')).rows,
      session: (await pool.query('select pg_backend_pid(), 1::int8, array(select pg_listening_channels())'))
        .rows,
      tables: (await pool.query(`select tablename from pg_tables where schemaname in ('app', 'public')`))
        .rows,
      listeners: pool.eventNames(),
    })
    const before = await state()

    const { hooks, publish, deliveryOf } = await openHarness('postgres', { db: pool, clock: null })
    const receiver = await startReceiver()
    await hooks.endpoints.create({ tenant: 'acme', url: receiver.url })
    await hooks.start()
    const tx = await pool.connect()
    await tx.query('begin')
    const { id } = await hooks.publish(ORDER_PAID, { tx })
    await tx.query('commit')
    tx.release()
    for (const event of [id, await publish()])
      await eventually(() => deliveryOf(event)).toMatchObject({ status: 'succeeded' })
    await hooks.close()
    expect(await state()).toEqual(before)
  })

  test("the application's own type parsers make no difference", async () => {
    for (const name of ['BOOL', 'BYTEA', 'INT2', 'INT4', 'INT8', 'FLOAT8', 'NUMERIC', 'TEXT', 'JSON']) {
      const type = pg.types.builtins[name]
      const usual = pg.types.getTypeParser(type)
      pg.types.setTypeParser(type, (text) => ({ text }))
      onTestFinished(() => pg.types.setTypeParser(type, usual))
    }
    const { pool } = await ownPool()
    const { hooks, publish, drain, deliveryOf } = await openHarness('postgres', { db: pool })
    await hooks.endpoints.create({ tenant: 'acme', url: (await startReceiver()).url })
    const id = await publish()
    await drain()
    expect(await deliveryOf(id)).toMatchObject({ status: 'succeeded' })
  })

  test.each(['read\\ committed', 'serializable'])(
    'commits are synced and read committed, where the defaults are unsynced and %s',
    async (isolation) => {
      const { pool, url } = await ownPool({
        options: `-c synchronous_commit=off -c default_transaction_isolation=${isolation}`,
      })
      const { hooks, publish, drain } = await openHarness('postgres', { db: pool })
      // A deferred trigger runs as part of the commit, and so sees the settings that govern it.
      const watch = (table) => `create constraint trigger watch after insert on hookwell.${table}
        initially deferred for each row execute function note();`
      await runSql(
        url,
        `create table commits (name text, sync text, isolation text);
        create function note() returns trigger language plpgsql as $$ begin
          insert into commits
          values (tg_table_name, current_setting('synchronous_commit'), current_setting('transaction_isolation'));
          return null;
        end $$; ${['endpoints', 'events', 'finished'].map(watch).join('')}`,
      )
      await hooks.endpoints.create({ tenant: 'acme', url: (await startReceiver()).url })
      await publish()
      await drain()
      expect(await runSql(url, 'select * from commits order by name')).toEqual(
        ['endpoints', 'events', 'finished'].map((name) => ({
          name,
          sync: 'on',
          isolation: 'read committed',
        })),
      )
    },
  )
})
