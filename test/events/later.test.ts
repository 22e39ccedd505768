import { expect, test } from 'vitest'
import { onEachDatabase } from '../support/databases.js'
import { openRouting } from '../support/routing.js'
import { refusal } from '../support/sending.js'

onEachDatabase('later delivery', (kind) => {
  test.each([{ ordered: true }, { orderBy: 'subject' }])(
    'blocks nothing, and joins the back of the line: %j',
    async (fields) => {
      const { hooks, receiver, addEndpoint, send, advance, arrived, deliveryOf, inHours } = await openRouting(
        kind,
        { ...fields, retry: { schedule: ['3h'] } },
      )
      const deliverAt = inHours(2)
      const event = (data, more) => send({ subject: 'a', data, ...more })
      const later = await event('later', { deliverAt })
      await event('sooner', { deliverAt: inHours(1.5) })
      await event('past', { deliverAt: inHours(-1) })
      await expect(event('far', { deliverAt: inHours(367 * 24) })).rejects.toMatchObject(refusal('deliverAt'))
      await advance('1h')
      expect(arrived()).toEqual(['past'])
      expect(await deliveryOf(later)).toMatchObject({
        status: 'pending',
        nextAttemptAt: deliverAt,
        waitingFor: 'deliverAt',
      })
      expect(await hooks.stats()).toMatchObject({ oldestOverdueMs: 0, oldestPendingMs: 0 })

      receiver.answer = 503
      await event('stuck')
      await event('behind')
      await addEndpoint()
      await advance('2h')
      receiver.answer = 200
      await advance('2h')
      expect(arrived()).toEqual(['stuck', 'stuck', 'behind', 'sooner', 'later'])
    },
  )

  test('only its own redelivery sends it early, and only deleting cancels it', async () => {
    const { hooks, endpoint, publishAll, drain, advance, arrived, deliveryOf, inHours, now, clock } =
      await openRouting(kind)
    const since = now()
    const [early, cancelled] = await publishAll(
      ['early', 'cancelled', 'kept'].map((data) => ({ data, deliverAt: inHours(1) })),
    )
    expect(await hooks.endpoints.replay(endpoint.id, { since, include: 'all' })).toEqual({ queued: 0 })
    for (const replay of [true, false]) {
      await hooks.endpoints.disable(endpoint.id)
      await hooks.endpoints.enable(endpoint.id, { replay })
    }
    const { id } = await deliveryOf(early)
    for (const chosen of [{}, { ids: [id] }])
      await hooks.deliveries.redeliverAll({ status: 'pending', ...chosen })
    await drain()
    expect(arrived()).toEqual([])

    await hooks.deliveries.redeliver(id)
    await expect(hooks.events.delete(cancelled)).rejects.toMatchObject({ code: 'unfinished_work' })
    await hooks.events.delete(cancelled, { force: true })
    await drain()
    expect(arrived()).toEqual(['early'])
    clock.advance('61m')
    expect(await hooks.stats()).toMatchObject({ backlog: 1, oldestPendingMs: 60_000 })
    await advance(0)
    expect(arrived()).toEqual(['kept'])
  })

  test('retention and hold-for count from its time', async () => {
    const { hooks, endpoint, addEndpoint, publish, advance, fateOf, inHours } = await openRouting(kind, {
      options: { retention: '2h', holdFor: '2h' },
    })
    const deleted = await addEndpoint()
    await hooks.endpoints.disable(endpoint.id)
    const held = await publish({ deliverAt: inHours(10) })
    const unwanted = await publish({ tenant: 'nobody', deliverAt: inHours(10) })
    await hooks.endpoints.delete(deleted.id)
    expect(await fateOf(held, deleted.id)).toBe('endpoint_deleted')
    for (const by of ['9h', '2h']) {
      await advance(by)
      expect([await fateOf(held, endpoint.id), (await hooks.events.get(unwanted)).id]).toEqual([
        'held',
        unwanted,
      ])
    }
    await advance('61m')
    expect(await fateOf(held, endpoint.id)).toBe('held_expired')
    await expect(hooks.events.get(unwanted)).rejects.toMatchObject({ code: 'not_found' })
  })
})
