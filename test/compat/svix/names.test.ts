import { expect, test } from 'vitest'
import { createNamedEndpoint } from '../../../src/compat/svix/endpoints.js'
import { NO_REPLY_KEY } from '../../../src/compat/svix/idempotency.js'
import { LIBRARY } from '../../../src/store/command.js'
import { connectClient, openSqliteFile } from '../../support/callers.js'
import { onEachDatabase, runSql } from '../../support/databases.js'
import { startReceiver } from '../../support/receiver.js'
import { openSvix, refusal } from './support.js'

const url = 'http://127.0.0.1:9/hook'

onEachDatabase('ids and uids', (kind) => {
  test.each(['id', 'uid'])("an application's %s means its tenant at every door", async (which) => {
    const { svix, hooks, db, drain, serve } = await openSvix(kind)
    const receiver = await startReceiver()
    const { id } = await svix.application.create({ name: 'A', uid: 'acme' })
    await svix.application.patch(id, { uid: 'late' })
    const tenant = which === 'id' ? id : 'late'
    expect(await hooks.endpoints.create({ tenant, url: receiver.url })).toMatchObject({ tenant: 'acme' })

    const { api } = await serve()
    const { key } = await hooks.apiKeys.create({ name: 'shop', role: 'publish', tenant })
    const event = { tenant, type: 'order.paid', data: {} }
    const first = await hooks.publish({ ...event, key: 'k' })
    expect(await hooks.publish({ ...event, tenant: 'acme', key: 'k' })).toEqual({ ...first, duplicate: true })
    expect(await hooks.publish({ ...event, key: 'k' })).toEqual({ ...first, duplicate: true })
    for (const options of [{}, { key }])
      expect((await api('POST', '/v1/events', event, options)).status).toBe(202)
    if (kind === 'postgres') await runSql(db, `select hookwell.publish('${tenant}', 'order.paid', '{}')`)
    else {
      const tx = openSqliteFile(db)
      tx.transaction(() => hooks.publishSync(event, { tx })).immediate()
    }
    await drain()
    expect(receiver.requests).toHaveLength(4)

    const { token } = await hooks.portalLinks.create({ tenant })
    expect(
      (await api('GET', `/v1/events?tenant=${tenant}`, undefined, { key: token })).body.data,
    ).toHaveLength(4)
    for (const list of [hooks.events.list, hooks.deliveries.list])
      expect((await list({ tenant })).data).toHaveLength(4)
    expect(await hooks.tenants.get(tenant)).toMatchObject({ id: 'acme' })
    expect((await hooks.audit.list({ tenant })).data[0]).toMatchObject({ tenant: 'acme' })
    await hooks.tenants.delete(tenant)
    expect([(await hooks.events.list()).data, (await svix.application.list()).data]).toEqual([[], []])
  })

  test('a first uid that has moved is refused where it could mean either tenant, and the ids still work', async () => {
    const { svix, hooks, db } = await openSvix(kind)
    const first = await svix.application.create({ name: 'A', uid: 'a' })
    await svix.application.patch(first.id, { uid: 'b' })
    const second = await svix.application.create({ name: 'B', uid: 'a' })
    const publish = (tenant) => hooks.publish({ tenant, type: 'order.paid', data: {} })
    const batch = { events: ['b', 'a'].map((tenant) => ({ tenant, type: 'order.paid', data: {} })) }
    const calls = [
      publish('a'),
      hooks.publishBatch(batch),
      hooks.events.list({ tenant: 'a' }),
      hooks.tenants.delete('a'),
    ]
    const [byId, ...refused] = await Promise.allSettled([publish(first.id), ...calls])
    for (const { reason } of refused) expect(reason).toMatchObject({ code: 'conflict', field: 'tenant' })
    if (kind === 'postgres') {
      await expect(runSql(db, "select hookwell.publish('a', 'b', '{}')")).rejects.toThrow('give the id')
      const inTransaction = hooks.publish(batch.events[1], { tx: await connectClient(db) })
      await expect(inTransaction).rejects.toMatchObject({ code: 'conflict', field: 'tenant' })
    }

    const message = await svix.message.create('a', { eventType: 'order.paid', payload: {} })
    expect((await hooks.events.list()).data).toMatchObject([
      { id: message.id, tenant: second.id },
      { id: byId.value.id, tenant: 'a' },
    ])
  })

  test("a name that has events or credentials cannot become another tenant's uid", async () => {
    const { svix, hooks } = await openSvix(kind)
    const { id } = await svix.application.create({ name: 'A' })
    await hooks.publish({ tenant: 'events', type: 'order.paid', data: {} })
    await hooks.portalLinks.create({ tenant: 'link' })
    for (const uid of ['events', 'link'])
      expect(await refusal(svix.application.patch(id, { uid }))).toBe('409 conflict')
  })

  test("an endpoint's new name cannot hide another's id, and a refused uid changes nothing", async () => {
    const { svix, engine } = await openSvix(kind)
    const { store } = engine.context
    await svix.application.create({ name: 'A', uid: 'a' })
    const first = await svix.endpoint.create('a', { url, uid: 'first' })
    await svix.endpoint.create('a', { url, uid: 'second' })

    const conflict = { code: 'conflict' }
    const second = await store.endpointByName('tenant:a', 'second')
    await expect(store.updateEndpointNames(LIBRARY, second, { uid: first.id })).rejects.toMatchObject(
      conflict,
    )
    await expect(
      createNamedEndpoint(engine, 'tenant:a', { url }, { key: NO_REPLY_KEY, publicId: first.id }),
    ).rejects.toMatchObject(conflict)
    expect(await refusal(svix.endpoint.patch('a', 'second', { uid: 'first', description: 'New' }))).toBe(
      '409 conflict',
    )
    expect(await svix.endpoint.get('a', 'second')).toMatchObject({ description: '' })
    expect(await svix.endpoint.get('a', first.id)).toEqual(first)
  })
})
