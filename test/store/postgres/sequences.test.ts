import { randomBytes } from 'node:crypto'
import { expect, onTestFinished, test } from 'vitest'
import { connectClient } from '../../support/callers.js'
import { freshDatabase, onPostgres, postgresUrl, runSql } from '../../support/databases.js'
import { openHarness } from '../../support/harness.js'
import { startReceiver } from '../../support/receiver.js'

const SEQUENCES = `select sequencename, last_value from pg_sequences where schemaname = 'hookwell' order by 1`

/** Leaves sequences as logical replication does. */
const leaveBehind = (db, names = '%') =>
  runSql(
    db,
    `select setval(oid, 1, false) from pg_class
    where relkind = 'S' and relnamespace = 'hookwell'::regnamespace and relname like '${names}'`,
  )

onPostgres('sequences that were left behind', () => {
  test('are repaired by the start, so that order holds and endpoints can be made', async () => {
    const before = await openHarness('postgres')
    const { db, clock } = before
    const receiver = await startReceiver()
    await before.hooks.endpoints.create({ tenant: 'acme', url: receiver.url, ordered: true })
    const ids = [await before.publish(), await before.publish(), await before.publish()]
    await runSql(db, "insert into hookwell.fan_out (owner, event_id) values ('source:early', 'evt_1')")
    await leaveBehind(db)

    const [after, other] = await Promise.all([1, 2].map(() => openHarness('postgres', { db, clock })))
    expect([...after.logs, ...other.logs][0].message).toContain('sequences')
    ids.push(await after.publish(), await other.publish())
    await after.hooks.endpoints.create({ tenant: 'other', url: receiver.url })
    await runSql(db, "insert into hookwell.fan_out (owner, event_id) values ('source:early', 'evt_2')")
    await after.drain()
    expect(receiver.ids()).toEqual(ids)
  })

  test("pass the places that finished deliveries keep, and wait for nobody's transaction", async () => {
    const { hooks, db, publish, drain } = await openHarness('postgres')
    await hooks.endpoints.create({ tenant: 'acme', url: (await startReceiver()).url })
    for (const _ of [1, 2, 3]) await publish()
    await drain()
    await leaveBehind(db, 'queue%')
    const open = await connectClient(db)
    await open.query(`begin; select hookwell.publish('acme', 'order.paid', '{}')`)

    await (await openHarness('postgres', { db })).publish()
    expect(
      await runSql(
        db,
        'select position > (select max(position) from hookwell.finished) as last from hookwell.queue',
      ),
    ).toEqual([{ last: true }])
  })

  test('are not touched when nothing is wrong', async () => {
    const { hooks, db, publish } = await openHarness('postgres')
    await hooks.endpoints.create({ tenant: 'acme', url: 'http://127.0.0.1:1/' })
    await publish()
    const before = await runSql(db, SEQUENCES)
    expect((await openHarness('postgres', { db })).logs).toEqual([])
    expect(await runSql(db, SEQUENCES)).toEqual(before)
  })

  test('stop the start of a role that may not repair them, which says who can', async () => {
    const role = `app_${randomBytes(6).toString('hex')}`
    await runSql(postgresUrl, `create role ${role}`)
    onTestFinished(() => runSql(postgresUrl, `drop role ${role}`))
    const db = await freshDatabase('postgres')
    const { hooks } = await openHarness('postgres', { db })
    await hooks.endpoints.create({ tenant: 'acme', url: 'http://127.0.0.1:1/' })
    const grant = (rights) => runSql(db, `grant ${rights} hookwell to ${role}`)
    const open = () => openHarness('postgres', { db: `${db}?options=-c role=${role}` })
    await grant('usage on schema')
    await grant('all on all tables in schema')
    // One that cannot read them starts as well.
    await open()
    await grant('usage on all sequences in schema')
    await open()
    await leaveBehind(db)
    await expect(open()).rejects.toThrow('Run "hookwell migrate" as the role that owns the tables')
  })
})
