import { expect, test } from 'vitest'
import { onEachDatabase, runSql } from '../support/databases.js'
import { openHarness } from '../support/harness.js'
import { startReceiver } from '../support/receiver.js'
import { named, openRouting, publishAll } from '../support/routing.js'
import { refusal, times } from '../support/sending.js'

onEachDatabase('recovery in bulk', (kind) => {
  test('filters and ids choose the deliveries, and a dry run counts the same', async () => {
    const harness = await openRouting(kind, { answer: 400, options: { disableAfter: 1000 } })
    const { hooks, endpoint, receiver, addEndpoint, send, drain, clock, now, serve, deliveryOf } = harness
    const { api } = await serve()
    await addEndpoint({ tenant: 'globex' })
    const deleted = await addEndpoint()
    const old = await send({ type: 'refund.made' })
    await hooks.endpoints.delete(deleted.id)
    clock.advance('1h')
    const since = now()
    const [, theirs] = [await send(), await send({ tenant: 'globex' })]
    const idOf = async (event, to) => (await deliveryOf(event, to)).id
    const ids = [await idOf(old, endpoint.id), await idOf(theirs)]

    async function bulk(action, body, key) {
      const dry = await api('POST', `/v1/deliveries/${action}`, { ...body, dryRun: true }, { key })
      const started = await api('POST', `/v1/deliveries/${action}`, body, { key })
      expect([dry.status, started.status, started.body.status]).toEqual([200, 202, 'running'])
      receiver.requests.length = 0
      await drain()
      const task = (await api('GET', `/v1/tasks/${started.body.id}`, undefined, { key })).body
      expect(task).toMatchObject({ status: 'finished', done: dry.body.count })
      expect(receiver.requests).toHaveLength(action === 'dismiss' ? 0 : task.done)
      return task
    }
    const failed = { status: 'failed' }
    for (const [body, done] of [
      [failed, 3],
      [{ ...failed, since }, 2],
      [{ ...failed, until: since }, 1],
      [{ ...failed, type: 'refund.made' }, 1],
      [{ ...failed, tenant: 'acme' }, 2],
      [{ ...failed, event: theirs }, 1],
      [{ ...failed, endpoint: endpoint.id, type: 'order.paid' }, 1],
      [{ ...failed, endpoint: 'ep_unknown' }, 0],
      [{ ids: [...ids, ids[0]] }, 2],
    ])
      expect(await bulk('redeliver', body), JSON.stringify(body)).toMatchObject({ done })

    const { token } = await hooks.portalLinks.create({ tenant: 'globex' })
    for (const body of [failed, { ids }]) {
      await bulk('redeliver', body, token)
      expect(receiver.ids()).toEqual([theirs])
    }
    const dismissal = await bulk('dismiss', { type: 'refund.made' })
    for (const [method, path, body] of [
      ['POST', 'deliveries/redeliver', { ...failed, tenant: 'acme' }],
      ['POST', 'deliveries/redeliver', { ...failed, endpoint: endpoint.id }],
      ['POST', 'deliveries/redeliver', { ...failed, event: old }],
      ['POST', 'deliveries/dismiss', { ids }],
      ['GET', `tasks/${dismissal.id}`],
    ])
      expect([403, 404]).toContain((await api(method, `/v1/${path}`, body, { key: token })).status)

    expect(await deliveryOf(old, endpoint.id)).toMatchObject({ status: 'failed', dismissedAt: now() })
    expect(await bulk('dismiss', { ids })).toMatchObject({ done: 1 })
    expect(await hooks.stats()).toMatchObject({ deadLetters: 1 })
    receiver.answer = 200
    expect(await bulk('redeliver', failed)).toMatchObject({ done: 1 })
    const listed = async (query) =>
      (await api('GET', `/v1/deliveries?${query}`)).body.data.map(({ id }) => id)
    expect([
      await listed('dismissed=false'),
      await listed('dismissed=true&tenant=acme&type=refund.made'),
    ]).toEqual([[], [ids[0]]])
    expect(await bulk('redeliver', { ids })).toMatchObject({ done: 2 })
    expect(await hooks.deliveries.get(ids[0])).toMatchObject({ status: 'succeeded', dismissedAt: null })

    receiver.answer = 503
    await send()
    await send({ tenant: 'globex' })
    expect(await bulk('redeliver', { status: 'pending' }, token)).toMatchObject({ done: 1 })
    expect(await bulk('redeliver', { status: 'pending' })).toMatchObject({ done: 2 })

    for (const [call, body, field] of [
      ['redeliverAll', {}, 'status'],
      ['redeliverAll', { status: 'succeeded' }, 'status'],
      ['redeliverAll', { ids, tenant: 'acme' }, 'tenant'],
      ['redeliverAll', { ids: [old] }, 'ids.0'],
      ['redeliverAll', { status: 'pending', dismissed: true }, 'dismissed'],
      ['dismiss', { dismissed: true }, 'dismissed'],
    ])
      await expect(hooks.deliveries[call](body)).rejects.toMatchObject(refusal(field))
  })

  test('enable brings back only what failures disabled, with its failures ahead of what was held', async () => {
    const harness = await openRouting(kind, { answer: 503, ordered: true, retry: { schedule: [] } })
    const { hooks, db, endpoint, receiver, addEndpoint, drain, arrived } = harness
    const add = (tenant) => addEndpoint({ tenant, retry: { schedule: [] } })
    const [manual, locked, unrelated] = [await add('manual'), await add('locked'), await add('unrelated')]
    const afterwards = await add('afterwards')
    await hooks.endpoints.disable(manual.id)
    for (const tenant of ['acme', 'manual', 'locked', 'afterwards', 'unrelated']) {
      const type = tenant === 'unrelated' ? 'refund.made' : 'order.paid'
      await publishAll(
        hooks,
        named('a1 a2 a3 a4 a5').map((event) => ({ ...event, tenant, type })),
      )
    }
    await drain()
    await hooks.endpoints.disable(locked.id, { locked: true })
    // Release 0.2 kept the reason, so in its data only the lock holds the endpoint back.
    await runSql(db, "update hookwell.endpoints set disabled_reason = 'failures' where locked = 1")
    await hooks.endpoints.disable(afterwards.id)
    expect((await hooks.audit.list({ target: afterwards.id })).data[0].changes).toEqual({
      disabledReason: { old: 'failures', new: 'manual' },
    })
    arrived()
    receiver.answer = 200
    const wanted = { type: 'order.paid', enable: true }
    expect(await hooks.deliveries.redeliverAll({ ...wanted, status: 'pending', dryRun: true })).toMatchObject(
      {
        count: 2,
      },
    )
    await hooks.deliveries.redeliverAll({ ...wanted, status: 'failed' })
    await drain()
    expect(arrived()).toEqual(['a1', 'a2', 'a3', 'a4', 'a5'])
    const states = await Promise.all(
      [endpoint, manual, locked, afterwards, unrelated].map(({ id }) => hooks.endpoints.get(id)),
    )
    expect(states.map(({ disabledReason }) => disabledReason)).toEqual([
      null,
      'manual',
      'failures',
      'manual',
      'failures',
    ])
  })

  test('a task whose step fails does not hold up the others', async () => {
    const { hooks, db, send, drain, clock } = await openRouting(kind, { answer: 400 })
    await send()
    const broken = await hooks.deliveries.redeliverAll({ status: 'failed' })
    await runSql(db, "update hookwell.tasks set input = 'not JSON'")
    clock.advance('1s')
    const { id } = await hooks.deliveries.dismiss({ status: 'failed' })
    await drain()
    await drain()
    expect(await hooks.tasks.get(id)).toMatchObject({ status: 'finished', done: 1 })
    expect(await runSql(db, 'select id from hookwell.tasks where finished_at is null')).toEqual([
      { id: broken.id },
    ])
  })

  test('300 endpoints recover with one call, through a restart and two workers', {
    timeout: 180_000,
  }, async () => {
    const first = await openHarness(kind, { retry: { schedule: [] }, disableAfter: 2 })
    const receiver = await startReceiver(503)
    await Promise.all(
      times(300, (n) => first.hooks.endpoints.create({ tenant: 'acme', url: `${receiver.url}/${n}` })),
    )
    await publishAll(first.hooks, named('a1 a2'))
    await first.drain()
    expect(await first.hooks.stats()).toMatchObject({ disabledEndpoints: 300, deadLetters: 600 })
    await publishAll(first.hooks, named('a3'))
    Object.assign(receiver, { answer: 200, requests: [] })

    const { id } = await first.hooks.deliveries.redeliverAll({ status: 'failed', enable: true })
    await first.engine.context.store.stepJob({ id, erases: 0 }, 'worker')
    expect(await first.hooks.tasks.get(id)).toMatchObject({ status: 'running', done: 500 })
    await first.hooks.close()
    const reopen = () => openHarness(kind, { db: first.db, clock: first.clock })
    const workers = [await reopen(), await reopen()]
    await Promise.all(workers.map(({ drain }) => drain()))
    await workers[0].drain()
    expect(await workers[0].hooks.tasks.get(id)).toMatchObject({ status: 'finished', done: 600 })
    const distinct = new Set(receiver.requests.map((request) => request.path + request.json().data))
    expect([receiver.requests.length, distinct.size]).toEqual([900, 900])
  })
})
