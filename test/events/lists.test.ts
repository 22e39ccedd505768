import { expect, test } from 'vitest'
import { rawJson } from '../../src/index.js'
import { onEachDatabase } from '../support/databases.js'
import { openHarness } from '../support/harness.js'
import { allPages, openWithEndpoint, refusal } from '../support/sending.js'

const idsOf = (items) => items.map(({ id }) => id)

onEachDatabase('lists', (kind) => {
  test('events come newest first, by any mix of filters', async () => {
    const { hooks, clock, publish } = await openHarness(kind)
    const a = await publish({ key: 'k', subject: '8841' })
    clock.advance('1m')
    const middle = new Date(clock.now())
    const b = await publish({ type: 'order.shipped', subject: '8841', occurredAt: '2020-01-01T00:00:00Z' })
    const c = await publish({ tenant: 'globex', key: 'k' })
    for (const [filter, ids] of [
      [{}, [c, b, a]],
      [{ tenant: 'acme' }, [b, a]],
      [{ source: 'system' }, []],
      [{ type: 'order.paid' }, [c, a]],
      [{ key: 'k' }, [c, a]],
      [{ key: 'k', tenant: 'acme' }, [a]],
      [{ subject: '8841' }, [b, a]],
      [{ subject: '8841', type: 'order.shipped' }, [b]],
      [{ subject: "%' or 1=1 --" }, []],
      [{ since: middle }, [c, b]],
      [{ until: middle }, [a]],
    ]) {
      expect(idsOf(await allPages(hooks.events.list, { ...filter, limit: 1 })), filter).toEqual(ids)
    }
  })

  test('a page is not disturbed by newer events, and the last has no next', async () => {
    const { hooks, publish, publishMany } = await openWithEndpoint(kind)
    const ids = (await publishMany(100)).reverse()
    const first = await hooks.events.list()
    await publish()
    const second = await hooks.events.list({ cursor: first.next })
    expect(idsOf([...first.data, ...second.data])).toEqual(ids)
    expect(second.next).toBeNull()
  })

  test('deliveries of every status page together, and filter apart', async () => {
    const { hooks, endpoint, receiver, addEndpoint, publishMany, send } = await openWithEndpoint(kind, {
      answer: ({ path }) => Number(path.slice(1) || 200),
    })
    const endpoints = {
      succeeded: endpoint,
      failed: await addEndpoint({ url: `${receiver.url}/400` }),
      pending: await addEndpoint({ url: `${receiver.url}/500` }),
      held: await hooks.endpoints.disable((await addEndpoint()).id),
    }
    await addEndpoint({ tenant: 'globex' })
    const events = (await publishMany(3)).reverse()
    const foreign = await send({ tenant: 'globex' })
    const list = (filter) => allPages(hooks.deliveries.list, { limit: 2, ...filter })

    const all = await list({ limit: 3 })
    expect(all.map(({ eventId }) => eventId)).toEqual([foreign, ...events.flatMap((id) => [id, id, id, id])])
    expect(new Set(idsOf(all)).size).toBe(13)
    expect(await list({ tenant: 'acme' })).toEqual(all.slice(1))
    expect(await list({ event: events[0] })).toEqual(all.slice(1, 5))
    for (const [status, { id }] of Object.entries(endpoints)) {
      const expected = events.map((eventId) => ({ eventId, endpointId: id, status }))
      expect(await list({ status: status.toUpperCase(), tenant: 'acme' })).toMatchObject(expected)
      expect(await list({ endpoint: id })).toMatchObject(expected)
    }
    for (const filter of [
      { event: 'evt_x' },
      { endpoint: 'ep_x' },
      { endpoint: endpoint.id, tenant: 'globex' },
    ])
      expect(await list(filter)).toEqual([])
  })

  test('endpoints filter by owner, status and health', async () => {
    const { hooks, endpoint, addEndpoint, send } = await openWithEndpoint(kind, { answer: 500 })
    await send()
    const disabled = await hooks.endpoints.disable((await addEndpoint()).id)
    const foreign = await addEndpoint({ tenant: 'globex' })
    await hooks.endpoints.delete((await addEndpoint()).id)
    for (const [filter, endpoints] of [
      [{}, [foreign, disabled, endpoint]],
      [{ tenant: 'acme', status: 'enabled' }, [endpoint]],
      [{ status: 'disabled' }, [disabled]],
      [{ failing: true }, [endpoint]],
    ]) {
      expect(idsOf(await allPages(hooks.endpoints.list, { ...filter, limit: 1 }))).toEqual(idsOf(endpoints))
    }
  })

  test('a bad filter names its field, and an unknown id is not found', async () => {
    const { hooks, engine } = await openHarness(kind)
    await expect(engine.context.store.readFeed('source:system', 'nonsense', 1)).rejects.toMatchObject(
      refusal('cursor'),
    )
    for (const things of [hooks.events, hooks.deliveries, hooks.endpoints]) {
      for (const filter of [{ limit: 251 }, { limit: 0 }, { cursor: 'nonsense' }, { tennant: 'acme' }])
        await expect(things.list(filter)).rejects.toMatchObject(refusal(Object.keys(filter)[0]))
      await expect(things.list({ tenant: 'a', source: 'b' })).rejects.toMatchObject(refusal('source'))
      for (const id of ['', 'a\0b', undefined, `evt_${'0'.repeat(32)}`, `dlv_${'0'.repeat(32)}1`])
        await expect(things.get(id)).rejects.toMatchObject({ code: 'not_found' })
    }
  })
})

onEachDatabase('the catalogue', (kind) => {
  test('types are put, replaced, listed by name and deleted', async () => {
    const { hooks } = await openHarness(kind)
    await hooks.eventTypes.put('user.created', { description: 'Old', example: { id: 1 } })
    await hooks.eventTypes.put(' order.paid\n', { description: ' Paid in full. ', example: { total: 5 } })
    await hooks.eventTypes.put('user.created')
    expect(await allPages(hooks.eventTypes.list, { limit: 1 })).toEqual([
      {
        name: 'order.paid',
        description: 'Paid in full.',
        example: { total: 5 },
        schema: null,
        deprecated: false,
      },
      { name: 'user.created', description: null, example: null, schema: null, deprecated: false },
    ])
    await hooks.eventTypes.delete('order.paid')
    await expect(hooks.eventTypes.delete('order.paid')).rejects.toMatchObject({ code: 'not_found' })
    await expect(hooks.eventTypes.put('big', { example: 'x'.repeat(300_000) })).rejects.toMatchObject(
      refusal('example'),
    )
  })

  test('a test event goes to one endpoint whatever its types, with the example as its data', async () => {
    const { hooks, endpoint, receiver, addEndpoint, drain } = await openWithEndpoint(kind, {
      types: ['none'],
    })
    await addEndpoint()
    await hooks.eventTypes.put('order.paid', { example: rawJson('{"total": 1.10}') })
    const ids = []
    for (const input of [undefined, { type: 'order.paid' }, { type: 'order.paid', data: null }]) {
      ids.push((await hooks.endpoints.test(endpoint.id, input)).id)
      await drain()
    }
    expect(receiver.ids()).toEqual(ids)
    expect(receiver.requests[0].json().type).toBe('hookwell.test')
    expect(receiver.requests[1].body.toString()).toContain('"data":{"total": 1.10}}')
    expect(receiver.requests[2].json().data).toBeNull()
    expect(await hooks.events.get(ids[0])).toMatchObject({ test: true, tenant: 'acme' })
  })
})
