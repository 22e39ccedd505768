import { expect, test } from 'vitest'
import {
  connectClient,
  deferred,
  eventually,
  openSqliteFile,
  receiveFromShop,
  SHOP,
} from '../../support/callers.js'
import { onEachDatabase, onPostgres, runSql } from '../../support/databases.js'
import { openHarness } from '../../support/harness.js'

const BILLING = { source: 'shop', name: 'billing' }

async function withPayments(kind, options = {}) {
  const harness = await openHarness(kind, options)
  await harness.hooks.sources.put('shop', SHOP)
  await runSql(harness.db, 'create table if not exists payments (attempt integer)')
  const tx = kind === 'sqlite' ? openSqliteFile(harness.db) : await connectClient(harness.db)

  /** Writes a payment and completes in one transaction, running `beforeCommit` last. */
  async function pay(context, beforeCommit = () => {}) {
    const insert = `insert into payments values (${context.attempt})`
    if (kind === 'sqlite') {
      const write = () => [tx.exec(insert), context.complete({ tx }), beforeCommit()]
      return void tx.transaction(write).immediate()
    }
    try {
      await tx.query(`begin; ${insert}`)
      await context.complete({ tx })
      await beforeCommit()
      await tx.query('commit')
    } catch (error) {
      await tx.query('rollback')
      throw error
    }
  }
  const payments = async () => (await runSql(harness.db, 'select * from payments')).map((row) => row.attempt)
  return { ...harness, pay, payments }
}

onEachDatabase('context.complete', (kind) => {
  test('the success commits with the writes, whatever the handler does next', async () => {
    const harness = await withPayments(kind)
    const { hooks, pay, payments, drain, advance, deliveryOf } = harness
    hooks.handle(BILLING, async (event, context) => {
      await pay(context)
      if (event.key === 'throws') throw new Error('after the commit')
    })
    for (const key of ['returns', 'throws']) {
      const id = await receiveFromShop(harness, key)
      await drain()
      await advance('1h')
      expect(await deliveryOf(id)).toMatchObject({
        status: 'succeeded',
        attempts: [{ number: 1, error: null }],
      })
    }
    expect(await payments()).toEqual([1, 1])
  })

  test('a rollback takes the success back, and the event is tried again', async () => {
    const harness = await withPayments(kind)
    const { hooks, pay, payments, drain, advance, deliveryOf } = harness
    hooks.handle(BILLING, (_, context) =>
      pay(context, () => {
        if (context.attempt === 1) throw new Error('declined')
      }),
    )
    const id = await receiveFromShop(harness, 'a')
    await drain()
    expect(await deliveryOf(id)).toMatchObject({ status: 'pending', lastError: 'handler_error' })
    await advance('6s')
    expect(await deliveryOf(id)).toMatchObject({ status: 'succeeded', attemptCount: 2 })
    expect(await payments()).toEqual([2])
  })

  test('a rollback that the handler catches is still a failure', async () => {
    const harness = await withPayments(kind)
    const { hooks, pay, payments, drain, advance, deliveryOf } = harness
    hooks.handle(BILLING, (_, context) =>
      pay(context, () => {
        if (context.attempt === 1) throw new Error('declined')
      }).catch(() => {}),
    )
    const id = await receiveFromShop(harness, 'a')
    await drain()
    await advance('6s')
    expect(await deliveryOf(id)).toMatchObject({
      status: 'succeeded',
      attempts: [
        { error: 'handler_error', response: expect.stringContaining('rolled back') },
        { error: null },
      ],
    })
    expect(await payments()).toEqual([2])
    expect(harness.logs.filter(({ message }) => message === 'attempt failed')).toHaveLength(1)
  })

  test('it throws once another process has taken over, so the writes happen once', async () => {
    const slow = await withPayments(kind, { lease: '1h' })
    const [started, resume, refused] = [deferred(), deferred(), deferred()]
    slow.hooks.handle(BILLING, async (_, context) => {
      started.resolve()
      await resume.promise
      await slow.pay(context).then(refused.resolve, refused.resolve)
    })
    const id = await receiveFromShop(slow, 'a')
    const draining = slow.drain()
    await started.promise

    const next = await withPayments(kind, { db: slow.db, clock: slow.clock })
    next.hooks.handle(BILLING, async (_, context) => {
      resume.resolve()
      await refused.promise
      await next.pay(context)
    })
    await next.advance('2h')
    await draining
    expect(await refused.promise).toMatchObject({ code: 'lease_lost' })
    expect(await next.payments()).toEqual([2])
    expect(await next.deliveryOf(id)).toMatchObject({ attempts: [{ error: 'interrupted' }, { error: null }] })
  })
})

onPostgres('context.complete', () => {
  test('a commit that comes after the handler has returned is waited for', async () => {
    const harness = await withPayments('postgres')
    const [completed, commit] = [deferred(), deferred()]
    harness.hooks.handle(BILLING, (_, context) => {
      void harness.pay(context, () => {
        completed.resolve()
        return commit.promise
      })
      return completed.promise
    })
    const id = await receiveFromShop(harness, 'a')
    const draining = harness.drain()
    const waiters =
      "select 1 from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'"
    await eventually(() => runSql(harness.db, waiters)).toHaveLength(1)
    commit.resolve()
    await draining
    expect(await harness.deliveryOf(id)).toMatchObject({ status: 'succeeded', attempts: [{ error: null }] })
    expect(harness.logs.filter(({ message }) => message === 'attempt failed')).toEqual([])
  })

  test('a transaction that stays open past the lease keeps its delivery, and holds up no other', async () => {
    const slow = await withPayments('postgres', { lease: '1h' })
    const [completed, commit] = [deferred(), deferred()]
    slow.hooks.handle(BILLING, (_, context) =>
      slow.pay(context, () => {
        completed.resolve()
        return commit.promise
      }),
    )
    const id = await receiveFromShop(slow, 'slow')
    const draining = slow.drain()
    await completed.promise

    const next = await openHarness('postgres', { db: slow.db, clock: slow.clock })
    const handled = []
    next.hooks.handle(BILLING, ({ key }) => handled.push(key))
    await receiveFromShop(next, 'quick')
    await next.advance('2h')
    commit.resolve()
    await draining
    expect(handled).toEqual(['quick'])
    expect(await slow.deliveryOf(id)).toMatchObject({ status: 'succeeded', attemptCount: 1 })
  })
})
